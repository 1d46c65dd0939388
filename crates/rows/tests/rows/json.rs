//! JSON lines.

use crate::{columns, keys, keys_in};

#[test]
fn field_is_the_same_key_however_it_is_written() {
    let text = r#"{"n":1,"id":"a/é"}
{ "id" : "a\/\u00e9", "n": {"id": "inner"} }

{"\u0069d":"b","note":"\"id\":\"c\""}
{"id":null}
{"id":""}
{"other":1}
"#;
    assert_eq!(keys(text, &columns("id")), "a/é+a/é+b");
    assert_eq!(
        keys(format!("\u{feff}{}", text.replace('\n', "\r\n")), &columns("ID")),
        "a/é+a/é+b"
    );
    assert_eq!(keys(text, &columns("n.id")), "inner");
    assert_eq!(keys("{\"a.b\":\"x\",\"a\":{\"b\":\"y\"}}", &columns("a.b")), "x");
}

#[test]
fn values_of_different_types_are_different_keys() {
    let values = [
        "1",
        "\"1\"",
        "1.0",
        "true",
        "\"true\"",
        "[1]",
        "9007199254740993",
        "9007199254740992",
        "\"\\ud800\"",
        "\"\\ud801\"",
    ];
    let text = String::from_iter(values.map(|value| format!("{{\"id\":{value},\"n\":null}}\n")));
    for list in ["id", "id,n"] {
        let keys = keys(&text, &columns(list));
        assert_eq!(std::collections::HashSet::<_>::from_iter(keys.split('+')).len(), values.len());
    }
}

#[test]
fn line_that_is_no_object_is_refused() {
    for (text, part) in [
        ("{\"id\":1}\n{\"id\":2\n", "line 2: it is not one JSON object"),
        ("{\"id\":1}\n{\"id\":2}{\"id\":3}\n", "line 2: it is not one JSON object"),
        ("{\"id\":1}\n[2]\n", "line 2: it is not one JSON object"),
        ("{\"id\":1,\"id\":2}\n", "`id` is there twice"),
        ("{\"key\":1}\n", "no field `id`; its fields are `key`"),
    ] {
        assert!(keys(text, &columns("id")).contains(part), "{text}");
    }
    let pretty = "[\n{\n\"id\": 1\n},\n{\n\"id\": 2\n}\n]\n";
    for (name, list) in [("all.json", ""), ("all.json", "id"), ("all.jsonl", "")] {
        assert!(keys_in(name, pretty, &columns(list)).starts_with("error: line 1"));
        let commented = format!("// exported\n{pretty}");
        assert!(keys_in(name, &commented, &columns(list)).starts_with("error: line 1"));
    }
}
