//! Reads amounts that have a unit: `384MiB`, `50us`, `84mm`.

use super::parse_number;

/// Splits an amount into its number and the letters of its unit.
fn split(text: &str) -> Result<(f64, &str), String> {
    let text = text.trim();
    let digits = text.trim_end_matches(char::is_alphabetic);
    match parse_number(digits) {
        Ok(number) if number > 0.0 && !digits.contains('%') => Ok((number, &text[digits.len()..])),
        _ => Err("it must be a number above 0, and its unit".into()),
    }
}

/// Reads a size in bytes.
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let (number, unit) = split(text)?;
    let lower = unit.to_lowercase();
    let power = lower.chars().next().and_then(|prefix| "kmgt".find(prefix));
    let Some(power) = power else {
        return match &*lower {
            "" | "b" | "byte" | "bytes" => Ok(number as u64),
            _ => Err("the unit must be B, kB, KiB, MB, MiB, GB, GiB, TB or TiB".into()),
        };
    };
    // `Mb` and `Mib` are megabits to some and megabytes to others.
    let may_be_bits = unit.ends_with('b') && unit != lower;
    let base: f64 = match &lower[1..] {
        "b" if !may_be_bits => 1000.0,
        "ib" if !may_be_bits => 1024.0,
        _ => {
            let (prefix, n) = (lower[..1].to_uppercase(), power as u32 + 1);
            return Err(format!(
                "write {number}{prefix}B for units of 10^{} bytes, or {number}{prefix}iB for 2^{}",
                3 * n,
                10 * n
            ));
        }
    };
    Ok((number * base.powi(power as i32 + 1)) as u64)
}

/// Reads a time, of at most an hour, in nanoseconds.
pub fn parse_nanoseconds(text: &str) -> Result<f64, String> {
    let (number, unit) = split(text)?;
    let scale = match &*unit.to_lowercase() {
        "ns" => 1.0,
        "us" | "µs" | "μs" => 1e3,
        "ms" => 1e6,
        "s" => 1e9,
        _ => return Err("it needs one of the units ns, us, ms and s, as in 50us".into()),
    };
    Some(number * scale).filter(|&time| time <= 3.6e12).ok_or("it must be at most 3600s".into())
}

/// Reads a length, in CSS pixels: 96 to the inch.
pub fn parse_pixels(text: &str) -> Result<f64, String> {
    let (number, unit) = split(text)?;
    let per_inch = match &*unit.to_lowercase() {
        "in" => 1.0,
        "cm" => 2.54,
        "mm" => 25.4,
        "pt" => 72.0,
        "px" => 96.0,
        _ => return Err("it needs one of the units in, cm, mm, pt and px, as in \"84mm\"".into()),
    };
    Some(96.0 * number / per_inch)
        .filter(|pixels| (1.0..=9600.0).contains(pixels))
        .ok_or("it must be from 1px to 100in".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_need_a_unit_that_has_one_meaning() {
        let sizes = ["384MiB", "384 mib", "384MB", "1.5GiB", "2kB", "4096", "2^10B"];
        let bytes = [384 << 20, 384 << 20, 384_000_000, 3 << 29, 2000, 4096, 1024];
        assert_eq!(sizes.map(parse_bytes), bytes.map(Ok));
        for text in ["384M", "384Mb", "384Mi", "384Mbit"] {
            assert!(
                parse_bytes(text).is_err_and(|why| why.contains("384MB") && why.contains("384MiB"))
            );
        }
        for text in ["", "MiB", "0MiB", "-1MiB", "1XB", "5%", "1é"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn lengths_need_a_unit() {
        let inches = ["1in", "2.54 cm", "25.4MM", "72pt", "96px"].map(parse_pixels);
        assert!(inches.iter().all(|inch| (inch.as_ref().unwrap() - 96.0).abs() < 1e-9));
        assert!(["8", "0pt", "1em", "1e9in"].map(parse_pixels).iter().all(Result::is_err));
    }

    #[test]
    fn times_need_a_unit() {
        let times = ["50us", "50 µs", "0.05ms", "5e4ns"].map(parse_nanoseconds);
        assert_eq!(times, [5e4; 4].map(Ok));
        assert!(["50", "1h", "0ns", "1e9s"].map(parse_nanoseconds).iter().all(Result::is_err));
    }
}
