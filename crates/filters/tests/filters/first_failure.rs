//! The load at the first failed insert, against a separate, naive simulation of the random walk.
//! Each row of its results has the mean and the standard deviation of 40 fills.

use filterbench_filters::OnFull;
use filterbench_filters::prelude::*;
use rayon::prelude::*;

use crate::keys;

const FILLS: u64 = 12;

/// The load at the first failure under each limit, in ascending order.
fn loads(mut filter: Cuckoo, limits: impl Iterator<Item = u32>, keys: &[u64]) -> Vec<f64> {
    let load = |max_swaps| {
        filter.set_max_swaps(max_swaps).unwrap();
        filter.insert_in_order(&keys[filter.len() as usize..], OnFull::Stop, &mut Vec::new());
        filter.load_factor()
    };
    limits.map(load).collect()
}

#[test]
fn load_agrees_with_the_simulation() {
    let lines = include_str!("../data/first-failure-load.csv").lines().skip(1);
    let rows: Vec<Vec<f64>> =
        lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    assert_eq!(rows.len(), 56);
    for rows in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        let (slots, bucket_size, bits) = (rows[0][0] as u64, rows[0][1] as u32, rows[0][2] as u32);
        let shape = Cuckoo::builder()
            .slots(slots)
            .bucket_size(bucket_size)
            .fingerprint_bits(bits)
            .shape()
            .unwrap();
        let keys = keys(0..slots + 1);
        let fill =
            |seed| loads(shape.build(seed).unwrap(), rows.iter().map(|row| row[3] as u32), &keys);
        let fills: Vec<_> = (0..FILLS).into_par_iter().map(fill).collect();
        for (i, row) in rows.iter().enumerate() {
            let mean = fills.iter().map(|loads| loads[i]).sum::<f64>() / FILLS as f64;
            let error = row[5] * (1.0 / 40.0 + 1.0 / FILLS as f64).sqrt();
            assert!((mean - row[4]).abs() < 4.0 * error + 5e-5, "{mean} for {row:?}");
        }
    }
}

#[test]
fn raising_max_swaps_continues_the_fill_that_it_would_have_made() {
    for eviction in [Eviction::RandomWalk, Eviction::BreadthFirst] {
        let (limits, keys) = ([0, 3, 40, 500], keys(0..20_001));
        let empty = Cuckoo::builder().slots(20_000).eviction(eviction).build().unwrap();
        let apart = limits.map(|limit| loads(empty.clone(), [limit].into_iter(), &keys)[0]);
        assert_eq!(loads(empty, limits.into_iter(), &keys), apart);
    }
}

/// The limits for large tables and unlimited swaps, from the theory of cuckoo hashing.
#[test]
fn long_searches_reach_the_load_thresholds() {
    fn assert_reaches(mut filter: impl Insert, slots: u64, threshold: f64) {
        let mut attempts = Vec::new();
        filter.insert_in_order(&keys(0..slots + 1), OnFull::Stop, &mut attempts);
        let load = (attempts.len() - 1) as f64 / slots as f64;
        assert!(
            (load - threshold).abs() < 0.0005 + 0.04 * (1.0 - threshold),
            "{load} for {threshold}"
        );
    }
    let (slots, search) = (840 * 200, Eviction::BreadthFirst);
    for (size, threshold) in
        (1..).zip([0.5, 0.897012, 0.959154, 0.980370, 0.989551, 0.994073, 0.996488, 0.997853])
    {
        assert_reaches(
            Cuckoo::builder()
                .slots(slots)
                .bucket_size(size)
                .max_swaps(300_000)
                .eviction(search)
                .build()
                .unwrap(),
            slots,
            threshold,
        );
    }
    for (size, threshold) in (2..).zip([0.964995, 0.994423, 0.998952]) {
        assert_reaches(
            Windowed::builder()
                .slots(slots)
                .bucket_size(size)
                .max_swaps(1_000_000)
                .build()
                .unwrap(),
            slots,
            threshold,
        );
    }
}
