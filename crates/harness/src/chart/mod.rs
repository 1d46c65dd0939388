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
mod models;
mod observe;
mod page;
mod pdf;
mod plot;
mod quantity;
mod style;
mod ticks;
mod tips;
mod winner_map;

use std::collections::HashSet;

pub use canvas::{Picture, Spot};
use figure::Figure;
pub use pdf::Pdf;

use crate::experiment::{Size, check_names};
use crate::failure::{Failure, Result};
use crate::summary::Summary;

pub struct Drawing {
    /// The file's name, without `.svg`.
    pub name: String,
    pub title: String,
    pub picture: Picture,
    /// The same figure, laid out for a phone, unless the picture suits one already.
    pub narrow: Option<Picture>,
    /// The conditions of the measurement, if the picture was asked to leave them out.
    pub conditions: Option<String>,
}

/// The room that a small phone has for a chart, in pixels.
const PHONE_WIDTH: f64 = 330.0;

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
        let name = candidates.into_iter().find(|name| names.insert(name.clone()));
        figure.name = name.unwrap_or_default();
        let conditions =
            chart.caption.clone().map(|caption| std::mem::replace(&mut figure.caption, caption));
        let draw = |size| {
            page::draw(&figure, size).map_err(|error| {
                Failure::at_run_time(format!("cannot draw {}: {error}", figure.name))
            })
        };
        let picture = draw(chart.size)?;
        if chart.size.height.is_some_and(|height| picture.scale * picture.size.1 > height + 0.01) {
            warnings.push(format!(
                "the chart {} is taller than its `height`, since its text needs the room; lower font_size, or set caption = false or title = \"\"",
                figure.name
            ));
        }
        let is_wide = picture.size.0 > 1.1 * PHONE_WIDTH;
        let narrow = is_wide
            .then(|| draw(Size { width: Some(PHONE_WIDTH), ..Size::default() }))
            .transpose()?;
        let Figure { name, title, .. } = figure;
        drawings.push(Drawing { name, title, picture, narrow, conditions });
    }
    Ok((drawings, warnings))
}
