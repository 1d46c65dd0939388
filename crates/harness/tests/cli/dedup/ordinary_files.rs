//! Ordinary files that are easy to misread. Each gives the right rows, or is refused.

use super::dedup;
use crate::Desk;

/// A desk with this sample from `tests/inputs`, and the sample's text.
fn desk_with(name: &str) -> (Desk, String) {
    let text =
        std::fs::read_to_string(format!("{}/tests/inputs/{name}", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let desk = Desk::new();
    desk.write(name, &text);
    (desk, text)
}

/// Checks that the sample comes out without these rows, each of which is the last of its kind.
#[track_caller]
fn drops(name: &str, flags: &str, rows: &[&str]) {
    let (desk, mut text) = desk_with(name);
    for row in rows {
        let start = text.rfind(row).unwrap();
        text.replace_range(start..start + row.len(), "");
    }
    for mode in ["", " --approximate --capacity 1k"] {
        assert_eq!(
            dedup(&desk, format!("{name} {flags}{mode}").replace("  ", " ").trim(), 0).0,
            text,
            "{flags}{mode}"
        );
    }
}

#[track_caller]
fn refuses(name: &str, flags: &str, parts: &[&str]) {
    desk_with(name).0.refuses(&format!("dedup {name} {flags}"), parts);
}

#[test]
fn cells_of_several_lines_stay_whole() {
    for name in ["indented-cells.csv", "long-cells.csv"] {
        let (desk, text) = desk_with(name);
        for flags in ["", "--header"] {
            drops(name, flags, &[]);
            for mode in ["", " --approximate --capacity 1k"] {
                let output = desk.piped(
                    format!("dedup {flags}{mode}").replace("  ", " ").trim(),
                    text.as_bytes(),
                );
                assert!(
                    output.status.success() && output.stdout == text.as_bytes(),
                    "{name} {flags}{mode}"
                );
            }
        }
    }
}

#[test]
fn quotes_after_a_space_or_with_backslashes_enclose_their_field() {
    for (name, column) in [("space-before-quote.csv", "item"), ("backslash-quotes.csv", "id")] {
        drops(name, "--column 2 --header", &[]);
        drops(name, &format!("--column {column}"), &[]);
    }
    drops("backslash-quotes.csv", "--column note", &["\"say \\\"hi\\\", Al\",2\n"]);
}

#[test]
fn row_in_which_the_key_may_have_moved_is_refused() {
    for flags in ["--column id", "--column 2 --header", "--column 2"] {
        refuses("extra-empty-field.csv", flags, &["line 2", "more fields than the 3"]);
    }
}

#[test]
fn number_that_is_a_name_picks_that_column() {
    drops("numeric-names.csv", "--column 03 --header", &[]);
    drops("numeric-names.csv", "--column 3 --header", &["b,2,5,8\n"]);
}

#[test]
fn csv_has_commas_although_tabs_fit_too() {
    drops("tab-in-field.csv", "--column 2", &[]);
    let (desk, text) = desk_with("tab-in-field.csv");
    desk.write("rows.txt", text);
    desk.refuses("dedup rows.txt --column 2", &["--separator ,", "--separator tab"]);
    // Both readings keep the same rows, so it does not matter which is meant.
    assert_eq!(dedup(&desk, "rows.txt --column 1", 0).0.lines().count(), 2);
}

#[test]
fn name_in_a_cell_is_no_column() {
    refuses(
        "name-in-a-cell.csv",
        "--column id",
        &["no column `id`; its columns are `order_no`, `kind`"],
    );
}

#[test]
fn note_under_a_table_is_refused_and_the_flags_that_are_named_settle_it() {
    refuses("title-and-note.csv", "--column 1 --header", &["line 5", "--ragged"]);
    drops("title-and-note.csv", "--column 1 --header --ragged --separator ,", &["1,b\n"]);
    drops("title-and-note.csv", "--column id --ragged", &["1,b\n"]);
}

#[test]
fn quotes_in_a_tsv_that_could_be_stray_are_refused() {
    refuses("stray-quotes.tsv", "--column id", &["--quotes none", "--quotes doubled"]);
    drops("stray-quotes.tsv", "--column id --quotes none", &["2\tother\n"]);
    drops("stray-quotes.tsv", "--column id --no-quotes", &["2\tother\n"]);
    drops("stray-quotes.tsv", "--column id --quotes doubled", &[]);
}

#[test]
fn joined_files_keep_one_header() {
    for flags in ["--column id", "--column 1 --header", "--header"] {
        drops("joined.csv", flags, &["id,v\n", "1,a\n"]);
    }
    // A key that equals its column's name is a key like any other.
    let desk = Desk::new();
    desk.write("in", "id,v\nid,1\nid,2\n");
    assert_eq!(dedup(&desk, "in --column id", 0).0, "id,v\nid,1\n");
}

#[test]
fn header_is_found_under_any_number_of_comments() {
    for flags in
        ["--column place,position", "--column 1,2 --header", "--column place,position --skip 60"]
    {
        drops("many-comments.tsv", flags, &["c1\t10\tb\n"]);
    }
}

#[test]
fn binary_file_is_refused_and_stays_as_it_is() {
    let desk = Desk::new();
    let lz4 = b"\x04\x22\x4d\x18\x64\x40\xa7\x04\x00\x00\x80a\na\n\x00\x00\x00\x00\x8e\x1b\x2f\x01";
    for bytes in [&lz4[..], &lz4[4..]] {
        desk.write("in", bytes);
        desk.refuses("dedup in -o in", &["not text"]);
        assert_eq!(std::fs::read(desk.path("in")).unwrap(), bytes);
    }
}
