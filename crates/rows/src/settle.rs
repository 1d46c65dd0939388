//! Chooses between readings that disagree, by reading the whole file under each.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::key::{Key, Rows};
use crate::scan::{Misfit, Scan};
use crate::text::Window;
use crate::{Error, Quotes, Reading, Source};

/// What two readings must agree on, if both fit a file equally well.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Every key.
    Keys,
    /// Only which rows repeat the key of an earlier one. Finding that out takes memory for each key.
    Repeats,
}

/// One pass through a file, under one reading.
struct Pass {
    window: Window,
    scan: Scan,
    rows: Rows,
}

impl Pass {
    fn new(source: &Source, reading: &Rc<Reading>) -> Result<Self, Error> {
        Ok(Self {
            window: reading.reopen(source)?,
            scan: Scan::new(reading.clone()),
            rows: Rows::default(),
        })
    }

    /// Moves on to the next rows, and says whether there are any.
    fn advance(&mut self) -> Result<Result<bool, Misfit>, Error> {
        self.window.take(self.rows.end());
        loop {
            let fit = self.scan.read(&self.window, self.window.text().len(), &mut self.rows);
            if fit.is_err() || !self.rows.rows.is_empty() || self.window.is_at_end {
                return Ok(fit.map(|()| !self.rows.rows.is_empty()));
            }
            self.window.read_more()?;
        }
    }
}

/// The position of the best reading that the whole file fits.
pub fn winner(source: &Source, scans: &[Scan], goal: Goal) -> Result<usize, Error> {
    let reading = |position: usize| &scans[position].reading;
    let (mut fitting, mut nearest) = (Vec::new(), None);
    for (position, scan) in scans.iter().enumerate() {
        if fitting.iter().any(|&(rank, other)| {
            rank < scan.best_possible_rank() && !reading(other).is_only_a_rival
        }) {
            continue;
        }
        let mut pass = Pass::new(source, &scan.reading)?;
        loop {
            match pass.advance()? {
                Ok(true) => {}
                Ok(false) => break fitting.push((pass.scan.rank(), position)),
                Err(misfit) => break nearest = Some(Misfit::nearer(nearest, misfit)),
            }
        }
    }
    let usable = fitting.iter().filter(|(_, position)| !reading(*position).is_only_a_rival);
    let Some(&(best_rank, best)) = usable.min() else {
        return Err(nearest.map_or_else(|| Error::new("no reading fits it"), |misfit| misfit.error));
    };
    for &(_, rival) in fitting.iter().filter(|&&(rank, other)| rank <= best_rank && other != best) {
        if !agree(source, [reading(best), reading(rival)], goal)? {
            return Err(doubt(reading(best), reading(rival)));
        }
    }
    Ok(best)
}

fn agree(source: &Source, readings: [&Rc<Reading>; 2], goal: Goal) -> Result<bool, Error> {
    let seed = RandomState::new().hash_one(0);
    let [one, other] = readings.map(|reading| outcome(source, reading, goal, seed));
    let (one, other) = (one?, other?);
    one.process_results(|one| other.process_results(|other| one.eq(other)))?
}

/// What two readings must share to meet the goal: each key's hash, or the range of each repeated row.
fn outcome(
    source: &Source,
    reading: &Rc<Reading>,
    goal: Goal,
    seed: u64,
) -> Result<impl Iterator<Item = Result<u64, Error>>, Error> {
    let mut pass = Pass::new(source, reading)?;
    let mut seen = HashSet::new();
    let mut next_block = move || {
        if !pass.advance()?.map_err(|misfit| misfit.error)? {
            return Ok(None);
        }
        let Pass { window, rows, .. } = &pass;
        let (mut start, mut outcome) = (rows.start, Vec::new());
        for (end, key) in &rows.rows {
            let hash = rows.bytes_of(key, window.text()).map(|key| xxh3_64_with_seed(key, seed));
            if goal == Goal::Keys {
                outcome.extend(hash);
            } else if *key == Key::Header || hash.is_some_and(|hash| !seen.insert(hash)) {
                outcome.extend([start, *end].map(|at| window.position() + at as u64));
            }
            start = *end;
        }
        Ok(Some(outcome))
    };
    let blocks = std::iter::from_fn(move || next_block().transpose());
    Ok(blocks.flatten_ok())
}

/// The error for two readings that both fit, with the option that chooses each.
pub fn doubt(one: &Reading, other: &Reading) -> Error {
    let mut both = [one, other];
    both.sort_by_key(|reading| (reading.dialect.separator.is_none(), reading.title_lines));
    let error = |ways: [String; 2]| {
        Error::new(format!(
            "it could be read as {} or as {}, with different results",
            ways[0], ways[1]
        ))
    };
    if one.dialect.separator != other.dialect.separator {
        let way = |reading: &Reading| crate::Format::Table(reading.dialect.separator).to_string();
        both.into_iter().fold(error(both.map(way)), |error, reading| {
            let condition = format!("if it is {}", way(reading));
            match reading.dialect.separator {
                None => error.or_switch(condition, "lines"),
                Some(b'\t') => error.or_option(condition, "separator", "tab"),
                Some(byte) => error.or_option(condition, "separator", char::from(byte)),
            }
        })
    } else if one.title_lines != other.title_lines {
        let way =
            |reading: &Reading| format!("a table that starts on line {}", reading.title_lines + 1);
        both.into_iter().fold(error(both.map(way)), |error, reading| {
            error.or_option(format!("if it is {}", way(reading)), "skip", reading.title_lines)
        })
    } else if one.dialect.quotes != other.dialect.quotes {
        let way = |reading: &Reading| match reading.dialect.quotes {
            Quotes::Doubled => ("a table whose quotes enclose fields", "doubled"),
            Quotes::Backslash => {
                ("a table with a backslash before the quotes inside a field", "backslash")
            }
            Quotes::None => ("a table whose quotes are ordinary characters", "none"),
        };
        both.into_iter().fold(error(both.map(|reading| way(reading).0.into())), |error, reading| {
            error.or_option(format!("if it is {}", way(reading).0), "quotes", way(reading).1)
        })
    } else {
        Error::new("a column was given by a number that is also the name of another column")
            .or_option("for the column that is named N", "column", "name:N")
            .or_option("for the Nth column", "column", "number:N")
    }
}
