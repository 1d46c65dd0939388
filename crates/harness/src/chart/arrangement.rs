//! Decides which parameters a chart's series and panels show. Nothing is averaged over: a varying parameter
//! that the chart does not assign becomes a series, or a panel if there are too many series.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::observe::{Cut, Observation};
use super::quantity::Reading;
use super::style::Palette;
use crate::experiment::{Chart, Name};
use crate::folder::Manifest;
use crate::summary::{Fixed, Labels, list_fixed};
use crate::vocabulary::standard::{FILTER, MEASURE};
use crate::vocabulary::{ChartKind, Marks, Role, Value, standard};

/// A parameter that the chart does not assign becomes a series if that gives at most this many series.
const COMFORTABLE_SERIES: usize = 8;

const MAX_PANELS: usize = 24;

/// The values of some parameters.
pub type Key<'a> = Vec<Option<&'a Value>>;

pub struct Arrangement<'a> {
    pub observations: Vec<Observation<'a>>,
    /// Where x is a result and not a setting: for each filter and measure, the parameter that orders its points.
    pub along: BTreeMap<(&'a str, &'a str), &'a str>,
    pub x: &'a str,
    /// The parameters that need no series or panel: the chart picks the best of their values, or they are implied.
    free: Vec<&'a str>,
    pub series: Vec<&'a str>,
    pub panels: Vec<&'a str>,
    pub manifest: &'a Manifest,
    pub palette: Palette,
}

/// The distinct items, sorted. Most items are often duplicates, so they are not collected first.
pub fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set.into_iter().collect()
}

pub fn filter_and_measure<'a>(observation: &Observation<'a>) -> (&'a str, &'a str) {
    let settings = &observation.configuration.settings;
    (settings.filter(), settings.word(MEASURE))
}

