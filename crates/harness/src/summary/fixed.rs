//! Lists the parameters that a table or a chart holds fixed.

use itertools::Itertools;

/// A parameter with its value, and the filters that have that, in order.
pub type Fixed<'a> = (String, Vec<&'a str>);

/// Those that all of the `filters` have come first, and the others after the names of their filters.
pub fn list_fixed(fixed: &[Fixed<'_>], filters: usize) -> String {
    let groups = fixed.iter().map(|(_, owners)| owners).unique();
    let list = |owners: &Vec<&str>| {
        let texts =
            fixed.iter().filter(|(_, each)| each == owners).map(|(text, _)| text).join(", ");
        if owners.len() == filters { texts } else { format!("for {}: {texts}", owners.join(", ")) }
    };
    groups.sorted_by_key(|owners| owners.len() < filters).map(list).join("; ")
}
