//! Reports in a real browser, on a desktop and on a phone.

mod driver;

use std::path::Path;

use driver::Browser;
use serde_json::{Value, json};

use crate::Desk;

const WIDTHS: [u32; 2] = [1400, 360];
/// The elements that a selector finds, and that are displayed.
const SHOWN: &str =
    "(selector => [...document.querySelectorAll(selector)].filter(each => each.checkVisibility()))";

impl Browser {
    /// Every text of every chart lies inside its frame, and clear of the others.
    fn check_texts(&mut self, page: &Path) {
        let charts = self.value(&format!(
            "{SHOWN}('svg').map(svg => [svg, ...svg.querySelectorAll('text')]
                .map(each => [each.textContent.trim(), each.getBoundingClientRect().toJSON()]))"
        ));
        let sides = |each: &Value| {
            ["left", "top", "right", "bottom"].map(|side| each[1][side].as_f64().unwrap())
        };
        for chart in charts.as_array().unwrap() {
            let (frame, texts) = chart.as_array().unwrap().split_first().unwrap();
            for (i, text) in texts.iter().enumerate().filter(|(_, text)| text[0] != "") {
                let (own, frame) = (sides(text), sides(frame));
                let is_inside = own[0] >= frame[0]
                    && own[1] >= frame[1]
                    && own[2] <= frame[2]
                    && own[3] <= frame[3];
                assert!(is_inside, "{}: {} is clipped", page.display(), text[0]);
                for other in &texts[..i] {
                    let overlap = |axis: usize| {
                        own[axis + 2].min(sides(other)[axis + 2])
                            - own[axis].max(sides(other)[axis])
                    };
                    assert!(
                        overlap(0) < 1.0 || overlap(1) < 2.0,
                        "{}: {} overlaps {}",
                        page.display(),
                        text[0],
                        other[0]
                    );
                }
            }
        }
    }

    fn check(&mut self, page: &Path) {
        for width in WIDTHS {
            self.open(page, width);
            assert!(
                self.value("document.documentElement.scrollWidth").as_u64() <= Some(width.into()),
                "{}",
                page.display()
            );
            self.check_texts(page);
            self.assert(&format!(
                "{SHOWN}('svg text').every(text => text.getAttribute('font-size') * text.ownerSVGElement.getScreenCTM().a >= 10)"
            ));
            // No mark hides another's tip.
            self.assert(&format!(
                "{SHOWN}('.spot').filter(spot => spot.offsetWidth < 100).every(spot => {{
                   spot.scrollIntoView({{block: 'center'}});
                   const {{x, y, width, height}} = spot.getBoundingClientRect();
                   return document.elementFromPoint(x + width / 2, y + height / 2) == spot }})"
            ));
            let spot = self.value(&format!(
                "{{ const spot = {SHOWN}('.spot').at(-1);
                   spot.scrollIntoView({{block: 'center', inline: 'center'}});
                   const {{x, y, width, height}} = spot.getBoundingClientRect();
                   ({{type: 'mouseMoved', x: x + width / 2, y: y + height / 2}}) }}"
            ));
            self.call("Input.dispatchMouseEvent", spot);
            let tip = self.value(
                "getComputedStyle(document.querySelector('.spot:hover'), '::after').content",
            );
            assert!(
                tip.as_str().is_some_and(|tip| tip.contains(": ")),
                "{}: {tip}",
                page.display()
            );
            let requests = self.seen("Network.requestWillBeSent");
            assert!(
                requests.iter().all(|request| request["type"] == "Document"
                    || request["request"]["url"] == "data:,"),
                "{requests:?}"
            );
            for noise in [
                "Log.entryAdded",
                "Runtime.consoleAPICalled",
                "Runtime.exceptionThrown",
                "Page.javascriptDialogOpening",
            ] {
                assert!(self.seen(noise).is_empty(), "{:?}", self.seen(noise));
            }
        }
        // A4 has about 700 pixels between its margins.
        self.open(page, 700);
        self.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
        self.assert("[...document.querySelectorAll('th, td')].every(cell => cell.getBoundingClientRect().right <= 700)");
        self.assert("[...document.querySelectorAll('.scroller')].every(each => each.scrollHeight <= each.clientHeight)");
        self.call("Emulation.setEmulatedMedia", json!({"media": ""}));
    }
}