/// The roles whose parameters only follow from the others, as they tell no two observations apart: the number of
/// probes and, in a run that chose each filter's shape for its goal, that shape.
fn implied(observations: &[Observation<'_>], manifest: &Manifest) -> Vec<Role> {
    let mut roles = vec![Role::Precision];
    roles.extend((!manifest.profiles.is_empty()).then_some(Role::Shape));
    let configurations =
        observations.iter().map(|each| &each.configuration.settings).dedup().collect_vec();
    while !roles.is_empty() {
        let others = configurations
            .iter()
            .map(|settings| settings.with_roles(|role| !roles.contains(&role)));
        if distinct(others).len() == configurations.len() {
            break;
        }
        roles.pop();
    }
    roles
}

impl<'a> Arrangement<'a> {
    pub fn new(
        chart: &'a Chart,
        x: &'a str,
        observations: Vec<Observation<'a>>,
        manifest: &'a Manifest,
    ) -> Self {
        let texts = |names: &'a [Name]| names.iter().map(|name| name.text.as_str()).collect_vec();
        let (mut series, panels) = (texts(&chart.series), texts(&chart.panels));
        let kind = chart.kind.unwrap_or(ChartKind::Line);
        // A heat map's rows take the place of series.
        let has_rows = kind.traits().marks == Marks::Cells && !kind.traits().picks_the_best;
        if has_rows {
            series = texts(chart.y.as_slice());
        }
        let picks_the_best = kind.traits().picks_the_best;
        let names = observations[0].configuration.settings.names().iter().map(String::as_str);
        let used = distinct(
            observations
                .iter()
                .flat_map(|each| each.configuration.settings.iter().map(|(name, _)| name)),
        );
        let open = names
            .filter(|name| used.contains(name) && !series.contains(name) && !panels.contains(name))
            .collect_vec();
        let implied = implied(&observations, manifest);
        let mut along = BTreeMap::new();
        let measured = observations.iter().filter(|each| {
            !picks_the_best && !each.x_is_requested && !matches!(each.x, Reading::Any)
        });
        for (kind, group) in measured.into_group_map_by(|each| filter_and_measure(each)) {
            let values = |name: &&&str| {
                let numbers =
                    group.iter().filter_map(|each| each.configuration.settings.number(name));
                if implied.contains(&standard::role(name)) {
                    0
                } else {
                    numbers.map(f64::to_bits).unique().count()
                }
            };
            along.extend(
                open.iter()
                    .rev()
                    .max_by_key(values)
                    .filter(|name| values(name) > 1)
                    .map(|&name| (kind, name)),
            );
        }
        let palette = Palette::of(chart, manifest);
        let mut arrangement =
            Self { observations, along, x, free: Vec::new(), series, panels, manifest, palette };
        let is_free = |name: &&str| {
            let role = standard::role(name);
            (picks_the_best || (implied.contains(&role) && *name != x))
                && match role {
                    Role::Shape | Role::Goal => arrangement.varies(name),
                    Role::Precision => picks_the_best || arrangement.varies(name),
                    _ => false,
                }
        };
        arrangement.free = open.iter().copied().filter(is_free).collect();
        // These get a series only if nothing else tells their rows apart.
        let is_minor =
            |name: &str| standard::role(name) == Role::Precision || standard::is_optional(name);
        for name in open.into_iter().sorted_by_key(|name| is_minor(name)) {
            if arrangement.varies(name) && (!is_minor(name) || arrangement.splits_a_line(name)) {
                arrangement.series.push(name);
                let is_crowded = || {
                    picks_the_best
                        || arrangement.keys(&arrangement.series).len() > COMFORTABLE_SERIES
                };
                let needs_a_panel = has_rows || (name != FILTER && is_crowded());
                if needs_a_panel {
                    arrangement.panels.extend(arrangement.series.pop());
                }
            }
        }
        arrangement.series.sort_by_key(|&name| name != FILTER);
        arrangement
    }

    /// The parameter's value, unless the observation's place along its line already shows it.
    fn value(&self, observation: &Observation<'a>, name: &str) -> Option<&'a Value> {
        let is_shown = match observation.x_is_requested {
            true => name == self.x && !self.series.contains(&name) && !self.panels.contains(&name),
            false => self.along.get(&filter_and_measure(observation)) == Some(&name),
        };
        observation
            .configuration
            .settings
            .get(name)
            .filter(|_| !is_shown && !self.free.contains(&name))
    }

    pub fn key(&self, observation: &Observation<'a>, names: &[&str]) -> Key<'a> {
        names.iter().map(|name| self.value(observation, name)).collect()
    }

    /// Each panel's title and observations. An observation that lacks one of the panel parameters goes in
    /// every panel that matches the rest.
    pub fn in_panels(&self, cuts: &mut Vec<Cut>) -> Vec<(String, Vec<&Observation<'a>>)> {
        let covers = |wide: &Key<'_>, narrow: &Key<'_>| {
            wide.iter().zip(narrow).all(|(wide, narrow)| wide.is_none() || wide == narrow)
        };
        let mut keys = self.keys(&self.panels);
        if keys.len() <= MAX_PANELS * MAX_PANELS {
            let all = keys.clone();
            keys.retain(|key| !all.iter().any(|other| other != key && covers(key, other)));
        }
        cuts.push(("panels", keys.len(), MAX_PANELS));
        keys.truncate(MAX_PANELS);
        let mut panels = keys
            .iter()
            .map(|key| (self.describe(&self.panels, key).join(", "), Vec::new()))
            .collect_vec();
        for each in &self.observations {
            let own = self.key(each, &self.panels);
            for ((_, members), _) in
                panels.iter_mut().zip(&keys).filter(|(_, key)| covers(&own, key))
            {
                members.push(each);
            }
        }
        panels
    }

    fn keys(&self, names: &[&str]) -> Vec<Key<'a>> {
        distinct(self.observations.iter().map(|each| self.key(each, names)))
    }

    /// Does the parameter tell apart rows of one filter and measure? Each filter has its own
    /// defaults, and those go in the caption.
    fn varies(&self, name: &str) -> bool {
        let group = |each: &Observation<'a>| match (name, filter_and_measure(each)) {
            (FILTER, _) => ("", ""),
            (MEASURE, (filter, _)) => (filter, ""),
            (_, kind) => kind,
        };
        let cases = self.observations.iter().map(|each| (group(each), self.value(each, name)));
        distinct(cases).into_iter().tuple_windows().any(|(a, b)| a.0 == b.0)
    }

    fn splits_a_line(&self, name: &'a str) -> bool {
        let placed = [&self.series[..], &self.panels].concat();
        self.keys(&[&placed[..], &[name]].concat()).len() > self.keys(&placed).len()
    }

    pub fn describe(&self, names: &[&str], key: &Key<'_>) -> Vec<String> {
        names
            .iter()
            .zip(key)
            .filter_map(|(name, value)| Some(self.manifest.describe_value(name, (*value)?)))
            .collect()
    }

    /// A parameter's values for the caption, each with the filters that have it.
    fn fixed(&self, name: &'a str) -> Vec<Fixed<'a>> {
        let case = |each| Some((self.value(each, name)?, filter_and_measure(each).0));
        let cases = distinct(self.observations.iter().filter_map(case));
        let groups = cases.chunk_by(|a, b| a.0 == b.0).collect_vec();
        let is_told = match &groups[..] {
            [only] => !standard::is_as_if_absent(name, only[0].0),
            _ => standard::role(name) != Role::Precision,
        };
        let fixed = |group: &[(&Value, &'a str)]| {
            (
                self.manifest.describe_value(name, group[0].0),
                group.iter().map(|case| case.1).collect(),
            )
        };
        groups.into_iter().filter(|_| is_told).map(fixed).collect()
    }

    /// The caption: the parameters that no axis, series or panel shows, and the number of trials.
    pub fn caption(&self) -> String {
        let names = self.observations[0].configuration.settings.names().iter().map(String::as_str);
        let names = names.filter(|name| !self.series.contains(name) && !self.panels.contains(name));
        let filters =
            distinct(self.observations.iter().map(|each| filter_and_measure(each).0)).len();
        let fixed = list_fixed(&names.flat_map(|name| self.fixed(name)).collect_vec(), filters);
        let counts = self.observations.iter().map(|each| each.configuration.trials.len());
        let trials = match counts.minmax().into_option().unwrap_or_default() {
            (1, 1) => "One trial a point, so an interval holds for that build only".into(),
            (least, most) if least < most => format!("{least} to {most} trials a point"),
            (_, trials) => format!("{trials} trials a point"),
        };
        let sources =
            self.observations.iter().filter_map(|each| each.reference_source).unique().join("; ");
        let sources =
            if sources.is_empty() { sources } else { format!(" Published values: {sources}.") };
        let free =
            self.free.iter().filter(|&&name| standard::role(name) != Role::Precision).join(", ");
        let free = if free.is_empty() { free } else { format!(" Also varied: {free}.") };
        format!("{fixed}{}{trials}.{free}{sources}", if fixed.is_empty() { "" } else { ". " })
    }
}
