//! Chooses between readings that disagree, by reading the whole file under each.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::scan::{Misfit, Scan};
use crate::{Error, Quotes, Reader, Reading, RowKind, Source};

/// What two readings must agree on, if both fit a file equally well.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Every key.
    Keys,
    /// Only which rows repeat the key of an earlier one. Finding that out takes memory for each key.
    Repeats,
}

/// The position of the best reading that the whole file fits.
pub fn winner(source: &Source, scans: &[Scan], goal: Goal) -> Result<usize, Error> {
    let reading = |position: usize| &*scans[position].reading;
    let (mut fitting, mut nearest) = (Vec::new(), None);
    for (position, scan) in scans.iter().enumerate() {
        if fitting.iter().any(|&(rank, other)| {
            rank < scan.best_possible_rank() && !reading(other).is_only_a_rival
        }) {
            continue;
        }
        match Reader::again(source, &scan.reading)?.finish()? {
            Ok(rank) => fitting.push((rank, position)),
            Err(misfit) => nearest = Some(Misfit::nearer(nearest, misfit)),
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

fn agree(source: &Source, readings: [&Reading; 2], goal: Goal) -> Result<bool, Error> {
    let seed = RandomState::new().hash_one(0);
    let [one, other] = readings.map(|reading| outcome(source, reading, goal, seed));
    let (one, other) = (one?, other?);
    one.process_results(|one| other.process_results(|other| one.eq(other)))?
}

/// What must be the same for the goal: the hash of each key, or the place of each row that repeats.
fn outcome(
    source: &Source,
    reading: &Reading,
    goal: Goal,
    seed: u64,
) -> Result<impl Iterator<Item = Result<u64, Error>>, Error> {
    let mut reader = Reader::again(source, reading)?;
    let mut seen = HashSet::new();
    let blocks = std::iter::from_fn(move || {
        let block = reader.next_block().transpose()?;
        Some(block.map(|block| {
            let mut hashes = block.keys.iter().map(|key| xxh3_64_with_seed(key, seed));
            if goal == Goal::Keys {
                return hashes.collect();
            }
            let mut position = block.position - block.text.len() as u64;
            let mut repeats = Vec::new();
            for (row, kind) in block.row_texts() {
                let is_known =
                    kind == RowKind::Keyed && hashes.next().is_some_and(|hash| !seen.insert(hash));
                if is_known || kind == RowKind::Header {
                    repeats.extend([position, row.len() as u64]);
                }
                position += row.len() as u64;
            }
            repeats
        }))
    });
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
