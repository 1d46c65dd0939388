//! Finds where the lines of a figure cross those of one filter.

use itertools::Itertools;

use super::figure::{Figure, Line};

type Segment = ((f64, f64), (f64, f64));

/// Marks each crossing, and gives its x in the caption.
pub fn mark(figure: &mut Figure, filter: &str) {
    let Figure { x, y, series, panels, caption, .. } = figure;
    // Lines are straight as drawn, so they are intersected in the axes' own scales.
    let segments = |line: &Line| -> Vec<Segment> {
        let places = line
            .points
            .iter()
            .filter_map(|point| x.fraction(point.x?.value).zip(y.fraction(point.y.value)));
        places.tuple_windows().collect()
    };
    for panel in panels {
        let (bases, others): (Vec<_>, Vec<_>) =
            panel.lines.iter().partition(|line| series[line.series].filter == filter);
        for (other, base) in others.into_iter().cartesian_product(bases) {
            let pairs = segments(other).into_iter().cartesian_product(segments(base));
            let found = pairs
                .filter_map(intersection)
                .map(|(across, up)| (x.value_at(across), y.value_at(up)))
                .collect_vec();
            if !found.is_empty() {
                let places = found.iter().map(|&(at, _)| x.unit.approximate(at, 2)).join(" and ");
                *caption +=
                    &format!(" {} crosses {filter} at {places}.", series[other.series].filter);
            }
            panel.crossings.extend(found);
        }
    }
}

fn intersection(((a, b), (c, d)): (Segment, Segment)) -> Option<(f64, f64)> {
    let minus = |p: (f64, f64), q: (f64, f64)| (p.0 - q.0, p.1 - q.1);
    let cross = |p: (f64, f64), q: (f64, f64)| p.0 * q.1 - p.1 * q.0;
    let (first, second, apart) = (minus(b, a), minus(d, c), minus(c, a));
    let [t, u] = [second, first].map(|side| cross(apart, side) / cross(first, second));
    ((0.0..1.0).contains(&t) && (0.0..1.0).contains(&u))
        .then_some((a.0 + t * first.0, a.1 + t * first.1))
}
