//! What one trial counted.

use serde::{Deserialize, Serialize};

/// Each field is a column of `trials.csv`, and is `None` if the trial did not count it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Counts {
    pub predicted_fp_rate: Option<f64>,
    /// Inserts tried; for `churn`, those after the first fill.
    pub offered: Option<u64>,
    pub failures: Option<u64>,
    /// The last 1% of the inserts.
    pub marginal_offered: Option<u64>,
    pub marginal_failures: Option<u64>,
    pub swaps: Option<u64>,
    /// Keys in the filter at the end.
    pub members: Option<u64>,
    pub false_negatives: Option<u64>,
    pub probed: Option<u64>,
    pub false_positives: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub used_slots: Option<u64>,
    pub total_slots: Option<u64>,
    pub set_bits: Option<u64>,
    pub total_bits: Option<u64>,
    pub looked_up: Option<u64>,
    pub removed: Option<u64>,
    pub insert_ns: Option<u64>,
    pub lookup_ns: Option<u64>,
    pub remove_ns: Option<u64>,
}

impl Counts {
    /// The names of the fields, which are also the columns' names.
    pub fn names() -> Vec<String> {
        let fields = serde_json::to_value(Self::default()).unwrap_or_default();
        fields.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
    }

    /// Says which counts cannot both be true, if any.
    pub fn contradiction(&self) -> Option<&'static str> {
        let parts = [
            (self.failures, self.offered, "failures exceed offered"),
            (
                self.marginal_failures,
                self.marginal_offered,
                "marginal_failures exceed marginal_offered",
            ),
            (self.false_positives, self.probed, "false_positives exceed probed"),
        ];
        let is_rate = self.predicted_fp_rate.is_none_or(|rate| (0.0..=1.0).contains(&rate));
        let excess =
            parts.into_iter().find(|(part, whole, _)| part > whole).map(|(_, _, fault)| fault);
        excess.or((!is_rate).then_some("predicted_fp_rate is not a rate"))
    }
}
