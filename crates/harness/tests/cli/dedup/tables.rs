//! Random tables from the `csv` crate, sound and damaged, through every way in. `FUZZ_ROUNDS` asks for more.

use std::collections::HashSet;
use std::process::Output;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use crate::Desk;

const SEPARATORS: [u8; 4] = *b",;\t|";

fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap())
}

struct Table {
    separator: u8,
    /// With the header, if it has one.
    cells: Vec<Vec<String>>,
    rows: Vec<Vec<u8>>,
    has_header: bool,
    key: usize,
}

/// Few letters, so that lines and cells repeat by themselves.
fn cell(rng: &mut Rng, wildness: f64) -> String {
    let pieces = ["\"", "\t", "|", ";", ",", " ", "\\", "#", "é"];
    let line = |rng: &mut Rng| {
        let piece = |_| {
            *if rng.random_bool(wildness) { &pieces[..] } else { &["a", "b", "7"] }
                .choose(rng)
                .unwrap()
        };
        String::from_iter([0, 1, 2].map(piece).into_iter().take(rng.random_range(0..4)))
    };
    let lines = *[1, 1, 1, 1, 1, 1, 2, 5, 300].choose(rng).unwrap();
    let lines = if rng.random_bool(wildness) { rng.random_range(1..=lines) } else { 1 };
    Vec::from_iter((0..lines).map(|_| line(rng))).join(["\n", "\r\n"].choose(rng).unwrap())
}

