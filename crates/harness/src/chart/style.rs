//! Colours and markers that tell series apart, for colour-blind readers and in greyscale too.

use itertools::Itertools;
use plotters::style::RGBColor;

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
const MARKERS: [&[(f64, f64)]; 7] = [
    &[
        (1.0, 0.0),
        (0.87, 0.5),
        (0.5, 0.87),
        (0.0, 1.0),
        (-0.5, 0.87),
        (-0.87, 0.5),
        (-1.0, 0.0),
        (-0.87, -0.5),
        (-0.5, -0.87),
        (0.0, -1.0),
        (0.5, -0.87),
        (0.87, -0.5),
    ],
    &[(0.9, 0.9), (-0.9, 0.9), (-0.9, -0.9), (0.9, -0.9)],
    &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
    &[(0.0, -1.3), (1.2, 0.0), (0.0, 1.3), (-1.2, 0.0)],
    &[(0.0, 1.3), (1.2, -0.9), (-1.2, -0.9)],
    &[(1.3, 0.0), (-0.9, 1.2), (-0.9, -1.2)],
    &[(-1.3, 0.0), (0.9, 1.2), (0.9, -1.2)],
];

#[derive(Clone, Copy)]
pub struct Style {
    pub colour: RGBColor,
    pub marker: &'static [(f64, f64)],
    pub is_hollow: bool,
}

/// A style for each series, given the rank of its filter. Ranks must be sorted.
///
/// A filter keeps its colour in every chart, in shades if it has several series. Where all series
/// belong to one filter, colour has nothing else to say, so it tells them apart.
pub fn assign(ranks: &[usize]) -> Vec<Style> {
    let style = |colour: usize, marker: usize, is_hollow| Style {
        colour: COLOURS[colour % COLOURS.len()],
        marker: MARKERS[marker % MARKERS.len()],
        is_hollow,
    };
    if ranks.len() > 1 && ranks.iter().all_equal() {
        return (0..ranks.len()).map(|i| style(i, i, i / COLOURS.len() % 2 == 1)).collect();
    }
    let variants = ranks
        .chunk_by(|a, b| a == b)
        .flat_map(|same| (0..same.len()).map(move |nth| (same[0], nth, same.len())));
    let shaded = |(rank, nth, count): (usize, usize, usize)| {
        let base = style(rank, rank + nth / 2, nth % 2 == 1);
        let light = if count > 2 { 1.0 - 0.55 * nth as f64 / (count - 1) as f64 } else { 1.0 };
        let shade = |channel: u8| (f64::from(channel) * light) as u8;
        Style {
            colour: RGBColor(shade(base.colour.0), shade(base.colour.1), shade(base.colour.2)),
            ..base
        }
    };
    variants.map(shaded).collect()
}
