//! Writes numbers for people: `1M`, `0.1%`, `12 MiB`.

use itertools::Itertools;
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

/// One way to write numbers, shared by all those of a column so that they can be compared at a glance.
#[derive(Clone, Copy)]
pub enum Notation {
    /// Divided by a scale, and followed by its suffix.
    Scaled(f64, &'static str),
    Scientific,
}

impl Notation {
    /// Writes the number to `digits` significant digits.
    pub fn write(self, number: f64, digits: usize) -> String {
        let suffix = if let Self::Scaled(_, suffix) = self { suffix } else { "" };
        self.without_suffix(number, digits) + suffix
    }

    pub fn without_suffix(self, number: f64, digits: usize) -> String {
        match self {
            _ if number == 0.0 => "0".into(),
            Self::Scientific => format!("{number:.*e}", digits - 1),
            Self::Scaled(scale, _) => {
                let number = rounded(number / scale, digits);
                let decimals = digits as f64 - 1.0 - number.abs().log10().floor();
                format!("{number:.*}", decimals.max(0.0) as usize)
            }
        }
    }
}

impl Unit {
    /// The notation that suits all these numbers: about that of the smallest, so that none starts with many zeros.
    pub fn notation(self, numbers: impl IntoIterator<Item = f64>) -> Notation {
        let sizes = numbers.into_iter().map(|number| rounded(number.abs(), 3));
        let (least, most) =
            sizes.filter(|&size| size > 0.0).minmax().into_option().unwrap_or((1.0, 1.0));
        let (scale, suffix) = match self {
            Self::Bytes => binary_unit(most.min(10.0 * least) as u64),
            Self::Nanoseconds => time_unit(least),
            _ if least < 1e-7 || (least < 1e-5 && most < 1e-4) => return Notation::Scientific,
            Self::Share => (0.01, "%"),
            Self::Count => si_prefix(least),
            Self::Plain => (1.0, ""),
        };
        Notation::Scaled(scale, suffix)
    }

    /// Formats a measured number to `digits` significant digits.
    pub fn approximate(self, number: f64, digits: usize) -> String {
        self.write(self.notation([number]), number, digits)
    }

    /// Like [`Notation::write`], but a small whole count gets no decimals, and a size has three digits.
    pub fn write(self, notation: Notation, number: f64, digits: usize) -> String {
        match (self, notation) {
            (Self::Count | Self::Bytes, Notation::Scaled(1.0, suffix)) if number.fract() == 0.0 => {
                format!("{number}{suffix}")
            }
            (Self::Bytes, _) => notation.write(number, 3),
            _ => notation.write(number, digits),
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
                format!("{}{unit}", rounded(number / scale, 6))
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
    let units = [(1e9, " s"), (1e6, " ms"), (1e3, " µs")];
    units.into_iter().find(|(scale, _)| nanoseconds >= *scale).unwrap_or((1.0, " ns"))
}

fn binary_unit(bytes: u64) -> (f64, &'static str) {
    let power = bytes.max(1).ilog(1024).min(4);
    (1024_f64.powi(power as i32), [" bytes", " KiB", " MiB", " GiB", " TiB"][power as usize])
}

/// A size in bytes, KiB, MiB and so on.
pub fn bytes(bytes: u64) -> String {
    let (scale, unit) = binary_unit(bytes);
    format!("{}{unit}", rounded(bytes as f64 / scale, 3))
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

    #[test]
    fn numbers_of_a_column_share_one_notation() {
        let column = |unit: Unit, numbers: [f64; 2]| {
            numbers.map(|number| unit.write(unit.notation(numbers), number, 3))
        };
        assert_eq!(column(Unit::Bytes, [912_384.0, 1_199_120.0]), ["0.870 MiB", "1.14 MiB"]);
        assert_eq!(column(Unit::Count, [1.12e9, 33.1e6]), ["1120M", "33.1M"]);
        assert_eq!(column(Unit::Share, [0.1, 9.9e-6]), ["10.0%", "0.000990%"]);
        assert_eq!(column(Unit::Share, [0.1, 2e-9]), ["1.00e-1", "2.00e-9"]);
        assert_eq!(
            column(Unit::Bytes, [1_258_291.0, 2.0 * 1024_f64.powi(3)]),
            ["1.20 MiB", "2050 MiB"]
        );
    }
}
