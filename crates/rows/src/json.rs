//! Takes keys from lines of JSON.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::{self, Deserializer as _, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::columns::no_such;
use crate::key::{Key, Rows};
use crate::{Error, normal_name};

/// Starts a value that is not a string, so that `1` and `"1"` differ. No UTF-8 holds this byte.
const NOT_A_STRING: u8 = 0xff;

/// The names that lead to a field, from the outermost object inwards.
pub type FieldPath = Vec<String>;

/// The fields that the user's columns stand for, going by a file's first lines.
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

/// Is it an object with something in it? No valid row of a table is.
pub fn is_object(line: &[u8]) -> bool {
    line.trim_ascii().starts_with(b"{")
        && line.contains(&b'"')
        && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// The key that these fields of a line make; with no fields, the line. `values` is only for room.
pub fn key<'a>(
    text: &'a [u8],
    line: Range<usize>,
    fields: &[FieldPath],
    values: &mut Vec<Option<&'a str>>,
    rows: &mut Rows,
) -> Result<Key, serde_json::Error> {
    let json = str::from_utf8(&text[line.clone()]).map_err(de::Error::custom)?;
    if fields.is_empty() {
        return serde_json::from_str::<IgnoredAny>(json).map(|_| Key::InText(line));
    }
    values.clear();
    values.resize(fields.len(), None);
    members(json, |part| &fields[part][0], values)?;
    for (path, value) in fields.iter().zip(values.iter_mut()) {
        for name in &path[1..] {
            let object = value.take().filter(|value| value.starts_with('{'));
            object
                .map_or(Ok(()), |object| members(object, |_| name, std::slice::from_mut(value)))?;
        }
    }
    Ok(rows.make_key(fields.len(), |part, made| write(values[part], made)))
}

/// Adds a value to a key, and says whether it is more than nothing.
fn write(value: Option<&str>, key: &mut Vec<u8>) -> bool {
    let value = value.unwrap_or_default();
    let string = match value.as_bytes() {
        [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => Some(Cow::from(inside)),
        [b'"', ..] => {
            serde_json::from_str::<String>(value).ok().map(|text| text.into_bytes().into())
        }
        _ => None,
    };
    key.extend(string.is_none().then_some(NOT_A_STRING));
    key.extend_from_slice(string.as_deref().unwrap_or(value.as_bytes()));
    !["", "null", "\"\""].contains(&value)
}

/// Sets each of `values` to the text of the object's member that `name` gives for its position.
fn members<'a, 'n>(
    object: &'a str,
    name: impl Fn(usize) -> &'n String,
    values: &mut [Option<&'a str>],
) -> Result<(), serde_json::Error> {
    let mut parser = serde_json::Deserializer::from_str(object);
    parser.deserialize_map(Members { name, values })?;
    parser.end()
}

struct Members<'v, 'a, F> {
    name: F,
    values: &'v mut [Option<&'a str>],
}

/// Unlike a bare `Cow`, it borrows from the line where it can.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a, 'n, F: Fn(usize) -> &'n String> Visitor<'a> for Members<'_, 'a, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(Name(name)) = object.next_key()? {
            let value = object.next_value::<&RawValue>()?.get();
            for (part, slot) in self.values.iter_mut().enumerate() {
                if *(self.name)(part) == name && slot.replace(value).is_some() {
                    return Err(de::Error::custom(format!("the field `{name}` is there twice")));
                }
            }
        }
        Ok(())
    }
}
