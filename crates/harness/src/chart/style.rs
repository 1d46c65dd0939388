//! Colours and markers that tell series apart, for colour-blind readers and in greyscale too.

use plotters::style::RGBColor;
use plotters::style::colors::colormaps::ViridisRGB;

use crate::experiment::Chart;
use crate::folder::Manifest;

/// Okabe and Ito's palette without its yellow, then some of Paul Tol's muted colours, and a grey.
const COLOURS: [RGBColor; 13] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x33, 0x33, 0x33),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0xaa, 0x44, 0x99),
    RGBColor(0x11, 0x77, 0x33),
    RGBColor(0x88, 0x88, 0x88),
];

/// The corners of each marker, around the origin.
#[rustfmt::skip]
const MARKERS: [&[(f64, f64)]; 9] = [
    &[(1.0, 0.0), (0.87, 0.5), (0.5, 0.87), (0.0, 1.0), (-0.5, 0.87), (-0.87, 0.5),
      (-1.0, 0.0), (-0.87, -0.5), (-0.5, -0.87), (0.0, -1.0), (0.5, -0.87), (0.87, -0.5)],
    &[(0.9, 0.9), (-0.9, 0.9), (-0.9, -0.9), (0.9, -0.9)],
    &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
    &[(0.0, -1.3), (1.2, 0.0), (0.0, 1.3), (-1.2, 0.0)],
    &[(0.0, 1.3), (1.2, -0.9), (-1.2, -0.9)],
    &[(1.3, 0.0), (-0.9, 1.2), (-0.9, -1.2)],
    &[(-1.3, 0.0), (0.9, 1.2), (0.9, -1.2)],
    &[(0.0, -1.6), (0.47, -0.65), (1.52, -0.49), (0.76, 0.25), (0.94, 1.29),
      (0.0, 0.8), (-0.94, 1.29), (-0.76, 0.25), (-1.52, -0.49), (-0.47, -0.65)],
    &[(0.5, -1.3), (0.5, -0.5), (1.3, -0.5), (1.3, 0.5), (0.5, 0.5), (0.5, 1.3),
      (-0.5, 1.3), (-0.5, 0.5), (-1.3, 0.5), (-1.3, -0.5), (-0.5, -0.5), (-0.5, -1.3)],
];

#[derive(Clone, Copy)]
pub struct Style {
    pub colour: RGBColor,
    pub marker: &'static [(f64, f64)],
    pub is_hollow: bool,
}

/// For series that several filters share.
const NEUTRAL: RGBColor = RGBColor(0x55, 0x66, 0x88);

/// The colours that a chart gives to some filters, by their rank.
pub struct Palette(Vec<(usize, [u8; 3])>);

impl Palette {
    pub fn of(chart: &Chart, manifest: &Manifest) -> Self {
        Self(
            chart.colours.iter().map(|(filter, rgb)| (manifest.rank(&filter.text), *rgb)).collect(),
        )
    }

    pub fn of_filter(&self, rank: usize) -> Style {
        let chosen = self
            .0
            .iter()
            .find(|(filter, _)| *filter == rank)
            .map(|&(_, [red, green, blue])| RGBColor(red, green, blue));
        Style {
            colour: chosen.unwrap_or(COLOURS[rank % COLOURS.len()]),
            marker: MARKERS[rank % MARKERS.len()],
            is_hollow: false,
        }
    }
}

/// Blends the colour with white by `share`, or with black if `share` is negative.
pub fn tint(RGBColor(red, green, blue): RGBColor, share: f64) -> RGBColor {
    let end = if share > 0.0 { 255.0 } else { 0.0 };
    let [red, green, blue] =
        [red, green, blue].map(f64::from).map(|level| (level + share.abs() * (end - level)) as u8);
    RGBColor(red, green, blue)
}

/// A heat map's colour for a fraction of its scale. Viridis gets steadily lighter, so it survives greyscale.
pub fn heat(fraction: f64) -> RGBColor {
    ViridisRGB::get_color(fraction.clamp(0.0, 1.0))
}

/// Is white text easier to read on this colour than black text?
pub fn is_dark(RGBColor(red, green, blue): RGBColor) -> bool {
    0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue) < 125.0
}

/// A style for each series, given the rank of its filter if it has one. Ranks must be sorted.
///
/// A filter keeps its colour in every chart. If it has several series, they run from a light shade
/// of it to a dark one, and differ in their markers too.
pub fn assign(ranks: &[Option<usize>], palette: &Palette) -> Vec<Style> {
    let shades = |same: &[Option<usize>]| {
        let (count, rank) = (same.len(), same[0]);
        let colour = rank.map_or(NEUTRAL, |rank| palette.of_filter(rank).colour);
        // If the chart has other filters too, the shades stay closer to the filter's own colour.
        let (lightest, darkest) = match count {
            1 => (0.0, 0.0),
            2 if count < ranks.len() => (0.0, -0.35),
            2 => (0.1, -0.6),
            _ if count < ranks.len() => (0.3, -0.5),
            _ => (0.45, -0.8),
        };
        (0..count).map(move |nth| Style {
            colour: tint(
                colour,
                lightest + (darkest - lightest) * nth as f64 / (count - 1).max(1) as f64,
            ),
            marker: MARKERS[(rank.unwrap_or(0) + if count < ranks.len() { nth / 2 } else { nth })
                % MARKERS.len()],
            is_hollow: nth % 2 == 1,
        })
    };
    ranks.chunk_by(|a, b| a == b).flat_map(shades).collect()
}
