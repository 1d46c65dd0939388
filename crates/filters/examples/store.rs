//! A storage engine's job: a filter for each of 2,000 files, all kept in one file that is mapped and never copied.
//!
//! Usage: `cargo run --release --example store [KEYS_PER_FILE]`

use std::error::Error;
use std::io::{BufWriter, Write};
use std::thread;

use filterbench_filters::prelude::*;

const FILES: u32 = 2000;
/// A table starts 88 bytes into its filter. Lookups are fastest if that is on a cache line.
const ALIGNED: usize = 128 - 88;

/// The keys of one file: a tenant, a table's name and a row.
fn keys_of(file: u32, rows: u32) -> impl Iterator<Item = (u32, &'static str, i64)> {
    (0..rows).map(move |row| (file, "orders", i64::from(row) - 100))
}

/// The memory that is the process's own, without mapped files, on Linux.
fn own_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(1024 * line.split_whitespace().next()?.parse::<u64>().ok()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let rows = std::env::args().nth(1).map_or(Ok(20_000), |rows| rows.parse())?;
    // Filters that are to be merged need one shape and one seed.
    let shape = SplitBlock::builder().capacity(rows.into()).fp_target(0.01).shape()?;

    let file = tempfile::tempfile()?;
    let (mut out, mut starts, mut len) = (BufWriter::new(&file), Vec::new(), 0);
    for number in 0..FILES {
        let mut filter = shape.build(0)?;
        filter.extend(keys_of(number, rows));
        let (padding, bytes) = ((ALIGNED + 64 - len % 64) % 64, filter.to_bytes());
        out.write_all(&[0; 64][..padding])?;
        out.write_all(&bytes)?;
        starts.push(len + padding);
        len += padding + bytes.len();
    }
    out.flush()?;

    let before = own_bytes();
    // SAFETY: the file has no name, so nothing else can change it while it is mapped.
    #[expect(unsafe_code)]
    let map = unsafe { memmap2::Mmap::map(&file)? };
    let views: Vec<_> =
        starts.iter().map(|&start| SplitBlock::view(&map[start..])).collect::<Result<_, _>>()?;
    println!("{FILES} filters of {rows} keys take {len} bytes");
    if let Some((before, after)) = before.zip(own_bytes()) {
        let share = after.saturating_sub(before) as f64 / len as f64;
        println!("opening them added {:.2}% of that to the process's own memory", 100.0 * share);
        assert!(share < 0.01 || rows < 20_000);
    }

    // Each thread asks which files may have each of some keys.
    let files_to_read = |file: u32| {
        let candidates = keys_of(file, rows.min(500)).map(|key| {
            let hash = HashFunction::Standard.hash(key, 0);
            assert!(views[file as usize].contains(hash));
            views.iter().filter(|view| view.contains(hash)).count()
        });
        candidates.sum::<usize>() as f64 / f64::from(rows.min(500))
    };
    let reads = thread::scope(|scope| {
        [7, 1999].map(|file| scope.spawn(move || files_to_read(file))).map(|thread| thread.join())
    });
    for read in reads {
        println!("a read opens {:.1} of the {FILES} files", read.expect("every key is found"));
    }

    let mut merged = SplitBlock::from_bytes(&map[starts[0]..])?;
    merged.union(&views[1])?;
    assert!(merged.contains_iter(keys_of(0, rows).chain(keys_of(1, rows))).all(|found| found));
    println!(
        "two merged filters hold about {:.0} keys, at a rate of {:.1}%",
        merged.estimated_len(),
        100.0 * merged.current_fp_rate()
    );
    Ok(())
}
