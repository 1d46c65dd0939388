//! Takes the key from a row that has been split.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::Reader;
use super::encoding::BOM;

pub enum Key {
    None,
    InText(Range<usize>),
    Made(Range<usize>),
}

impl<R> Reader<R> {
    #[inline(always)]
    pub(super) fn key_of(&mut self, mut row: Range<usize>, is_split: bool) -> Result<Key, String> {
        // Files that were joined have marks inside.
        row.start += if self.buffer[row.clone()].starts_with(BOM) { BOM.len() } else { 0 };
        if self.is_blank(row.clone()) {
            return Ok(Key::None);
        } else if self.table.columns.is_empty() {
            return Ok(Key::InText(row));
        }
        let (count, needed) = (self.fields.len(), self.table.last_column + 1);
        if count < needed {
            return Err(format!(
                "the row ends after field {count}, and the key is field {needed}; if the row is a total or a note, remove it"
            ));
        }
        if let Some(width) = self.table.width
            && self.past_field(width, is_split).is_some_and(|start| !self.is_blank(start..row.end))
        {
            return Err(format!(
                "the row has more fields than the {width} of the header; quote a field that holds the separator, or give the column by number"
            ));
        }
        if let [column] = self.table.columns[..]
            && let (range, false) = self.splitter.value(&self.buffer, self.fields[column].clone())
        {
            return Ok(if range.is_empty() { Key::None } else { Key::InText(range) });
        }
        Ok(self.make_key())
    }

    #[inline(always)]
    fn is_blank(&self, part: Range<usize>) -> bool {
        let separator = self.splitter.separator;
        self.buffer[part].iter().all(|byte| byte.is_ascii_whitespace() || Some(*byte) == separator)
    }

    /// Where the row goes on after that many fields, if it does.
    #[inline(always)]
    fn past_field(&self, width: usize, is_split: bool) -> Option<usize> {
        let needed = self.table.last_column + 1;
        match self.fields.get(needed).zip(self.splitter.separator).filter(|_| !is_split) {
            Some((rest, _)) if width == needed => Some(rest.start),
            // Many separators are quicker to count than to find.
            Some((rest, separator)) => {
                let (mut separators, room) =
                    (memchr_iter(separator, &self.buffer[rest.clone()]), width - needed);
                let is_within = room > 4 && separators.clone().count() < room;
                if is_within { None } else { Some(rest.start + separators.nth(room - 1)?) }
            }
            None => self.fields.get(width).map(|extra| extra.start),
        }
    }

    /// For a key of several columns, or with quotes inside.
    fn make_key(&mut self) -> Key {
        let (columns, start, mut is_empty) = (&self.table.columns, self.made.len(), true);
        for &column in columns {
            let (range, has_pairs) = self.splitter.value(&self.buffer, self.fields[column].clone());
            is_empty &= range.is_empty();
            let (mut rest, before) = (&self.buffer[range], self.made.len());
            while let Some(quote) = memchr(b'"', rest).filter(|_| has_pairs) {
                self.made.extend_from_slice(&rest[..=quote]);
                rest = &rest[quote + 2..];
            }
            self.made.extend_from_slice(rest);
            // With its length after each, `ab`,`c` and `a`,`bc` differ.
            if columns.len() > 1 {
                self.made.extend(((self.made.len() - before) as u32).to_le_bytes());
            }
        }
        if is_empty { Key::None } else { Key::Made(start..self.made.len()) }
    }
}
