//! Files that have one meaning.

use filterbench_rows::{Options, Quotes};

use crate::{columns, keys, keys_in, with_header};

#[test]
fn tables_as_people_save_them_give_the_same_keys() {
    for text in [
        "n,id\n1,a\n2,\"b,c\"\n",
        "\u{feff}\"id\";n\r\na;1,5\r\n\u{feff}b,c;2,5",
        "n\t ID \r1\ta\r\r2\tb,c\r",
        "id\n\nExport, March, 2026\nn,id\n1,a\n,\n3,\n2,\"b,c\"\n\n",
        "id\na\nb,c\n",
        "Export\n\nid\na\nb,c\n",
        "Report,,\nSorted by,name,\nid,name,x\na,1,1\n\"b,c\",1,1\n",
        "Export, March\nn;id\n1;a\n2;b,c\n",
        "# from \"the db\n# on Monday, at noon\nn,id\n1,a\n2,\"b,c\"\n",
        "id,note\na,\"1\r2\r3\r4\"\n\"b,c\",\"5\r6\"\n",
        "id,note\ra,\"1\n2\n3\n4\"\r\"b,c\",\"5\n6\"\r",
        ",id\n0,a\n1,\"b,c\"\n",
        "sep=;\nnote;id\n\"two\nlines\";a\n;b,c\n",
        "sep=:\nnote:id\nx:a\ny:b,c\n",
        "id, note\na, \"x, y\"\n\"b,c\", \"z\"\n",
        "note,id\n\"say \\\"hi\\\", Al\",a\n\"\\\\\",\"b,c\"\n",
        "size,id\n12\" nail,a\n\"Weird Al\" Y,\"b,c\"\n",
        "size\tid\n\"big\ta\nsmall\tb,c\n",
        "n,id\n1,a\n\u{feff}n,id\n\nn,id\n2,\"b,c\"\n",
    ] {
        assert_eq!(keys(text, &columns("id")), "a+b,c", "{text:?}");
        for write in [u16::to_le_bytes, u16::to_be_bytes] {
            let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
            assert_eq!(
                keys(Vec::from_iter(marked.encode_utf16().flat_map(write)), &columns("id")),
                "a+b,c"
            );
        }
    }
}

#[test]
fn numbered_columns_are_found_under_titles_and_comments() {
    for (text, options, expected) in [
        ("title\n1,5;a;1,5;x\n2;b;2;y\n", columns("2"), "a+b"),
        ("\nExport,,\nid,n,m\na,1,1\nb,2,2\n", with_header("1"), "a+b"),
        ("Export\n\nid,n\na,1\nb,2\n", with_header("1"), "a+b"),
        ("# note\na,1\nb,2\n", columns("1"), "a+b"),
        ("##format\n#place\tid\n1\ta\n2\tb\n", with_header("2"), "a+b"),
        ("#a,\n#a,\n#b,2\n", columns("1"), "#a+#a+#b"),
        ("tag\n#a\n#a\nx;y\n", with_header(""), "#a+#a+x;y"),
        ("1\tHi\\\nthere\ta\n2\tx\\\ty\tb\n", columns("3"), "a+b"),
        (
            "1\ta\tHi\\\nthere\n2\tb\tYo\\\nthere\n",
            columns(""),
            "1\ta\tHi\\\nthere+2\tb\tYo\\\nthere",
        ),
        ("word\na\nword\n", columns("word"), "a+word"),
        ("#fff,a\n#000,b\n", columns("2"), "a+b"),
        ("\"a\",\"u\",\"x;y\"\n\"b\",\"v\",\"z;y\"\n", columns("2"), "u+v"),
        ("1,\"x;y\"\n2,\"z;y\"\n", columns("2"), "x;y+z;y"),
        ("a;1\nb\nc\na;2\nd\n", columns("1"), "a;1+b+c+a;2+d"),
        (",id\n0,a\n1,b\n", with_header("2"), "a+b"),
        ("id,\n1,a\n2,b\n", with_header("1"), "1+2"),
        ("name\na\nb, c\nd, e\nf\n", with_header(""), "a+b, c+d, e+f"),
        ("Export\nid,n\na,1\nb,2\n", with_header(""), "a,1+b,2"),
    ] {
        assert_eq!(keys(text, &options), expected, "{text:?}");
    }
}

#[test]
fn cell_that_holds_the_name_is_data() {
    for text in ["id,kind\na,id\nb,id\n", "Export\nid,kind\na,name\nb,id\n"] {
        assert_eq!(keys(text, &columns("id")), "a+b", "{text:?}");
    }
}

