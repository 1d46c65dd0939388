//! The parts of an experiment that change no measurement: its title, charts, comparisons and
//! reference values.

use itertools::Itertools;
use toml_edit::TableLike;

use super::size::Size;
use super::source::{Source, Span, Table, Written};
use crate::failure::Result;
use crate::vocabulary::{
    ChartKind, Settings, Value, parse_nanoseconds, parse_number, parse_numbers,
};

pub struct Presentation {
    pub title: Option<String>,
    /// Paragraphs that go with the findings.
    pub notes: Vec<String>,
    /// The filter that the others are compared with.
    pub baseline: Option<Written>,
    /// What a false positive costs, in nanoseconds.
    pub fp_cost: Option<f64>,
    /// What a filter is to be recommended for. With none, the report recommends nothing.
    pub recommend: Vec<Aim>,
    pub charts: Vec<Chart>,
    pub references: Vec<Reference>,
}

/// What the best filter has the least of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    /// Memory, at each `fp_target`.
    Memory,
    /// False positives, in each `bits_budget`.
    Rate,
    /// Lookup time + rate x `fp_cost`, whatever the target or budget.
    Cost,
}

impl Aim {
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Rate => "rate",
            Self::Cost => "cost",
        }
    }
}

/// The name of a parameter or a metric. It is checked later, when the run's columns are known.
#[derive(Clone, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl From<Written> for Name {
    fn from(Written { text, span }: Written) -> Self {
        Self { text: text.trim().to_lowercase().replace('-', "_"), span }
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.into(), span: Span::default() }
    }
}

#[derive(Clone, Default)]
pub struct Chart {
    pub span: Span,
    /// Chosen from the parameters that vary, if absent.
    pub x: Option<Name>,
    /// Each of the main metrics, if absent.
    pub y: Option<Name>,
    /// Did the user give `x` or `y`?
    pub names_an_axis: bool,
    /// The metric that colours a heat map.
    pub z: Option<Name>,
    pub series: Vec<Name>,
    pub panels: Vec<Name>,
    pub selection: Selection,
    pub kind: Option<ChartKind>,
    pub title: Option<String>,
    pub x_label: Option<String>,
    pub y_label: Option<String>,
    pub x_scale: Option<Scale>,
    pub y_scale: Option<Scale>,
    pub z_scale: Option<Scale>,
    /// The filter whose crossings with the other series are marked.
    pub crossovers: Option<String>,
    /// Red, green and blue, for filters that are not to have their usual colour.
    pub colours: Vec<(Name, [u8; 3])>,
    pub size: Size,
    /// Text to stand under the chart in place of its conditions. `caption = false` makes it empty.
    pub caption: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Linear,
    Log,
}

/// A published value of one metric.
pub struct Reference {
    pub source: String,
    pub selection: Selection,
    pub metric: Name,
    pub value: f64,
    /// How far the true value may lie from `value`: its rounding, or the tolerance given.
    pub tolerance: f64,
}

/// A `where` table: some parameters, each with the values that it may have.
#[derive(Clone, Default)]
pub struct Selection(pub Vec<(Name, Vec<Value>)>);

impl Selection {
    fn parse(source: &Source, parent: &dyn TableLike) -> Result<Self> {
        let mut conditions = Vec::new();
        for (table, _) in source.tables(parent, "where")? {
            for (key, _) in table.iter() {
                let values = source.list(table, key)?.into_iter().flat_map(|written| {
                    match parse_numbers(&written.text) {
                        Ok(numbers) => numbers.into_iter().map(Value::Number).collect(),
                        Err(_) => vec![
                            Value::from_user_text(&written.text),
                            written.text.to_lowercase().as_str().into(),
                        ],
                    }
                });
                conditions.push((
                    Name { text: key.into(), span: Source::key_span(table, key) },
                    values.collect(),
                ));
            }
        }
        Ok(Self(conditions))
    }

    /// Do the settings meet every condition? One on a missing parameter passes only if `is_ignored` says so.
    pub fn matches(&self, settings: &Settings, is_ignored: impl Fn(&str) -> bool) -> bool {
        self.0.iter().all(|(name, wanted)| match settings.get(&name.text) {
            Some(value) => wanted.contains(value),
            None => is_ignored(&name.text),
        })
    }
}

impl Presentation {
    pub fn parse(source: &Source) -> Result<Self> {
        let document = source.document()?;
        let root = document.as_table();
        let charts = source.tables(root, "chart")?.into_iter().map(|table| chart(source, table));
        let time = |Written { text, span }| {
            parse_nanoseconds(&text).map_err(|why| source.error(&span, format!("fp_cost: {why}")))
        };
        let mut presentation = Self {
            title: source.single(root, "title")?.map(|title| title.text),
            notes: source.list(root, "notes")?.into_iter().map(|note| note.text).collect(),
            baseline: source
                .single(root, "baseline")?
                .map(|filter| Written { text: filter.text.trim().to_lowercase(), ..filter }),
            fp_cost: source.single(root, "fp_cost")?.map(time).transpose()?,
            recommend: aims(source, root)?,
            charts: charts.collect::<Result<_>>()?,
            references: Vec::new(),
        };
        for table in source.tables(root, "reference")? {
            presentation.references.extend(references(source, table)?);
        }
        Ok(presentation)
    }
}

