//! Signals, and what reaches the terminal.

use crate::Desk;

#[test]
fn control_characters_of_a_users_text_are_not_printed() {
    let desk = Desk::new();
    desk.write("in.csv", "a\u{1b}[2J,b\u{9b}\n1,2\n3,4\n5,6\n");
    let title = "[[sweep]]\nfilter = 'bloom'\nkey_file = 'in.csv'\nkey_column = \"a\\u001b[2J\"\n";
    desk.write(
        "x.toml",
        format!(
            "notes = \"\\u0007\\r\"\n{title}[[reference]]\nsource = \"\\u009b\"\nfp_rate = 0.5"
        ),
    );
    for line in [
        "run x.toml",
        "report runs/x --format csv",
        "report runs/x --format json",
        "dedup gone\u{1b}[2J",
        "check \u{9b}\r",
    ] {
        let output = desk.output(line);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            text.contains(['?', '¿'])
                && !text.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{line}: {text}"
        );
    }
    // The files keep the text as it is.
    assert!(desk.read("runs/x/summary.csv").contains("a\u{1b}[2J"));
}

/// Runs `dedup` behind this command, waits until it has answered, and calls `then` with the child's id.
#[cfg(target_os = "linux")]
fn status_of_dedup(
    desk: &Desk,
    before: &[&str],
    then: impl FnOnce(u32),
) -> std::process::ExitStatus {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};
    let mut command = Command::new(before[0]);
    command.args(&before[1..]).args([
        env!("CARGO_BIN_EXE_filterbench"),
        "dedup",
        "--approximate",
        "--capacity",
        "9",
    ]);
    let mut run = command
        .current_dir(desk.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    run.stdin.as_ref().unwrap().write_all(b"a\n").unwrap();
    BufReader::new(run.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    then(run.id());
    // Its input closes only once a signal has had time to end it.
    std::thread::sleep(std::time::Duration::from_millis(300));
    run.wait().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn signal_that_is_inherited_as_ignored_stays_ignored() {
    let desk = Desk::new();
    let ignoring = ["sh", "-c", "trap '' INT; exec \"$0\" \"$@\""];
    assert!(
        status_of_dedup(&desk, &ignoring, |id| _ = desk.shell(&format!("kill -INT {id}")))
            .success()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn first_process_of_a_container_ends_cleanly_on_a_signal() {
    let desk = Desk::new();
    let container = ["unshare", "--user", "--map-root-user", "--pid", "--fork"];
    if !desk.shell(&format!("{} true", container.join(" "))).status.success() {
        return eprintln!("skipped: this machine allows no namespaces");
    }
    let terminate =
        |id| _ = desk.shell(&format!("kill -TERM $(cat /proc/{id}/task/{id}/children)"));
    assert_eq!(status_of_dedup(&desk, &container, terminate).code(), Some(143));
}
