//! Wrong calls get status 2 and a message with the cause and the place, before any trial runs.

use crate::Desk;

#[test]
fn faults_in_a_file_are_shown_in_their_place() {
    let desk = Desk::new();
    let cases: &[(&str, &[&str])] = &[
        (
            "fingerprint_bits = [8, 16, 40]",
            &["fingerprint_bits must be from 2 to 32, not 40", "x.toml:3:28", "^^"],
        ),
        (
            "bucketsize = 4",
            &["unknown key `bucketsize`", "x.toml:3:1", "did you mean `bucket_size`?"],
        ),
        ("max_swaps = []", &["max_swaps is an empty list", "x.toml:3:13"]),
        ("capacity = 1M", &["x.toml:3:", "go in quotes"]),
        ("capacity = 0", &["capacity must be from 1 to 2^40, not 0"]),
        ("capacity = '2^60'", &["capacity must be from 1 to 2^40, not 1152921504606847000"]),
        ("capacity = 2.5", &["a whole number"]),
        ("capacity = true", &["takes numbers or text"]),
        ("fp_target = nan", &["`nan` is not a number"]),
        ("fp_target = 1e-30", &["fp_target 1e-30 is out of reach", "x.toml:3:1"]),
        ("fp_target = 0.01\nbits_budget = 10", &["not both", "x.toml:4:1"]),
        ("hashes = 3", &["hashes applies to nothing", "bloom, blocked, counting"]),
        ("hit_ratio = 1", &["hit_ratio applies to nothing", "the measure speed"]),
        ("trials = 3", &["move it above"]),
        ("eviction = 'breadth'", &["did you mean `breadth-first`?"]),
        ("key_column = 'id'", &["needs a key_file"]),
        ("bits_budget = 2", &["no point of this sweep can exist", "bits_budget 2 is too small"]),
        ("capacity = '1..50k'\nmax_swaps = '1..50k'", &["25G trials, and the limit is 10M"]),
        ("[[chart]]\nx = 'capacity'\ny = 'fp_rat'", &["x.toml:5:5", "did you mean `fp_rate`?"]),
        ("[[chart]]\nwhere = { filtre = 'cuckoo' }", &["did you mean `filter`?"]),
        (
            "[[chart]]\nwhere = { filter = 'cukoo' }",
            &["no row has filter cukoo", "its values are cuckoo"],
        ),
        ("[[chart]]\ny = 'lookup_throughput'", &["it needs the measure speed"]),
        ("[[chart]]\nx = 'hashes'", &["no sweep has a value of hashes"]),
        ("bucket_size = '2,4'", &["such as [2, 4]"]),
        ("occupancy = 90", &["write `90%`"]),
        ("[[chart]]\nkind = 'pie'", &["unknown kind `pie`"]),
        ("[[reference]]\nfp_rate = 0.1", &["needs a `source`"]),
        ("[[sweep]]\ncapacity = 5", &["names no filter", "x.toml:3:1"]),
    ];
    for (lines, parts) in cases {
        desk.write("x.toml", format!("[[sweep]]\nfilter = 'cuckoo'\n{lines}\n"));
        desk.refuses("run x.toml", parts);
    }
    desk.write("x.toml", "");
    desk.refuses("run x.toml", &["has no [[sweep]]"]);
    assert!(!desk.path("runs").exists());
}

#[test]
fn faults_in_flags_are_shown_among_the_flags() {
    let desk = Desk::new();
    desk.refuses(
        "sweep --filter bloom,cukoo",
        &["unknown filter `cukoo`", "--filter bloom,cukoo", "^^^^^", "did you mean `cuckoo`?"],
    );
    desk.refuses(
        "sweep --filter bloom --fp-target 5",
        &["above 0 and below 1, not 5", "write `5%`"],
    );
    desk.refuses("sweep --filter bloom --fp-target -1", &["not -1"]);
    desk.refuses("sweep --filter bloom --capacity 1,000", &["commas separate values"]);
    for command in ["sweep --filter bloom", "compare"] {
        desk.refuses(
            &format!("{command} --capacity 1,500"),
            &["write 1500", "--capacity 1 --capacity 500"],
        );
    }
    desk.refuses("sweep --filter bloom --probes 2,500,750", &["write 2500750"]);
    desk.refuses("sweep --filter bloom --capacity 10,", &["empty value"]);
    desk.refuses("sweep --filter bloom --capacty 10", &["--capacity"]);
    desk.refuses("sweep --filter bloom --trials 0", &["trials must be", "--trials 0"]);
    desk.refuses("sweep --filter bloom --measure fill", &["never fills up"]);
    desk.refuses("sweep --filter bloom --capacity 1k,900G", &["needs 1010 GiB of memory", "^^^^"]);
    desk.refuses(
        "sweep --filter bloom,cuckoo --capacity 1k,1000G",
        &["larger table than the limit", "--capacity"],
    );
    desk.refuses("run quikstart", &["did you mean `quickstart`?"]);
    desk.refuses("report nowhere", &["nowhere is not a run's folder"]);
    desk.refuses("check blom", &["did you mean `bloom`?"]);
    let output = desk.command("list").env("FILTERBENCH_SIMD", "avx9").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(!desk.path("runs").exists());
}

#[test]
fn points_that_cannot_exist_are_skipped_and_listed() {
    let desk = Desk::new();
    let output = desk.output("sweep --filter bloom,cuckoo,semi-sorted --measure fill --bucket-size 2,4 --capacity 500 --out out");
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success());
    assert!(warnings.contains("skipped 1 point of bloom: it never fills up"), "{warnings}");
    assert!(
        warnings.contains("skipped 1 point of semi-sorted: bucket_size must be 4, not 2"),
        "{warnings}"
    );
    assert_eq!(desk.rows("out/trials.csv").len(), 30);
}