fn aims(source: &Source, root: &dyn TableLike) -> Result<Vec<Aim>> {
    let known = [Aim::Memory, Aim::Rate, Aim::Cost].map(|aim| (aim.name(), aim));
    let aim = |written: Written| match one_of(source, &written, "recommend", &known)? {
        Aim::Cost if !root.contains_key("fp_cost") => {
            Err(source.error(&written.span, "a recommendation for `cost` needs an `fp_cost`"))
        }
        aim => Ok(aim),
    };
    let aims: Vec<_> = source.list(root, "recommend")?.into_iter().map(aim).try_collect()?;
    Ok(aims.into_iter().sorted().dedup().collect())
}

fn chart(source: &Source, (table, span): Table<'_>) -> Result<Chart> {
    let keys = [
        "x",
        "y",
        "z",
        "series",
        "panels",
        "where",
        "kind",
        "title",
        "x_label",
        "y_label",
        "x_scale",
        "y_scale",
        "z_scale",
        "crossovers",
        "colours",
        "width",
        "height",
        "font_size",
        "caption",
    ];
    source.only_keys(table, &keys)?;
    let names = |key| Ok(source.list(table, key)?.into_iter().map(Name::from).collect());
    let text = |key| source.single(table, key).map(|written| Some(written?.text));
    let kinds = Vec::from_iter(ChartKind::ALL.iter().map(|&kind| (kind.traits().name, kind)));
    let scales = [("linear", Scale::Linear), ("log", Scale::Log)];
    Ok(Chart {
        span,
        x: source.single(table, "x")?.map(Name::from),
        y: source.single(table, "y")?.map(Name::from),
        names_an_axis: table.contains_key("x") || table.contains_key("y"),
        z: source.single(table, "z")?.map(Name::from),
        series: names("series")?,
        panels: names("panels")?,
        selection: Selection::parse(source, table)?,
        kind: choice(source, table, "kind", &kinds)?
            .or(table.contains_key("z").then_some(ChartKind::Heatmap)),
        title: text("title")?,
        x_label: text("x_label")?,
        y_label: text("y_label")?,
        x_scale: choice(source, table, "x_scale", &scales)?,
        y_scale: choice(source, table, "y_scale", &scales)?,
        z_scale: choice(source, table, "z_scale", &scales)?,
        colours: colours(source, table)?,
        crossovers: text("crossovers")?,
        size: Size::parse(source, table)?,
        caption: match table.get("caption").and_then(|item| item.as_bool()) {
            Some(is_wanted) => (!is_wanted).then(String::new),
            None => text("caption")?,
        },
    })
}

fn colours(source: &Source, chart: &dyn TableLike) -> Result<Vec<(Name, [u8; 3])>> {
    let mut colours = Vec::new();
    for (table, _) in source.tables(chart, "colours")? {
        for (filter, _) in table.iter() {
            let Some(Written { text, span }) = source.single(table, filter)? else { continue };
            let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
            let Some([_, rgb @ ..]) = digits
                .and_then(|digits| u32::from_str_radix(digits, 16).ok())
                .map(u32::to_be_bytes)
            else {
                return Err(source.error(
                    &span,
                    "a colour is # and six hexadecimal digits, such as \"#0072b2\"",
                ));
            };
            colours.push((
                Name { text: filter.to_lowercase(), span: Source::key_span(table, filter) },
                rgb,
            ));
        }
    }
    Ok(colours)
}

fn choice<T: Copy>(
    source: &Source,
    table: &dyn TableLike,
    key: &str,
    choices: &[(&str, T)],
) -> Result<Option<T>> {
    source.single(table, key)?.map(|written| one_of(source, &written, key, choices)).transpose()
}

fn one_of<T: Copy>(
    source: &Source,
    Written { text, span }: &Written,
    key: &str,
    choices: &[(&str, T)],
) -> Result<T> {
    match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
        Some(&(_, choice)) => Ok(choice),
        None => Err(source
            .error(span, format!("unknown {key} `{text}`"))
            .suggest(text, choices.iter().map(|choice| choice.0))),
    }
}

/// Every key of a `[[reference]]` besides `source`, `where` and `tolerance` names a metric.
fn references(source: &Source, (table, span): Table<'_>) -> Result<Vec<Reference>> {
    let origin = source
        .single(table, "source")?
        .ok_or_else(|| source.error(&span, "a reference needs a `source`"))?;
    let selection = Selection::parse(source, table)?;
    let share =
        source.single(table, "tolerance")?.map(|written| source.number(&written)).transpose()?;
    let mut references = Vec::new();
    for (key, _) in table.iter().filter(|(key, _)| !["source", "where", "tolerance"].contains(key))
    {
        let Some(written) = source.single(table, key)? else { continue };
        let value = source.number(&written)?;
        references.push(Reference {
            source: origin.text.clone(),
            selection: selection.clone(),
            metric: Name { text: key.into(), span: Source::key_span(table, key) },
            value,
            tolerance: rounding(&written.text).max(share.unwrap_or(0.0) * value.abs()),
        });
    }
    Ok(references)
}

/// Half a unit of the last digit written: 0.005% for `0.19%`.
fn rounding(text: &str) -> f64 {
    let (digits, suffix) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let is_exact = suffix.contains(['^', '/', '_']);
    if is_exact {
        0.0
    } else {
        parse_number(&format!("0.{}5{suffix}", "0".repeat(decimals))).unwrap_or(0.0)
    }
}