#[test]
#[ignore = "needs chromium"]
fn published_reports_work_on_a_desktop_and_a_phone() {
    let desk = Desk::new();
    let mut browser = Browser::start(&desk.path("profile"));
    let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../results").read_dir().unwrap();
    let checked = runs
        .map(|run| run.unwrap().path().canonicalize().unwrap())
        .filter(|run| run.is_dir())
        .map(|run| browser.check(&run.join("report.html")));
    assert!(checked.count() > 10);
}

#[test]
#[ignore = "needs chromium"]
fn awkward_data_and_titles_stay_readable_text() {
    let desk = Desk::new();
    let mut browser = Browser::start(&desk.path("profile"));
    let hostile = "<script>&\"alert(1)</script></title></svg>";
    let long = "What does a very long title do? ".repeat(4);
    for (title, sweep) in [
        (hostile, "filter = 'bloom'\ncapacity = 100\n[[chart]]"),
        (&long, "filter = 'cuckoo'\ncapacity = [100, 200]\n[[chart]]\ny = 'false_negatives'"),
        (
            &"布隆过滤器与布谷鸟过滤器的误报率比较".repeat(4),
            "filter = 'bloom'\ncapacity = [100, 1000]\nfp_target = 1e-12\nprobes = 1000\n[[chart]]",
        ),
        (
            &"W".repeat(100),
            "filter = 'bloom'\ncapacity = 1000\nbits_budget = '8..12'\nhashes = '1..20'\n[[chart]]\nseries = 'hashes'",
        ),
        (
            "panels",
            "filter = 'cuckoo'\ncapacity = 100\nmeasure = 'fill'\nbucket_size = '1..8'\nfingerprint_bits = '2..14'\nmax_swaps = '1..7'\n[[chart]]\nx = 'fingerprint_bits'\ny = 'bucket_size'\nz = 'load_factor'",
        ),
    ] {
        desk.write("x.toml", format!("title = '{title}'\nnotes = '{hostile}'\ntrials = 2\n[[sweep]]\n{sweep}\ntitle = '{title}'"));
        desk.run("run x.toml --out out --fresh");
        browser.check(&desk.path("out/report.html"));
        assert_eq!(browser.value("document.querySelector('h1').textContent"), title);
        assert_eq!(browser.value("document.querySelectorAll('script').length"), 1);
        let drawn = browser.value("[...document.querySelectorAll('svg text')].map(text => text.textContent).join('').replace(/\\s/g, '')");
        assert!(drawn.as_str().unwrap().starts_with(&title.replace(' ', "")), "{drawn}");
    }
}

/// Calls `test` with a comparison on a key file open at each width. Its tables are long and wide.
fn on_a_comparison(test: impl Fn(&mut Browser, &Desk)) {
    let desk = Desk::new();
    desk.write("ids.txt", (0..20_000).map(|n| format!("id {n}\n")).collect::<String>());
    desk.run("compare --key-file ids.txt --fp-target 3%,1%,0.3% --trials 2 --out out");
    // The page is all that its reader has.
    desk.write("alone.html", desk.read("out/report.html"));
    let mut browser = Browser::start(&desk.path("profile"));
    for width in WIDTHS {
        browser.open(&desk.path("alone.html"), width);
        test(&mut browser, &desk);
    }
}

#[test]
#[ignore = "needs chromium"]
fn page_alone_has_the_answer_its_files_and_its_origin_and_can_be_used() {
    on_a_comparison(|browser, desk| {
        first_screen_has_each_choice_and_its_size(browser);
        links_hold_the_files(browser, desk);
        tables_sort_and_keep_their_header_and_first_column_in_view(browser);
        keyboard_reaches_every_mark(browser);
        page_is_readable_without_scripts(browser, desk);
    });
}

