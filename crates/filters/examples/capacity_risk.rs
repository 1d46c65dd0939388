//! Counts the fills in which a cuckoo filter of the default size rejects one of its capacity's keys.
//!
//! The promise is fewer than one in a million, which takes too many fills for a test:
//! `cargo run --release --example capacity_risk [KEYS]` inserts about KEYS keys (50 million by
//! default) for each layout and capacity, with the narrowest fingerprints that sizing allows.

use filterbench_filters::Error;
use filterbench_filters::prelude::*;
use rayon::prelude::*;

const CAPACITIES: [u64; 8] = [12, 25, 50, 100, 200, 400, 1000, 10_000];

fn report<S>(name: &str, effort: u64, size: impl Fn(u64) -> Result<S, Error>) -> Result<(), Error>
where
    S: Shape<Filter: Insert> + Sync,
{
    print!("{name:<12}");
    for capacity in CAPACITIES {
        let (shape, fills) = (size(capacity)?, effort / capacity);
        let keys: Vec<u64> = (0..capacity).collect();
        let fails = |seed| Ok(u64::from(shape.build(seed)?.insert_batch(&keys).is_err()));
        let failures = (0..fills).into_par_iter().map(fails).sum::<Result<u64, Error>>()?;
        print!("{:>15}", format!("{failures}/{fills}"));
    }
    println!();
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let effort = std::env::args().nth(1).map_or(Ok(50_000_000), |keys| keys.parse())?;
    println!("{:<12}{}", "capacity", CAPACITIES.map(|keys| format!("{keys:>15}")).concat());
    for slots in 1..=8 {
        let builder = Cuckoo::builder().bucket_size(slots).fp_target(0.9);
        report(&format!("cuckoo {slots}"), effort, |keys| builder.clone().capacity(keys).shape())?;
    }
    for slots in 2..=4 {
        let builder = Windowed::builder().bucket_size(slots).fp_target(0.9);
        report(&format!("windowed {slots}"), effort, |keys| {
            builder.clone().capacity(keys).shape()
        })?;
    }
    Ok(())
}