#[test]
fn name_may_be_a_number_span_lines_or_hold_a_comma() {
    assert_eq!(keys("name,2025,2026\nx,a,1\n", &columns("2025")), "a");
    assert_eq!(keys("k,01,02,03\nx,1,5,a\n", &columns("03")), "a");
    assert_eq!(keys("x,y,z\n1,2,a\n", &with_header("03")), "a");
    assert_eq!(keys("k,1,2,3\nx,1,a,b\n", &columns("3")), "2+a");
    assert_eq!(keys("k,1,2,3\nx,1,a,b\n", &with_header("number:3")), "a");
    assert_eq!(keys("k,1,2,3\nx,1,a,b\n", &columns("name:3")), "b");
    assert_eq!(keys("n,\"Order\r\nID\"\n1,a\n", &columns("order id")), "a");
    assert_eq!(keys(b"n,\"Gr\xf6\xdfe, cm\"\n1,a\n", &columns("größe, CM")), "a");
}

#[test]
fn keys_are_exactly_as_written_but_for_quotes() {
    assert_eq!(keys("a\r\n\n \t\n x\"b, \nA\rB\r", &columns("")), "a+ x\"b, +A\rB");
    let quoted = "id,n\n\"a\"\"\",1\na\",2\n\"a\"b,3\n ,4\n\"\",5\n";
    assert_eq!(keys(quoted, &columns("id")), "a\"+a\"+\"a\"b+ ");
    let unquoted = Options { quotes: Some(Quotes::None), ..columns("id") };
    assert_eq!(keys("id,n\n\"a,1\n\"b\",2\n", &unquoted), "\"a+\"b\"");
}

#[test]
fn plain_lines_with_stray_quotes_need_no_option() {
    for text in [
        "a\nhttps://\"b\nc,d\nsay \"e\" f",
        "\"never closed\nb\nc",
        "a\n\"Weird Al\" Yankovic\n\"open\n12\"\nb\"c",
        "so,\"he\nsame\nsaid\"\nand left\nsame",
        "{\"a\":\"5\\\" nail\",\"b\":1}\n{\"a\":\"x\"}",
        "[\"5\\\" nail\",1]\n[\"x\",2]",
        "C:\\a\\\nC:\\a\\\nC:\\b",
        "1\t\"big\n2\tsmall",
        "a,b\nc\n\"d,e\",f,g",
    ] {
        assert_eq!(keys(text, &columns("")), text.replace('\n', "+"), "{text:?}");
    }
}

#[test]
fn files_name_chooses_among_separators_that_fit() {
    let text = "1,a\tb\n2,e\tc\n";
    assert_eq!(keys_in("t.csv", text, &columns("2")), "a\tb+e\tc");
    assert_eq!(keys_in("t.TSV", text, &columns("2")), "b+c");
    assert_eq!(keys_in("t.csv", "1\ta\n2\tb,c\n", &columns("2")), "a+b,c");
    assert_eq!(keys_in("t.tsv", "Smith, J\t1\nSmith, K\t2\n", &columns("1")), "Smith, J+Smith, K");
    assert_eq!(keys_in("t.tsv", "Title\n\n1,a\tx\n2,b\ty\n", &columns("2")), "x+y");
    for name in ["t.tsv", "t.json", "t.dat"] {
        assert_eq!(keys_in(name, "n,id\n1,\"a\nb\"\n", &columns("id")), "a\nb");
    }
    assert_eq!(keys_in("t.tsv", "\"id\"\t\"n\"\n\"a\"\t1\nb\t2\n", &columns("id")), "a+b");
}

#[test]
fn options_settle_what_the_rows_cannot() {
    let ragged = |list| Options { ragged: true, ..columns(list) };
    assert_eq!(keys("n|id\n1|a\n(1 row)\n", &ragged("id")), "a");
    assert_eq!(keys("id,n\na\nb,1,2\n", &ragged("id")), "a+b");
    assert_eq!(keys("1,\"a\nb\"\n2,c,d\n3,\"e\nf\"", &ragged("")), "1,\"a\nb\"+2,c,d+3,\"e\nf\"");
    let skipping = |lines, list| Options { skip: Some(lines), ..columns(list) };
    assert_eq!(keys("Filter,id\nid,n\na,1\n", &skipping(1, "id")), "a");
    assert_eq!(keys("\"odd\ntitle, with commas\n1,a\n", &skipping(2, "2")), "a");
    assert_eq!(keys("a\nb\n", &skipping(5, "id")), "");
    let lines = |list| Options { lines: true, ..columns(list) };
    assert_eq!(keys("1,\"a\nb\"\n\0\n", &lines("")), "1,\"a+b\"+\0");
    assert_eq!(keys("name\na,1\na,2\n", &lines("name")), "a,1+a,2");
    let doubled = Options { quotes: Some(Quotes::Doubled), ..columns("1") };
    assert_eq!(keys("a,\"x\ny\"\nb,12\"\n", &doubled), "a+b");
}
