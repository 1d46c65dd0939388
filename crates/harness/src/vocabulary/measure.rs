//! What a trial can do with a filter.

use strum::VariantArray;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
pub enum Measure {
    Accuracy,
    Fill,
    Speed,
    Churn,
}

/// What the stages need to know of a measure. No field has a default, so none can be forgotten.
pub struct Traits {
    pub name: &'static str,
    pub about: &'static str,
    /// How a finding says that it holds under this measure, unless that goes without saying.
    pub as_condition: &'static str,
    /// Is the measure timed? Its trials then run alone, and results from different machines are kept apart.
    pub is_timed: bool,
    /// Does a trial offer keys until one is rejected, whatever the capacity?
    pub fills_up: bool,
    /// Does a trial remove members to make room for new ones?
    pub replaces_members: bool,
}

impl Measure {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub const fn traits(self) -> Traits {
        match self {
            Self::Accuracy => Traits {
                name: "accuracy",
                about: "offer the keys, look up every accepted one, then look up absent keys",
                as_condition: "",
                is_timed: false,
                fills_up: false,
                replaces_members: false,
            },
            Self::Fill => Traits {
                name: "fill",
                about: "offer keys in order until the first insert fails",
                as_condition: "at the first failed insert",
                is_timed: false,
                fills_up: true,
                replaces_members: false,
            },
            Self::Speed => Traits {
                name: "speed",
                about: "time inserts, lookups and removals",
                as_condition: "",
                is_timed: true,
                fills_up: false,
                replaces_members: false,
            },
            Self::Churn => Traits {
                name: "churn",
                about: "hold the load while replacing random members",
                as_condition: "under churn",
                is_timed: false,
                fills_up: false,
                replaces_members: true,
            },
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|measure| measure.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.traits().name
    }

    pub fn is_timed(self) -> bool {
        self.traits().is_timed
    }

    pub fn fills_up(self) -> bool {
        self.traits().fills_up
    }

    pub fn replaces_members(self) -> bool {
        self.traits().replaces_members
    }

    /// The names of the measures that pass a test, joined by `between`.
    pub fn list(test: impl Fn(Self) -> bool, between: &str) -> String {
        Vec::from_iter(Self::ALL.iter().filter(|&&each| test(each)).map(|each| each.name()))
            .join(between)
    }
}