impl Table {
    /// With `marks_keys`, each distinct key holds a word that no damage makes of another.
    fn random(rng: &mut Rng, marks_keys: bool) -> Self {
        let separator = *SEPARATORS.choose(rng).unwrap();
        let width = rng.random_range(if marks_keys { 2 } else { 1 }..5);
        let (key, has_header) = (rng.random_range(0..width), rng.random_bool(0.7));
        let wildness = *[0.05, 0.3, 0.6].choose(rng).unwrap();
        let mut cells =
            Vec::from_iter(has_header.then(|| Vec::from_iter((0..width).map(|n| format!("c{n}")))));
        let first = cells.len();
        for number in 0..*[2, 5, 20, 150].choose(rng).unwrap() {
            let mut row = Vec::from_iter((0..width).map(|_| cell(rng, wildness)));
            // Blank rows and empty keys have a test of their own.
            row[key] += &if marks_keys { format!("<{number}>") } else { "k".into() };
            match (cells[first..].choose(rng), rng.random_range(0..5)) {
                (Some(earlier), 0) => row = earlier.clone(),
                (Some(earlier), 1) => row[key] = earlier[key].clone(),
                _ => {}
            }
            cells.push(row);
        }
        let ends =
            [csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')];
        let styles = [
            csv::QuoteStyle::Necessary,
            csv::QuoteStyle::Necessary,
            csv::QuoteStyle::Always,
            csv::QuoteStyle::NonNumeric,
        ];
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(separator).terminator(*ends.choose(rng).unwrap());
        builder.quote_style(*styles.choose(rng).unwrap());
        let written = |row: &Vec<String>| {
            let mut writer = builder.from_writer(Vec::new());
            writer.write_record(row).unwrap();
            writer.into_inner().unwrap()
        };
        Self { separator, rows: cells.iter().map(written).collect(), cells, has_header, key }
    }

    /// The flags of each way to give the key, and whether that is the whole row.
    fn keys(&self) -> Vec<(String, bool)> {
        let header = if self.has_header { " --header" } else { "" };
        let by_name = self.has_header.then(|| (format!(" --column c{}", self.key), false));
        let others = [
            (format!(" --column {}{header}", self.key + 1), false),
            (header.into(), true),
            (String::new(), true),
        ];
        by_name.into_iter().chain(others).collect()
    }

    /// Says of each row whether it is the first with its key.
    fn firsts(&self, is_whole: bool) -> Vec<bool> {
        let mut seen = HashSet::new();
        self.cells
            .iter()
            .map(|row| seen.insert(if is_whole { &row[..] } else { &row[self.key..=self.key] }))
            .collect()
    }

    /// Is it RFC 4180, with rows of one width? Damage can make one valid table of another.
    fn is_valid(&self) -> bool {
        let text = self.rows.concat();
        let is_edge = |byte: Option<&u8>| {
            byte.is_none_or(|byte| [self.separator, b'"', b'\r', b'\n'].contains(byte))
        };
        let quotes = Vec::from_iter((0..text.len()).filter(|&at| text[at] == b'"'));
        let is_around_a_field = |pair: &[usize]| {
            pair.len() == 2 && is_edge(text[..pair[0]].last()) && is_edge(text.get(pair[1] + 1))
        };
        let mut reader = csv::ReaderBuilder::new().delimiter(self.separator).from_reader(&text[..]);
        quotes.chunks(2).all(is_around_a_field) && reader.byte_records().all(|row| row.is_ok())
    }

    /// Is the text a valid table under another separator too, with the key's column? One column is
    /// that if most of its rows are, since the others could be a title or a note.
    fn fits_another_separator(&self) -> bool {
        let text = self.rows.concat();
        SEPARATORS.into_iter().filter(|other| *other != self.separator).any(|other| {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(other)
                .has_headers(false)
                .flexible(true)
                .from_reader(&text[..]);
            let widths = Vec::from_iter(reader.byte_records().map(|row| row.unwrap().len()));
            let width = widths.iter().copied().find(|&width| width > 1).unwrap_or(0);
            let alike = widths
                .iter()
                .filter(|&&each| {
                    each == width || (other == b',' && each > 1 && self.cells[0].len() == 1)
                })
                .count();
            width > self.key
                && if self.cells[0].len() == 1 {
                    2 * alike >= widths.len()
                } else {
                    alike == widths.len()
                }
        })
    }
}

/// The command and its result, for each way in.
fn results(desk: &Desk, text: &[u8], flags: &str) -> [(String, Output); 5] {
    let approximate = " --approximate --capacity 100k";
    [("in.csv", ""), ("in.txt", ""), ("in.txt", approximate), ("-", ""), ("-", approximate)].map(
        |(name, mode)| {
            let line = format!("dedup {name}{flags}{mode}");
            if name == "-" {
                return (line.clone(), desk.piped(&line, text));
            }
            desk.write(name, text);
            (line.clone(), desk.output(&line))
        },
    )
}

fn shown(seed: u64, line: &str, text: &[u8], output: &Output) -> String {
    let [text, out, error] = [text, &output.stdout, &output.stderr]
        .map(|bytes| format!("{:.300}", bytes.escape_ascii().to_string()));
    format!("seed {seed}: {line}\n in: {text}\nout: {out}\n{error}")
}

#[test]
fn valid_table_gives_the_oracles_rows_unless_another_separator_fits() {
    let desk = Desk::new();
    let (mut ran, mut ambiguous, mut wrong) = (0, 0, Vec::new());
    for seed in 0..rounds() {
        let table = Table::random(&mut Rng::seed_from_u64(seed), false);
        let text = table.rows.concat();
        for (flags, is_whole) in table.keys() {
            let kept =
                table.rows.iter().zip(table.firsts(is_whole)).filter(|(_, is_first)| *is_first);
            let expected = Vec::from_iter(kept.flat_map(|(row, _)| row).copied());
            for (line, output) in results(&desk, &text, &flags) {
                ran += 1;
                if output.status.success() && output.stdout == expected {
                    continue;
                }
                ambiguous += 1;
                // The name `.csv` chooses among separators, and one that splits every row beats one column.
                let is_chosen = line.contains(".csv") || table.cells[0].len() == 1;
                let is_refused = output.status.code() == Some(2);
                if is_whole
                    || flags.contains(" c")
                    || !(is_refused || is_chosen)
                    || !table.fits_another_separator()
                {
                    wrong.push(shown(seed, &line, &text, &output));
                }
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {ran}:\n{}",
        wrong.len(),
        Vec::from_iter(wrong.into_iter().step_by(5).take(8)).join("\n\n")
    );
    assert!(100 * ambiguous < ran, "{ambiguous} of {ran}");
}

/// What hands, editors and careless programs do to one row.
fn damage(row: &mut Vec<u8>, separator: u8, rng: &mut Rng) {
    let places_of = |wanted: u8| Vec::from_iter((0..row.len()).filter(|&at| row[at] == wanted));
    let (quote, between) =
        (places_of(b'"').choose(rng).copied(), places_of(separator).choose(rng).copied());
    let anywhere = rng.random_range(0..row.len());
    match (rng.random_range(0..8), quote, between) {
        (0 | 1, Some(quote), _) => _ = row.remove(quote),
        (2, Some(quote), _) => row.insert(quote, b' '),
        (3, Some(quote), _) => row.insert(quote, b'\\'),
        (4, _, Some(between)) => _ = row.remove(between),
        (5, ..) => row.insert(anywhere, separator),
        (6, _, Some(between)) => row.insert(between + 1, b'"'),
        _ => row.insert(anywhere, b'"'),
    }
}

#[test]
fn damaged_table_is_refused_or_keeps_every_distinct_row() {
    let desk = Desk::new();
    let (mut ran, mut refused, mut wrong) = (0, 0, Vec::new());
    for seed in 0..rounds() {
        let mut rng = Rng::seed_from_u64(seed);
        let mut table = Table::random(&mut rng, true);
        let victim = rng.random_range(0..table.rows.len());
        if victim > 0 && rng.random_bool(0.15) {
            // A download that broke off.
            table.rows.truncate(victim + 1);
            let len = rng.random_range(1..table.rows[victim].len());
            table.rows[victim].truncate(len);
        } else {
            damage(&mut table.rows[victim], table.separator, &mut rng);
        }
        let text = table.rows.concat();
        if table.is_valid() {
            continue;
        }
        for (flags, is_whole) in table.keys() {
            let distinct =
                table.rows.iter().zip(table.firsts(is_whole)).filter(|(_, is_first)| *is_first);
            for (line, output) in results(&desk, &text, &flags) {
                ran += 1;
                refused += u64::from(output.status.code() == Some(2));
                let mut rest = &output.stdout[..];
                let has_all = distinct.clone().all(|(row, _)| {
                    let found = rest.windows(row.len()).position(|window| window == row);
                    found.inspect(|at| rest = &rest[at + row.len()..]).is_some()
                });
                if output.status.code() != Some(2) && !(output.status.success() && has_all) {
                    wrong.push(
                        shown(seed, &line, &text, &output)
                            + &format!(
                                "\nrow {victim}: {:.300}",
                                table.rows[victim].escape_ascii().to_string()
                            ),
                    );
                }
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {ran}:\n{}",
        wrong.len(),
        Vec::from_iter(wrong.into_iter().step_by(5).take(8)).join("\n\n")
    );
    assert!((ran / 10..ran * 9 / 10).contains(&refused), "{refused} of {ran}");
}
