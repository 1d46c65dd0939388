//! Writes numbers for people: `1M`, `0.1%`, `12 MiB`.

use serde::{Deserialize, Serialize};

use super::{Value, rounded};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Written with k, M or G.
    Count,
    /// Written as a percentage.
    Share,
    Bytes,
    Nanoseconds,
    #[default]
    Plain,
}

impl Unit {
    /// Formats a measured number to `digits` significant digits.
    pub fn approximate(self, number: f64, digits: usize) -> String {
        let number = rounded(number, digits);
        let fixed = |number: f64| {
            let magnitude =
                if number == 0.0 { i32::MAX } else { number.abs().log10().floor() as i32 };
            format!("{number:.*}", (digits as i32 - 1).saturating_sub(magnitude).max(0) as usize)
        };
        match self {
            Self::Bytes => bytes(number as u64),
            Self::Nanoseconds => {
                let (scale, unit) = time_unit(number);
                format!("{} {unit}", fixed(number / scale))
            }
            _ if number != 0.0 && number.abs() < 1e-5 => format!("{number:.*e}", digits - 1),
            Self::Share => fixed(rounded(100.0 * number, digits)) + "%",
            Self::Count if number < 1000.0 && number.fract() == 0.0 => number.to_string(),
            Self::Count => {
                let (scale, suffix) = si_prefix(number);
                fixed(number / scale) + suffix
            }
            Self::Plain => fixed(number),
        }
    }

    /// Formats a number that was chosen, not measured, in a short form such as `1.5k` or `2^20`.
    pub fn exact(self, number: f64) -> String {
        match self {
            Self::Bytes => {
                let (scale, prefix) = si_prefix(number);
                format!("{} {prefix}B", rounded(number / scale, 6))
            }
            Self::Nanoseconds => {
                let (scale, unit) = time_unit(number);
                format!("{} {unit}", rounded(number / scale, 6))
            }
            _ if number != 0.0 && number.abs() < 1e-6 => format!("{:e}", rounded(number, 6)),
            Self::Share => format!("{}%", rounded(100.0 * number, 5)),
            Self::Count
                if number >= 1000.0 && rounded(number, 5) == number && number % 100.0 == 0.0 =>
            {
                let (scale, suffix) = si_prefix(number);
                format!("{}{suffix}", rounded(number / scale, 5))
            }
            Self::Count if number > 9999.0 && number.log2().fract() == 0.0 => {
                format!("2^{}", number.log2())
            }
            Self::Count => rounded(number, 14).to_string(),
            Self::Plain => rounded(number, 6).to_string(),
        }
    }

    pub fn value(self, value: &Value) -> String {
        value.number().map_or_else(|| value.to_string(), |number| self.exact(number))
    }
}

fn si_prefix(number: f64) -> (f64, &'static str) {
    [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| number >= *scale)
        .unwrap_or((1.0, ""))
}

fn time_unit(nanoseconds: f64) -> (f64, &'static str) {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    units.into_iter().find(|(scale, _)| nanoseconds >= *scale).unwrap_or((1.0, "ns"))
}

/// The text, with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    // A Greek letter is a symbol, such as ε, and means something else as a capital.
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// A size in bytes, KiB, MiB and so on.
pub fn bytes(bytes: u64) -> String {
    let power = bytes.max(1).ilog(1024).min(4);
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB"][power as usize];
    format!("{} {unit}", rounded(bytes as f64 / 1024_f64.powi(power as i32), 3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        let exact = [1e6, 1500.0, 1024.0, 1_048_576.0, 76_872.0].map(|n| Unit::Count.exact(n));
        assert_eq!(exact, ["1M", "1.5k", "1024", "2^20", "76872"]);
        assert_eq!([0.001, 0.07, 1e-9].map(|n| Unit::Share.exact(n)), ["0.1%", "7%", "1e-9"]);
        let measured = [0.01, 0.009_996, 0.0, 3.688e-6].map(|n| Unit::Share.approximate(n, 3));
        assert_eq!(measured, ["1.00%", "1.00%", "0%", "3.69e-6"]);
        assert_eq!([999_999.0, 12.0].map(|n| Unit::Count.approximate(n, 3)), ["1.00M", "12"]);
        assert_eq!(bytes(192 << 20), "192 MiB");
    }
}
