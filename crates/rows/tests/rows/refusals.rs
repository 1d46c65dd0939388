//! Files that have no meaning, or two.

use std::io::Read;

use filterbench_rows::Options;

use crate::{columns, keys, keys_in, read, stream, with_header};

#[track_caller]
fn assert_refused(result: &str, parts: &[&str]) {
    assert!(
        result.starts_with("error: ") && parts.iter().all(|part| result.contains(part)),
        "{result}"
    );
}

#[test]
fn two_readings_that_fit_are_refused_with_the_option_for_each() {
    let cases: [(&str, Options, &[&str]); 9] = [
        ("a,u,x|y\nb,v,z|y\n", columns("2"), &["--separator ,", "--separator |"]),
        ("1\tHi\\\nthere\ta\n2\tx\\\ty\tb\n", columns("1"), &["--separator tab", "--lines"]),
        ("a;1,5\nb;2,5\n", columns("2"), &["--separator ,", "--separator ;"]),
        ("name\nSmith, J\nSmith, K\n", with_header("1"), &["--separator ,", "--lines"]),
        ("Filter,id\n\nid,n\na,5\n", columns("id"), &["--skip 0", "--skip 2"]),
        ("Sorted by,id,\n\nid,n,m\na,5,5\n", columns("id"), &["--skip 0", "--skip 2"]),
        ("id,,\nn,id,note\n1,a,x\n", columns("id"), &["--skip 0", "--skip 1"]),
        ("id\nn,id\n1,a\n", columns("id"), &["--separator ,", "--lines"]),
        ("k,1,2,3\nx,1,a,b\n", with_header("3"), &["name:N", "number:N"]),
    ];
    for (text, options, parts) in cases {
        assert_refused(&keys(text, &options), parts);
    }
    assert_refused(&keys_in("t.csv", "a;1,5\nb;2,5\n", &columns("2")), &["--separator ;"]);
    assert_refused(
        &keys_in("t.tsv", "Smith, J\nSmith, K\n", &columns("1")),
        &["--separator ,", "--lines"],
    );
    assert_refused(&keys("sep=;\nid,n\n1,a\n", &columns("id")), &["no column", "--separator"]);
    let stray = "id\tsize\n1\t\"big\n2\t12\"\n";
    assert_refused(
        &keys_in("t.tsv", stray, &columns("id")),
        &["--quotes doubled", "--quotes none"],
    );
}

#[test]
fn rows_of_the_tables_own_shape_are_never_taken_for_titles() {
    for (text, skip) in [
        ("order,kind\n1,a\n2,id\n3,b\n", "--skip 2"),
        (",kind\n0,id\n1,b\n", "--skip 1"),
        ("order,kind\n1,a\n\n2,id\n3,b\n", "--skip 3"),
        ("Report,Orders\nFilter,id\nDay,Monday\nid,n\na,5\n", "--skip 1"),
        ("kind\na\nid\nb\n", "--skip 2"),
        ("a,b\n1,x\n2,x\n3,x;id\n", "--skip 3"),
    ] {
        assert_refused(&keys(text, &columns("id")), &["no column `id`", skip]);
    }
    assert_refused(
        &keys("note,id,x\nSmith, Jr,1,\nLee, Jr,2,\n", &with_header("2")),
        &["line 2", "more fields"],
    );
}

#[test]
fn faults_name_their_line() {
    let far = format!("n,id\n{}7\n", "1,\"a\nb\"\n".repeat(100_000));
    let cases: [(&[u8], &str); 14] = [
        (b"n,id\n1,\"a\n2,b\n3,\"c\n4,d\n", "line 2: a quote is not closed at the end"),
        (b"n,id\n1,a\nSmith, J,b\n", "line 3: the row has more fields than the 2"),
        (b"n,id,x\n1,a,b\n2,c\n", "line 3: the row has fewer fields than the 3"),
        (b"n,id\r\n1,a\r\n2,\"b\r\n3,c\r\n", "line 3: a quote is never closed"),
        (b"\n\"n,id\n1,a\n", "line 2: a quote is never closed"),
        (b"n,id\n1,a\n\n2\n", "line 4: the row ends after field 1, and the key is field 2"),
        (b"n,id,x\n=\"a,b\",1\n", "line 2: a quote is not closed at the end"),
        (b"id,n\n1,\"a\n2,b\n3,\",c\"\n4,12\"\n", "line 2: "),
        (b"n,id\r1,a\n2,b\r", "line 2: it ends in a line feed"),
        (b"title\nn,key\n1,a\n", "it has no column `id`; its columns are `n`, `key`"),
        (b"id,ID\n1,2\n", "several columns are named `id`"),
        (b"\xff\xfei\0d\0\n\0a\0\n\0\0\xd8a\0", "line 3: this is not valid UTF-16"),
        (b"i\0d\0\n\0a\0\n\0", "UTF-16 with no byte-order mark"),
        (far.as_bytes(), "line 200002: "),
    ];
    for (text, part) in cases {
        assert_refused(&keys(text, &columns("id")), &[part]);
    }
    assert_refused(
        &keys("\"a\",\"b\"\n", &columns("3")),
        &["no column `3`; its columns are `a`, `b`"],
    );
    assert_refused(&keys("a,b\n", &columns("0")), &["counted from 1"]);
}

#[test]
fn damaged_table_is_not_read_as_lines() {
    for text in [
        "id,note\n1,\"a\nsame\nsame\n",
        "n\n\"a\nsame\nb\"\n\"c\nsame\n",
        "id,note\n1,a\nsame\nsame\nb\"\n",
        "id,note\n1,\"a\nsame\nb\"\n2,x,y\n",
        "Report\nExport, March\nid,note,x\n1,\"a\nsame\nb\",2\n",
        "\"a\nsame\nb\"\n\"c\nsame\nd\"\n\"e\n",
    ] {
        assert_refused(&keys(text, &columns("")), &["line ", "--lines"]);
    }
}

#[test]
fn table_that_no_reading_covers_is_not_passed_in_silence() {
    assert_refused(&keys_in("t.csv", "id^t\n1^\"a\nsame\nsame\nb\"\n", &columns("")), &["line 2"]);
    assert_refused(&keys("a\rb\ra\r\n", &columns("")), &["line feed"]);
    assert_refused(&keys("Generated,2026\nid,n,m\n1,a,3\n", &with_header("2")), &["--skip 1"]);
}

#[test]
fn binary_data_is_refused_wherever_it_starts() {
    let late = [&b"a line\n".repeat(100_000)[..], b"\x93\0\x17"].concat();
    assert_refused(&keys(late, &columns("")), &["line 100001", "not text"]);
    let lines = Options { lines: true, ..Options::default() };
    assert_refused(
        &keys(b"\x04\x22\x4d\x18\x64\x40\xa7a\na\n", &lines),
        &["compressed", "not text"],
    );
}

#[test]
fn row_may_fill_its_limit_and_no_more() {
    let row =
        |len: u64| stream(b"id\n".chain(std::io::repeat(b'x').take(len - 1)).chain(&b"\nlast"[..]));
    assert_eq!(read(&row(64 << 20), &columns("id")).map(|(keys, _)| keys.len()), Ok(2));
    let fault = |source| read(&source, &columns("id")).unwrap_err().to_string();
    assert_eq!(fault(row((64 << 20) + 1)), "line 2: the row is longer than the limit of 64 MiB");
    let endless = stream(b"id\na\n\"".chain(std::io::repeat(b'\n')));
    assert!(fault(endless).starts_with("line 3: a quote is not closed within 64 MiB"));
}
