//! The size that a chart is asked to have on paper.

use toml_edit::TableLike;

use super::source::Source;
use crate::failure::Result;
use crate::vocabulary::parse_pixels;

/// Lengths in CSS pixels. One that is absent is chosen to suit the chart.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Size {
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub font_size: Option<f64>,
}

impl Size {
    pub const DEFAULT_FONT_SIZE: f64 = 12.0;
    /// The least width, as a multiple of the font's size, that leaves room for a plot beside its labels.
    const LEAST_WIDTH: f64 = 18.0;

    pub(super) fn parse(source: &Source, chart: &dyn TableLike) -> Result<Self> {
        let length = |key: &str| {
            let Some(written) = source.single(chart, key)? else { return Ok(None) };
            let pixels = parse_pixels(&written.text);
            pixels.map(Some).map_err(|why| source.error(&written.span, format!("{key}: {why}")))
        };
        let size = Self {
            width: length("width")?,
            height: length("height")?,
            font_size: length("font_size")?,
        };
        let font_size = size.font_size.unwrap_or(Self::DEFAULT_FONT_SIZE);
        if size.width.is_some_and(|width| width < Self::LEAST_WIDTH * font_size) {
            let message = format!(
                "width must be at least {} times font_size, which is 9pt by default",
                Self::LEAST_WIDTH
            );
            return Err(source.error(&Source::key_span(chart, "width"), message));
        }
        Ok(size)
    }
}
