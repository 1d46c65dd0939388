//! Replacing a file loses neither rows nor anything else of it.

#[cfg(unix)]
use std::fs;

use super::dedup;
use crate::Desk;

#[test]
fn rows_dropped_in_place_survive_the_next_run() {
    let desk = Desk::new();
    for name in ["r.csv", "r.csv.gz"] {
        desk.write("o.csv", "id,v\n1,a\n1,b");
        let flags = format!("o.csv --column id -o o.csv --dropped {name}");
        dedup(&desk, &flags, 0);
        assert!(dedup(&desk, &flags, 0).1.contains("keeps the rows that it had"));
        desk.write("o.csv", desk.read("o.csv") + "1,c\n");
        dedup(&desk, &flags, 0);
        assert_eq!(desk.read("o.csv"), "id,v\n1,a\n");
        assert_eq!(dedup(&desk, &format!("{name} --lines"), 0).0, "id,v\n1,b\n1,c\n");
    }
    desk.write("other.csv", "id,w\n1,a\n1,b\n");
    desk.refuses(
        "dedup other.csv --column id -o other.csv --dropped r.csv",
        &["r.csv has rows under another header"],
    );
    // An input that stays has all its rows still.
    dedup(&desk, "other.csv --column id --dropped r.csv", 0);
    assert_eq!(desk.read("r.csv"), "id,w\n1,b\n");
}

#[cfg(unix)]
#[test]
fn input_that_grows_meanwhile_is_not_replaced() {
    let desk = Desk::new();
    desk.write("log", "a\na\n");
    // It waits at the named pipe, after it has looked at the log.
    let script =
        "mkfifo more; \"$0\" dedup log more -o log & (echo b >>log; echo c) >more; wait $!";
    let output = desk.shell(script);
    assert!(String::from_utf8_lossy(&output.stderr).contains("log changed while it was read"));
    assert_eq!((output.status.code(), desk.read("log")), (Some(2), "a\na\nb\n".into()));
    if cfg!(target_os = "linux") {
        let _writer = fs::File::options().append(true).open(desk.path("log")).unwrap();
        desk.refuses("dedup log -o log", &["has log open for writing"]);
    }
}

#[cfg(unix)]
#[test]
fn link_stays_a_link_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::new();
    desk.write("private", "a\na\n");
    fs::set_permissions(desk.path("private"), fs::Permissions::from_mode(0o600)).unwrap();
    for (target, link) in
        [("private", "link"), ("not-yet", "step"), ("step", "dangling"), ("circle", "circle")]
    {
        symlink(target, desk.path(link)).unwrap();
    }
    dedup(&desk, "link --output link --dropped dangling", 0);
    assert!(["link", "step", "dangling"].iter().all(|link| desk.path(link).is_symlink()));
    assert_eq!([desk.read("private"), desk.read("not-yet")], ["a\n", "a\n"]);
    assert_eq!(desk.path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    desk.refuses("dedup link -o circle", &["in a circle"]);
    dedup(&desk, "link --dropped /dev/null", 0);
}

#[cfg(target_os = "linux")]
#[test]
fn owner_group_and_access_list_stay() {
    use std::os::unix::fs::{MetadataExt, chown};
    let desk = Desk::new();
    let path = desk.path("shared");
    desk.write("shared", "a\na\n");
    // Version 2, and then the tag, rights and id of: the owner, user 77, the group, the mask, others.
    let entries = [(1_u16, 6_u16, !0_u32), (2, 4, 77), (4, 0, !0), (16, 4, !0), (32, 0, !0)];
    let entries = entries.map(|(tag, rights, id)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    });
    // Only root can give a file away, and not every file system has lists.
    _ = xattr::set(
        &path,
        "system.posix_acl_access",
        &[&[2, 0, 0, 0], &entries.concat()[..]].concat(),
    );
    _ = chown(&path, Some(1234), Some(5678));
    let rights = || {
        let file = path.metadata().unwrap();
        (file.uid(), file.gid(), file.mode(), xattr::get(&path, "system.posix_acl_access").ok())
    };
    let before = rights();
    dedup(&desk, "shared -o shared", 0);
    assert_eq!((rights(), desk.read("shared")), (before, "a\n".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn kill_leaves_no_unfinished_file() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let desk = Desk::new();
    let mut command = desk.command("dedup --approximate --capacity 9 --dropped dropped");
    let mut run = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    run.stdin.as_ref().unwrap().write_all(b"a\na\n").unwrap();
    BufReader::new(run.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(super::files(&desk).is_empty());
}
