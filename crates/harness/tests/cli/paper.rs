//! Output for a paper: charts of a given size, PDF, LaTeX and Markdown.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::Desk;

const AWKWARD: &str = r#"50% & _x_ #1 $a^b$ ~ {\end} *[c](d)* <b>|-- "e""#;
const CHART: &str = "out/charts/fp_rate-by-bits_per_key";

/// Runs an experiment whose title, note and key file are awkward, and whose one chart has these keys.
fn run(chart: &str) -> (Desk, String) {
    let desk = Desk::new();
    for name in ["50% & _x_.txt", "[b].txt"] {
        desk.write(name, (0..2000).map(|n| format!("id {n}\n")).collect::<String>());
    }
    desk.write("x.toml", format!(
        "title = '{AWKWARD}'\nnotes = '1. {AWKWARD}'\ntrials = 2\n[[sweep]]\nfilter = ['bloom', 'cuckoo']\nbits_budget = [10, 12]\n\
         key_file = ['50% & _x_.txt', '[b].txt']\n[[chart]]\nx = 'bits_per_key'\ny = 'fp_rate'\n{chart}"
    ));
    let output = desk.output("run x.toml --out out");
    assert!(output.status.success());
    (desk, String::from_utf8(output.stderr).unwrap())
}

const IN_A_COLUMN: &str =
    "width = '3.33in'\nheight = '80mm'\nfont_size = '8pt'\ncaption = false\ntitle = ''";

#[test]
fn chart_has_the_size_and_the_font_size_that_it_asks_for() {
    let (desk, warnings) = run(IN_A_COLUMN);
    let svg = desk.read(&format!("{CHART}.svg"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let number = |node: roxmltree::Node<'_, '_>, name| {
        node.attribute(name)
            .unwrap()
            .split(' ')
            .rev()
            .take(2)
            .last()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    let root = document.root_element();
    assert!(
        (number(root, "width") / 96.0 - 3.33).abs() < 1e-4
            && (number(root, "height") / 96.0 * 25.4 - 80.0).abs() < 1e-2
    );
    let points_per_unit = 0.75 * number(root, "width") / number(root, "viewBox");
    let sizes = Vec::from_iter(
        root.descendants()
            .filter(|node| node.has_tag_name("text"))
            .map(|text| points_per_unit * number(text, "font-size")),
    );
    assert!(sizes.len() > 8 && sizes.iter().all(|size| (size - 8.0).abs() < 0.01), "{sizes:?}");
    assert!(
        !svg.contains("trials a point") && desk.read("out/report.html").contains("trials a point")
    );
    assert!(!warnings.contains("taller"));
    assert!(run("width = '3.33in'\nheight = '1in'").1.contains("taller than its `height`"));
}

#[test]
fn wrong_sizes_are_refused_in_their_place() {
    let desk = Desk::new();
    for (keys, message) in [
        ("width = 3", "one of the units"),
        ("width = '1in'", "18 times font_size"),
        ("font_size = '0pt'", "above 0"),
    ] {
        desk.write("x.toml", format!("[[sweep]]\nfilter = 'bloom'\n[[chart]]\n{keys}"));
        desk.refuses("run x.toml", &["x.toml:4", message]);
    }
}

#[test]
fn users_text_stays_text_in_markdown() {
    let markdown = run("").0.run("report out --format markdown");
    let (mut texts, mut rows) = (String::new(), 0);
    for event in Parser::new_ext(
        &markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
    ) {
        match event {
            Event::Text(text) => texts += &text,
            Event::Start(Tag::TableRow) => rows += 1,
            Event::Start(Tag::Emphasis | Tag::Link { .. } | Tag::List(Some(_)))
            | Event::InlineHtml(_)
            | Event::InlineMath(_) => panic!("{event:?} in {markdown}"),
            _ => {}
        }
    }
    assert!(
        texts.starts_with(&format!("{AWKWARD}1. {AWKWARD}"))
            && texts.contains("50% & _x_.txt")
            && rows == 8,
        "{markdown}"
    );
}

#[test]
fn every_command_with_a_table_prints_markdown_and_latex() {
    let desk = run("").0;
    for line in [
        "report out",
        "diff out out",
        "plan --capacity 1M",
        "run x.toml --dry-run",
        "check bloom",
        "list",
    ] {
        assert!(desk.run(&format!("{line} --format markdown")).contains("\n|---|"), "{line}");
        assert!(desk.run(&format!("{line} --format latex")).contains("\\begin{tabular}"), "{line}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs LaTeX, poppler and fonts"]
fn chart_and_tables_compile_in_two_columns_and_keep_their_text() {
    let desk = run(IN_A_COLUMN).0;
    let tables = [
        desk.run("report out --pdf --format latex"),
        desk.run("plan --capacity 1M --format latex"),
        desk.run("list --format latex"),
    ];
    desk.write("paper.tex", format!(
        "\\documentclass[twocolumn]{{article}}\\usepackage[textwidth=7in,columnsep=0.33in]{{geometry}}\\usepackage{{graphicx}}\n\
         \\begin{{document}}\\noindent\\includegraphics{{{CHART}.pdf}}\n{}\\end{{document}}",
        tables.concat()
    ));
    let output = desk.shell(&format!(
        "pdflatex -halt-on-error paper.tex && pdftotext paper.pdf && pdfinfo {CHART}.pdf"
    ));
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success()
            && !log.contains("Overfull \\hbox")
            && log.contains("239.76 x 226.77"),
        "{log}"
    );
    let text = desk.read("paper.txt");
    assert!(
        ["50% &", "#1 $a", "{\\end} *[c](d)* <b>|--", "[b].txt", "memory (bits per key)"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );

    // A PDF follows its chart, and one of the user's own stays.
    let pdf = || std::fs::read(desk.path(&format!("{CHART}.pdf"))).unwrap();
    let before = pdf();
    desk.write("out/charts/mine.pdf", &before);
    desk.write("out/experiment.toml", desk.read("out/experiment.toml").replace("8pt", "7pt"));
    desk.run("report out");
    assert!(pdf() != before && desk.path("out/charts/mine.pdf").exists());
    desk.write(&format!("{CHART}.pdf"), "%PDF of my own");
    desk.run("report out --pdf");
    assert_eq!(pdf(), b"%PDF of my own");
}
