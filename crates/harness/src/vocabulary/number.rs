//! Reads numbers and ranges as users write them: `1M`, `2^20`, `0.1%`, `4..16`, `1k..1M*10`.

/// The most values that one range may hold.
const MAX_RANGE_LEN: usize = 100_000;

/// Rounds the number to `digits` significant digits.
pub fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// Reads one finite number.
pub fn parse_number(text: &str) -> Result<f64, String> {
    let compact = text.replace(['_', ' '], "");
    let number = if let Some((base, exponent)) = compact.split_once('^') {
        scaled(base).zip(exponent.parse().ok()).map(|(base, exponent)| base.powi(exponent))
    } else if let Some((numerator, denominator)) = compact.split_once('/') {
        scaled(numerator).zip(scaled(denominator)).map(|(a, b)| a / b)
    } else {
        scaled(&compact)
    };
    // Adding 0 turns -0 into 0.
    (number.filter(|number| number.is_finite()).map(|number| number + 0.0)).ok_or_else(|| {
        format!("`{}` is not a number such as 1000, 1M, 2^20, 1e-3 or 0.1%", text.trim())
    })
}

/// Moves a suffix into the exponent, so that `0.1%` is rounded once, exactly as `0.001` is.
fn scaled(text: &str) -> Option<f64> {
    let shift = match text.chars().last()? {
        '%' => -2,
        'k' | 'K' => 3,
        'm' | 'M' => 6,
        'g' | 'G' => 9,
        _ => return text.parse().ok(),
    };
    let digits = &text[..text.len() - 1];
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
    format!("{mantissa}e{}", exponent.parse::<i32>().ok()?.checked_add(shift)?).parse().ok()
}

/// Reads a number, or an inclusive range with a step to add (1 by default) or to multiply by.
pub fn parse_numbers(text: &str) -> Result<Vec<f64>, String> {
    let Some((first, rest)) = text.split_once("..") else {
        return Ok(vec![parse_number(text)?]);
    };
    let rest = rest.strip_prefix('=').unwrap_or(rest);
    let is_operator = |&(at, sign): &(usize, char)| {
        sign == '*' || (sign == '+' && !rest[..at].ends_with(['e', 'E']))
    };
    let (last, operator, step) = match rest.char_indices().find(is_operator) {
        Some((at, sign)) => (&rest[..at], Some(sign), parse_number(&rest[at + 1..])?),
        None => (rest, None, 1.0),
    };
    let (first, last) = (parse_number(first)?, parse_number(last)?);
    let multiplies = operator == Some('*');
    if first > last {
        return Err(format!("the range `{text}` is empty: write the lower end first"));
    } else if multiplies && (step <= 1.0 || first <= 0.0) {
        return Err(format!("the range `{text}` must start above 0 and multiply by more than 1"));
    } else if step <= 0.0 {
        return Err(format!("the range `{text}` must step by more than 0"));
    } else if operator.is_none() && (first.fract() != 0.0 || last.fract() != 0.0) {
        return Err(format!("the range `{text}` needs a step, such as `+0.01` or `*10`"));
    }
    let value =
        |i: usize| if multiplies { first * step.powi(i as i32) } else { first + step * i as f64 };
    // 14 digits drop the error of binary fractions, so that 0.8 + 3 x 0.01 is 0.83.
    let end = rounded(last, 14);
    let values =
        (0..=MAX_RANGE_LEN).map(|i| rounded(value(i), 14)).take_while(|&value| value <= end);
    let values: Vec<_> = values.collect();
    if values.len() > MAX_RANGE_LEN {
        return Err(format!(
            "the range `{text}` has more than {MAX_RANGE_LEN} values: give it a step, such as `*10`"
        ));
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_number() {
        for text in
            ["1000000", "1_000_000", "1e6", "1E+6", "1M", "1000k", "10^6", " 1 M ", "0.001G"]
        {
            assert_eq!(parse_numbers(text), Ok(vec![1e6]), "{text}");
        }
        for text in ["0.001", "1e-3", "0.1%", "1e-1%", "1/1000", ".1 %"] {
            assert_eq!(parse_number(text), Ok(0.001), "{text}");
        }
        assert_eq!(parse_number("0.07%"), Ok(0.0007));
        assert_eq!(parse_number("2^20"), Ok(1_048_576.0));
    }

    #[test]
    fn ranges_are_inclusive_and_decimal_steps_exact() {
        assert_eq!(parse_numbers("4..6"), Ok(vec![4.0, 5.0, 6.0]));
        assert_eq!(parse_numbers("1k..1M*10"), Ok(vec![1e3, 1e4, 1e5, 1e6]));
        assert_eq!(parse_numbers("1e-4..1%*10"), Ok(vec![1e-4, 1e-3, 1e-2]));
        let hundredths: Vec<f64> = (80..=100).map(|n| f64::from(n) / 100.0).collect();
        assert_eq!(parse_numbers("0.8..1+0.01"), Ok(hundredths));
    }

    #[test]
    fn nonsense_is_refused() {
        let cases = [
            "", "nan", "inf", "1e999", "1/0", "é", "1MB", "5..1", "1..5+0", "0..8*2", "1..8*1",
            "0.1..0.9", "1..1G", "..", "1..",
        ];
        for text in cases {
            assert!(parse_numbers(text).is_err(), "{text}");
        }
    }
}
