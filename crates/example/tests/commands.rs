//! The example's filter gets every command.

use std::process::Command;

#[test]
fn own_filter_is_listed_checked_swept_and_charted() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let output = Command::new(env!("CARGO_BIN_EXE_own-filter"))
            .current_dir(&folder)
            .args(line.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(run("list").contains("parts of the table"));
    assert!(run("check partitioned").contains("passed"));
    let table = run("sweep --filter partitioned,bloom --partitions 2..4 --capacity 10k --out run");
    assert!(table.contains("agree with their model: 4 of 4"), "{table}");
    let chart = std::fs::read_to_string(folder.path().join("run/charts/fp_rate-by-partitions.svg"))
        .unwrap();
    assert!(chart.contains("partitions (parts of the table)"));
    assert_eq!(run("report run"), table);
}
