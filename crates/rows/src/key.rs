//! The rows of one block, each with its key, as a reading finds them.

use std::ops::Range;

use memchr::memchr;

#[derive(Clone, PartialEq)]
pub enum Key {
    /// The row is blank, or its key is empty.
    None,
    /// The row repeats the header, as in files that were joined.
    Header,
    InText(Range<usize>),
    /// The key is not a plain slice of the text, so it was built in [`Rows::made`].
    Made(Range<usize>),
}

#[derive(Default)]
pub struct Rows {
    /// Where the first row starts, after any title and header.
    pub start: usize,
    /// Where each row ends, and its key.
    pub rows: Vec<(usize, Key)>,
    made: Vec<u8>,
}

impl Rows {
    pub fn restart(&mut self, start: usize) {
        self.start = start;
        self.rows.clear();
        self.made.clear();
    }

    pub fn end(&self) -> usize {
        self.rows.last().map_or(self.start, |(end, _)| *end)
    }

    /// The key of one of these rows of `text`, if it has one.
    #[inline]
    pub fn bytes_of<'a>(&'a self, key: &Key, text: &'a [u8]) -> Option<&'a [u8]> {
        match key {
            Key::None | Key::Header => None,
            Key::InText(range) => Some(&text[range.clone()]),
            Key::Made(range) => Some(&self.made[range.clone()]),
        }
    }

    /// The start of the first row on which `self` and `other` differ, if there is one.
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        if self.start != other.start {
            return Some(self.start.min(other.start));
        }
        let is_alike = |(ours, theirs): &(&(usize, Key), &(usize, Key))| {
            ours == theirs
                && !matches!(&ours.1, Key::Made(key) if self.made[key.clone()] != other.made[key.clone()])
        };
        let alike = self.rows.iter().zip(&other.rows).take_while(is_alike).count();
        let start = alike.checked_sub(1).map_or(self.start, |before| self.rows[before].0);
        (alike < self.rows.len().max(other.rows.len())).then_some(start)
    }

    /// The key that these columns of a row make. With `unquotes`, a field's quotes are no part of it.
    #[inline(always)]
    pub fn key_of_fields(
        &mut self,
        text: &[u8],
        fields: &[Range<usize>],
        columns: &[usize],
        unquotes: bool,
    ) -> Key {
        if let [column] = *columns {
            let field = fields[column].clone();
            let plain = match &text[field.clone()] {
                [b'"', inside @ .., b'"'] if unquotes => {
                    memchr(b'"', inside).is_none().then(|| field.start + 1..field.end - 1)
                }
                _ => Some(field),
            };
            if let Some(plain) = plain {
                return if plain.is_empty() { Key::None } else { Key::InText(plain) };
            }
        }
        self.make_key(columns.len(), |part, made| {
            let field = &text[fields[columns[part]].clone()];
            let before = made.len();
            if unquotes {
                unquote(field, made)
            } else {
                made.extend_from_slice(field)
            }
            made.len() > before
        })
    }

    /// Builds a key of `parts` parts. `write` appends one part, and returns whether it has a value.
    #[inline]
    pub fn make_key(
        &mut self,
        parts: usize,
        mut write: impl FnMut(usize, &mut Vec<u8>) -> bool,
    ) -> Key {
        let start = self.made.len();
        let mut has_value = false;
        for part in 0..parts {
            let before = self.made.len();
            has_value |= write(part, &mut self.made);
            // Each part is followed by its length, so that `ab`,`c` and `a`,`bc` differ.
            if parts > 1 {
                self.made.extend(((self.made.len() - before) as u32).to_le_bytes());
            }
        }
        if has_value { Key::Made(start..self.made.len()) } else { Key::None }
    }
}

/// Adds a field's value to `out`. A field that is not quoted as RFC 4180 says is added as it is.
pub fn unquote(field: &[u8], out: &mut Vec<u8>) {
    let before = out.len();
    if let [b'"', inside @ .., b'"'] = field {
        let mut rest = inside;
        while let Some(quote) =
            memchr(b'"', rest).filter(|quote| rest.get(quote + 1) == Some(&b'"'))
        {
            out.extend_from_slice(&rest[..=quote]);
            rest = &rest[quote + 2..];
        }
        if !rest.contains(&b'"') {
            return out.extend_from_slice(rest);
        }
    }
    out.truncate(before);
    out.extend_from_slice(field);
}
