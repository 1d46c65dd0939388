//! Why a configuration cannot exist, and which parameter is to blame.

use std::fmt;

use crate::filters::Error;
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, FP_TARGET};

/// Why a filter cannot be sized or built as asked. Any error, or a string, converts into it.
pub type Refusal = Box<dyn std::error::Error + Send + Sync>;

/// A refusal that knows its parameter, so that an error can point at the value.
#[derive(Debug)]
pub struct Blamed {
    parameter: &'static str,
    reason: String,
}

impl fmt::Display for Blamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Blamed {}

/// A refusal that blames `parameter`. If no point of a sweep can exist, the error points at that parameter.
pub fn refuse(parameter: &'static str, reason: impl fmt::Display) -> Refusal {
    Box::new(Blamed { parameter, reason: reason.to_string() })
}

pub fn parameter_at_fault(refusal: &Refusal) -> Option<&'static str> {
    match refusal.downcast_ref() {
        Some(Error::OutOfRange { parameter, .. }) => Some(parameter),
        Some(Error::TargetTooLow { .. }) => Some(FP_TARGET),
        Some(Error::BudgetTooSmall { .. }) => Some(BITS_BUDGET),
        Some(Error::TooLarge { .. }) => Some(CAPACITY),
        _ => refusal.downcast_ref::<Blamed>().map(|blamed| blamed.parameter),
    }
}
