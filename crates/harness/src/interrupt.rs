//! Lets a command tidy up on Ctrl-C, SIGTERM or a hang-up.

/// On one of those signals, calls `tidy_up` on a thread of its own. `tidy_up` must finish by calling its
/// argument, which lets the signal end the process, so that a shell's loop around the command stops too.
#[cfg(unix)]
pub fn on_signal(tidy_up: impl FnOnce(&dyn Fn()) + Send + 'static) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    // A handler would undo `nohup`, or a shell's ignoring Ctrl-C for a job in the background. Only Linux
    // shows which signals are ignored, so elsewhere a hang-up is left as it is.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let ignored = ignored.unwrap_or(1 << (SIGHUP - 1));
    let wanted =
        [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    // Without the handler, a signal still ends the process.
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            tidy_up(&|| match std::process::id() {
                // The signal cannot end PID 1, as in a container, so exit with the status a shell would show.
                1 => signal_hook::low_level::exit(128 + signal),
                _ => _ = signal_hook::low_level::emulate_default_handler(signal),
            });
        }
    });
}

#[cfg(not(unix))]
pub fn on_signal(_: impl FnOnce(&dyn Fn()) + Send + 'static) {}
