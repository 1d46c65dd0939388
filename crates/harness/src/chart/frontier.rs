//! Finds the points of a figure that no other point beats on both axes.

use itertools::Itertools;

use super::figure::Figure;
use super::quantity::Quantity;

/// Flags the beaten points of each panel, and traces a staircase through the others.
pub fn marked(mut figure: Figure, x: &Quantity, y: &Quantity) -> Figure {
    let rises = [x, y].map(|each| each.metric.is_some_and(|metric| metric.higher_is_better));
    // Flips each axis on which higher is better, so that 0 is the better end. Flipping twice undoes it.
    let turned = |(across, up): (f64, f64)| {
        (if rises[0] { 1.0 - across } else { across }, if rises[1] { 1.0 - up } else { up })
    };
    let Figure { x, y, panels, .. } = &mut figure;
    for panel in panels {
        let points = panel.lines.iter_mut().flat_map(|line| &mut line.points);
        let placed = points
            .filter_map(|point| Some((turned(x.shown(&point.x?).zip(y.shown(&point.y))?), point)));
        let (mut best, mut steps) = ((0.0, f64::INFINITY), Vec::new());
        for (place, point) in
            placed.sorted_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
        {
            point.is_beaten = place.1 >= best.1 && place != best;
            if place.1 < best.1 {
                steps.extend(
                    [(place.0, best.1), place].into_iter().filter(|step| step.1.is_finite()),
                );
                best = place;
            }
        }
        panel.frontier = steps.into_iter().map(turned).collect();
    }
    figure
}
