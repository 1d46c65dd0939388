//! Takes keys from lines of JSON.

use std::ops::Range;

use itertools::Itertools;
use jiter::{Jiter, JiterError};
use memchr::{memchr, memmem};
use serde_json::Value;

use crate::columns::no_such;
use crate::key::{Key, Rows};
use crate::{Error, normal_name};

/// Starts a value that is not a string, so that `1` and `"1"` differ. No UTF-8 holds this byte.
const NOT_A_STRING: u8 = 0xff;

/// The names that lead to a field, from the outermost object inwards.
pub type FieldPath = Vec<String>;

/// Resolves the columns that the user gave to JSON fields, using the file's first lines.
pub fn fields<'a>(
    given: &[String],
    lines: impl Iterator<Item = &'a [u8]>,
) -> Result<Vec<FieldPath>, Error> {
    let objects: Vec<Value> = lines
        .filter_map(|line| serde_json::from_slice(line).ok())
        .filter(Value::is_object)
        .collect();
    let objects = objects.iter().collect_vec();
    let field = |given: &String| match field(given.trim(), &objects) {
        // With no object to go by, the first line that is not blank will be refused.
        None if objects.is_empty() => Ok(vec![given.clone()]),
        field => field.ok_or_else(|| no_such("field", given, names(&objects).cloned())),
    };
    given.iter().map(field).collect()
}

fn names<'a>(objects: &[&'a Value]) -> impl Iterator<Item = &'a String> {
    objects.iter().filter_map(|object| object.as_object()).flat_map(|object| object.keys()).unique()
}

/// `user.id` is a field of that name, or else the `id` of the field `user`.
fn field(given: &str, objects: &[&Value]) -> Option<FieldPath> {
    let named = |given: &str| {
        let alike = names(objects).filter(|name| normal_name(name) == normal_name(given));
        names(objects).find(|name| *name == given).or_else(|| alike.exactly_one().ok()).cloned()
    };
    named(given).map(|name| vec![name]).or_else(|| {
        let (outer, rest) = given.split_once('.')?;
        let outer = named(outer)?;
        let inner = objects.iter().filter_map(|object| object.get(&outer)).collect_vec();
        Some([vec![outer], field(rest, &inner)?].concat())
    })
}

/// Is the line a non-empty JSON object? No valid row of a table is one.
pub fn is_object(line: &[u8]) -> bool {
    line.trim_ascii().starts_with(b"{") && line.contains(&b'"') && check(line).is_ok()
}

/// Finds the keys of lines.
pub struct Parser<'a> {
    fields: &'a [FieldPath],
    /// Has an earlier pass found every line valid? If so, nothing after the key is parsed.
    is_checked: bool,
    /// The range of each field's value in the latest line. The range is empty if the field is absent.
    values: Vec<Range<usize>>,
}

impl<'a> Parser<'a> {
    pub fn new(fields: &'a [FieldPath], is_checked: bool) -> Self {
        Self { fields, is_checked, values: vec![0..0; fields.len()] }
    }

    /// The key that the fields of a line make; with no fields, the line.
    #[inline]
    pub fn key(&mut self, text: &[u8], line: Range<usize>, rows: &mut Rows) -> Result<Key, Error> {
        let json = &text[line.clone()];
        if self.fields.is_empty() {
            return check(json).map(|()| Key::InText(line)).map_err(not_json);
        }
        self.find_values(json)
            .or_else(|_| self.find_values(&without_surrogates(json)))
            .map_err(not_json)?;
        if let [value] = &self.values[..]
            && let [b'"', inside @ .., b'"'] = &json[value.clone()]
            && !inside.is_empty()
            && memchr(b'\\', inside).is_none()
        {
            return Ok(Key::InText(line.start + value.start + 1..line.start + value.end - 1));
        }
        Ok(rows
            .make_key(self.values.len(), |part, key| write(&json[self.values[part].clone()], key)))
    }

    #[inline]
    fn find_values(&mut self, json: &[u8]) -> Result<(), String> {
        for (path, value) in self.fields.iter().zip(&mut self.values) {
            *value = 0..json.len();
            for (depth, name) in path.iter().enumerate() {
                let object = &json[value.clone()];
                let is_object = depth == 0 || object.starts_with(b"{");
                let member = if is_object { member(object, name, self.is_checked)? } else { 0..0 };
                *value = value.start + member.start..value.start + member.end;
            }
        }
        Ok(())
    }
}

/// The range of a member's value, or an empty range. With `is_checked`, the rest is not parsed.
#[inline]
fn member(object: &[u8], name: &str, is_checked: bool) -> Result<Range<usize>, String> {
    let mut parser = Jiter::new(object).with_allow_inf_nan();
    let mut found = 0..0;
    let mut next = parser.next_object_bytes().map_err(explain)?.map(|key| spells(key, name));
    while let Some(is_wanted) = next {
        let kind = parser.peek().map_err(explain)?;
        let start = parser.current_index();
        parser.known_skip(kind).map_err(explain)?;
        if is_wanted && !found.is_empty() {
            return Err(format!("the field `{name}` is there twice"));
        } else if is_wanted {
            found = start..parser.current_index();
            if is_checked {
                return Ok(found);
            }
        }
        next = parser.next_key_bytes().map_err(explain)?.map(|key| spells(key, name));
    }
    parser.finish().map_err(explain).map(|()| found)
}

/// Checks that the text is exactly one JSON value.
fn check(json: &[u8]) -> Result<(), String> {
    let parse = |json: &[u8]| {
        let mut parser = Jiter::new(json).with_allow_inf_nan();
        parser.next_skip().and_then(|()| parser.finish()).map_err(explain)
    };
    parse(json).or_else(|_| parse(&without_surrogates(json)))
}

/// A copy of the line with the same structure, but no surrogate escapes. JSON allows half of a
/// surrogate pair, as in a text that was cut inside an emoji, but the parser rejects it.
#[cold]
fn without_surrogates(json: &[u8]) -> Vec<u8> {
    let mut copy = json.to_vec();
    memmem::find_iter(json, b"\\ud")
        .chain(memmem::find_iter(json, b"\\uD"))
        .for_each(|at| copy[at + 2] = b'0');
    copy
}

/// Appends a value to a key. Returns false if the value is absent, `null` or an empty string.
fn write(value: &[u8], key: &mut Vec<u8>) -> bool {
    match value.starts_with(b"\"").then(|| Jiter::new(value)).as_mut().map(Jiter::next_str) {
        Some(Ok(string)) => key.extend_from_slice(string.as_bytes()),
        _ => key.extend([NOT_A_STRING].iter().chain(value)),
    }
    !matches!(value, b"" | b"null" | b"\"\"")
}

/// Is a member's name, as it is written between its quotes, this name? Few have escapes to decode.
#[inline]
fn spells(written: &[u8], name: &str) -> bool {
    if written.iter().all(|&byte| byte != b'\\') {
        return written == name.as_bytes();
    }
    Jiter::new(&[b"\"", written, b"\""].concat()).next_str().is_ok_and(|decoded| decoded == name)
}

#[cold]
fn explain(error: JiterError) -> String {
    format!("{}, at byte {}", error.error_type, error.index + 1)
}

fn not_json(cause: String) -> Error {
    Error::new(format!("it is not one JSON object on a line: {cause}"))
}
