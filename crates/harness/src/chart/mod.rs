//! Charts: a `[[chart]]` and a summary give a [`Figure`], and a figure gives SVG.

mod areas;
mod arrangement;
mod axis;
mod caches;
mod canvas;
mod choose;
mod compose;
mod crossings;
mod figure;
mod frontier;

mod heat_map;
mod legend;
mod observe;
mod page;
mod plot;
mod quantity;
mod style;
mod tips;
mod winner_map;

use std::collections::HashSet;

pub use canvas::{Picture, Spot};
use figure::Figure;

use crate::experiment::check_names;
use crate::failure::{Failure, Result};
use crate::summary::Summary;

pub struct Drawing {
    /// The file's name, without `.svg`.
    pub name: String,
    pub title: String,
    pub picture: Picture,
}

/// Draws the charts that the experiment asks for or, if it asks for none, some that suit its
/// parameters. Returns them with a warning for each chart that is empty or cut short.
pub fn draw_all(summary: &Summary<'_>) -> Result<(Vec<Drawing>, Vec<String>)> {
    let run = summary.run;
    let settings: Vec<_> = run.configurations.iter().map(|each| &each.settings).collect();
    let is_partial = run.partiality().is_some();
    match check_names(&run.presentation, &run.source, &settings, &run.columns.built) {
        // A partial run may not yet have the parameters or values that its charts name.
        Err(failure) if !is_partial => return Err(failure),
        _ => {}
    }
    let (mut drawings, mut warnings, mut names) = (Vec::new(), Vec::new(), HashSet::new());
    for chart in choose::charts(summary) {
        let Some(mut figure) = compose::figure(&chart, summary, &mut warnings) else { continue };
        if is_partial {
            figure.title += " (partial run)";
        }
        let candidates = (1..)
            .map(|n| if n == 1 { figure.name.clone() } else { format!("{}-{n}", figure.name) });
        let name =
            candidates.into_iter().find(|name| names.insert(name.clone())).unwrap_or_default();
        let picture = page::draw(&figure, &name)
            .map_err(|error| Failure::at_run_time(format!("cannot draw {name}: {error}")))?;
        let Figure { title, .. } = figure;
        drawings.push(Drawing { name, title, picture });
    }
    Ok((drawings, warnings))
}