fn first_screen_has_each_choice_and_its_size(browser: &mut Browser) {
    browser.assert(
        "{ const sizes = [...document.querySelector('table').querySelectorAll('td')].filter(cell => cell.textContent.endsWith('KiB'));
           sizes.length >= 6 && sizes.map(cell => cell.getBoundingClientRect()).every(box => box.right <= innerWidth - 10 && box.bottom <= 600) }",
    );
}

fn links_hold_the_files(browser: &mut Browser, desk: &Desk) {
    let links = browser.value(
        "[...document.querySelectorAll('a[download]')].map(link => [link.download,
            new TextDecoder().decode(Uint8Array.from(atob(link.href.split(',')[1]), letter => letter.charCodeAt(0)))])",
    );
    let links = links.as_array().unwrap();
    assert_eq!(links.len(), 1 + desk.path("out/charts").read_dir().unwrap().count());
    for link in links {
        let name = link[0].as_str().unwrap();
        assert_eq!(
            link[1],
            desk.read(&format!(
                "out/{}{name}",
                if name.ends_with(".svg") { "charts/" } else { "" }
            ))
        );
    }
}

fn tables_sort_and_keep_their_header_and_first_column_in_view(browser: &mut Browser) {
    browser.value(
        "var table = [...document.querySelectorAll('table')].at(-1);
         var header = [...table.querySelectorAll('th')].find(each => each.textContent == 'lookup_throughput');
         var speeds = () => [...table.tBodies[0].rows].map(row => parseFloat(row.cells[header.cellIndex].textContent));
         header.querySelector('button').focus()",
    );
    for order in ["<=", ">="] {
        browser.press("Enter", 13);
        browser.assert(&format!("speeds().length > 30 && speeds().every((speed, at, all) => at == 0 || all[at - 1] {order} speed)"));
    }
    browser.assert(
        "{ const frame = table.parentElement; frame.scrollTo(9999, 9999);
           const [outer, top, left] = [frame, header, table.rows[table.rows.length - 1].cells[0]].map(each => each.getBoundingClientRect());
           frame.scrollTop > 0 && (frame.scrollLeft > 0 || innerWidth > 500) && Math.abs(top.top - outer.top) < 1 && Math.abs(left.left - outer.left) < 1 }",
    );
}

fn keyboard_reaches_every_mark(browser: &mut Browser) {
    browser.value("document.querySelector('#chart-1 a').focus(); var reached = new Set()");
    browser.press("Tab", 9);
    let count = browser.value(&format!("{SHOWN}('#chart-2 .spot').length")).as_u64().unwrap();
    for _ in 0..count {
        browser.assert("reached.add(document.activeElement); getComputedStyle(document.activeElement, '::after').content.includes('fp_rate: ')");
        browser.press("ArrowRight", 39);
    }
    browser.assert(&format!("reached.size == {count}"));
    // The tips name each configuration once, even where its mark lies under another.
    let configurations = browser.value(&format!(
        "{SHOWN}('#chart-2 .spot').flatMap(spot => spot.dataset.tip.split('\\n\\n')).length"
    ));
    assert!(configurations.as_u64() > Some(count) && configurations.as_u64() >= Some(16));
    browser.press("Tab", 9);
    browser.assert("document.activeElement.matches('#chart-2 a')");
}

fn page_is_readable_without_scripts(browser: &mut Browser, desk: &Desk) {
    let width = browser.value("innerWidth").as_u64().unwrap() as u32;
    browser.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    browser.open(&desk.path("alone.html"), width);
    browser.call("Emulation.setScriptExecutionDisabled", json!({"value": false}));
    browser.assert(&format!("!document.querySelector('button') && {SHOWN}('svg').length == 4 && {SHOWN}('.spot').every(spot => spot.tabIndex == 0)"));
    browser.assert("/Measured on 20\\d\\d-\\d\\d-\\d\\d/.test(document.body.innerText)");
    let text = browser.value("document.body.innerText");
    for part in [
        "windowed: a cuckoo filter whose",
        "filterbench compare --key-file ids.txt",
        "It needs the key file ids.txt",
        "At an equal rate",
    ] {
        assert!(text.as_str().unwrap().contains(part), "{part}");
    }
}
