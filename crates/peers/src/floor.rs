//! The memory floor: no filter at all, but one read of a random cache line for each key.

#![allow(unsafe_code)]

use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key, KeyView};
use filterbench::{Design, Family};
use memmap2::MmapMut;

const LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;
/// Lookups in a table larger than `NEAR_BYTES` prefetch `AHEAD` keys ahead.
const NEAR_BYTES: usize = 4 << 20;
const AHEAD: usize = 128;

struct Floor {
    map: MmapMut,
    start: usize,
    lines: u32,
}

impl Floor {
    fn new(bytes: usize) -> std::io::Result<Self> {
        let mut map = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE) + HUGE_PAGE)?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        map.fill(1);
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        Ok(Self { map, start, lines: bytes.div_ceil(LINE) as u32 })
    }
}

/// A random key is its own hash, so that nothing but the read is timed.
#[inline(always)]
fn offset(key: impl Key, lines: u32) -> usize {
    let KeyView::Integer(key) = key.view() else { return 0 };
    LINE * (((key >> 32) * u64::from(lines)) >> 32) as usize
}

impl Filter for Floor {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        self.map[self.start + offset(key, self.lines)] != 0
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        let table = &self.map[self.start..];
        let (lines, ahead) = (
            self.lines,
            if self.memory_bytes() as usize > NEAR_BYTES { AHEAD } else { usize::MAX },
        );
        for (i, (key, found)) in keys.iter().zip(found).enumerate() {
            if let Some(later) = keys.get(i.saturating_add(ahead)) {
                prefetch(table.as_ptr().wrapping_add(offset(later, lines)));
            }
            // Volatile, or the loop is vectorised into something slower.
            // SAFETY: a reference is valid to read.
            *found = unsafe { std::ptr::read_volatile(&table[offset(key, lines)]) } != 0;
        }
    }

    fn memory_bytes(&self) -> u64 {
        u64::from(self.lines) * LINE as u64
    }
}

#[inline(always)]
fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and every x86-64 CPU has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

impl Insert for Floor {
    #[inline(always)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        let offset = self.start + offset(key, self.lines);
        self.map[offset] = 1;
        Ok(())
    }
}

pub fn floor() -> Family {
    Family::new(
        "floor",
        "one random cache line read per u64 key, from a table of bits_budget",
        |request| {
            let bits_per_key =
                request.number("bits_budget").ok_or("it can be sized only by bits_budget")?;
            if request.word("keys") != "u64" {
                return Err("it needs keys that are random integers".into());
            }
            let bytes = (bits_per_key * request.capacity()? as f64 / 8.0).ceil() as u64;
            Ok(Design::new(bytes, move |_| Ok(Floor::new(bytes as usize)?)))
        },
    )
}
