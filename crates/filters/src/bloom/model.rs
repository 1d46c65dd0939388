//! Exact false-positive rates for k independent, uniform probes.
//!
//! The textbook's `(1 - e^(-kn/m))^k` treats a key's probes as hitting set bits independently, and
//! is too low for small filters, and so for each block of a blocked one: 4.9e-4 for 6.2e-4 with 64
//! bits, 4 keys and 11 probes. The exact rate is the chance that the members' probes cover all the
//! distinct cells that an absent key probes. Inclusion and exclusion would give it too, but loses
//! all precision for large k; the recurrences here add only positive terms.

use crate::probability::{binomial_mean, with_hash_collisions};

/// The rate of a filter whose keys probe anywhere in `cells`.
pub(super) fn scattered_rate(cells: u64, hashes: u32, keys: u64) -> f64 {
    // A throw is one probe by a member. Only throws into k fixed cells, which include the absent
    // key's, matter.
    let watched = cells.min(hashes.into());
    let mut coverage = Coverage::new(cells, hashes, watched, 1);
    let throws = keys.saturating_mul(hashes.into());
    let rate =
        binomial_mean(throws, watched as f64 / cells as f64, |throws| coverage.after(throws));
    with_hash_collisions(rate, keys)
}

/// The rate of a filter whose keys each probe within one of `blocks` blocks.
pub(super) fn blocked_rate(blocks: u64, block_bits: u64, hashes: u32, keys: u64) -> f64 {
    let mut coverage = Coverage::new(block_bits, hashes, block_bits, hashes);
    with_hash_collisions(
        binomial_mean(keys, 1.0 / blocks as f64, |keys| coverage.after(keys)),
        keys,
    )
}

/// The chance that an absent key's cells are all set, as rounds of throws land in `bins` cells.
struct Coverage {
    bins: f64,
    throws_per_round: u32,
    /// At `j`, the chance that a key probes exactly `j` distinct cells.
    distinct: Vec<f64>,
    /// At `j`, the chance that the throws so far cover `j` given bins.
    covered: Vec<f64>,
    /// The result after each number of rounds so far.
    rates: Vec<f64>,
}

impl Coverage {
    fn new(cells: u64, hashes: u32, bins: u64, throws_per_round: u32) -> Self {
        let most = cells.min(hashes.into()) as usize;
        let mut distinct = vec![0.0; most + 1];
        distinct[0] = 1.0;
        let covered = distinct.clone();
        let cells = cells as f64;
        for _ in 0..hashes {
            for j in (1..=most).rev() {
                let fresh = 1.0 - (j - 1) as f64 / cells;
                distinct[j] = distinct[j] * j as f64 / cells + distinct[j - 1] * fresh;
            }
            distinct[0] = 0.0;
        }
        Self { bins: bins as f64, throws_per_round, distinct, covered, rates: vec![0.0] }
    }

    fn after(&mut self, rounds: u64) -> f64 {
        // With 45 throws a bin, the chance that one of 64 is still empty is below 2e-18.
        if rounds as f64 * f64::from(self.throws_per_round) > 45.0 * self.bins {
            return 1.0;
        }
        while self.rates.len() <= rounds as usize {
            for _ in 0..self.throws_per_round {
                for j in (1..self.covered.len()).rev() {
                    let hit = j as f64 / self.bins;
                    self.covered[j] = self.covered[j] * (1.0 - hit) + self.covered[j - 1] * hit;
                }
            }
            self.rates.push(self.distinct.iter().zip(&self.covered).map(|(d, c)| d * c).sum());
        }
        self.rates[rounds as usize]
    }
}
