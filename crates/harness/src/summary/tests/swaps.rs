//! The tails of the swaps, at each load.

use super::run;
use crate::filters::Attempt;
use crate::summary::swap_tail::write_csv;

#[test]
fn each_percent_of_load_gets_a_line_with_its_own_tail() {
    let mut run = run("", vec![("filter=a measure=fill", Vec::new())]);
    let attempts = [0, 4, 9, 2, 30].map(|swaps| Attempt { accepted: true, swaps });
    run.configurations[0].swaps.record(270, 300, &attempts);
    let mut csv = Vec::new();
    write_csv(&run, &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    let ends = [",load_factor,inserts,median,p99,worst", ",0.9,3,4,9,9", ",0.91,2,2,30,30"];
    assert!(
        csv.lines().count() == 3 && csv.lines().zip(ends).all(|(line, end)| line.ends_with(end)),
        "{csv}"
    );
}
