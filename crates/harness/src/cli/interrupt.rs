//! Last words on Ctrl-C, SIGTERM or a hang-up.

/// On such a signal, calls `farewell` on a thread of its own. That must end by calling its argument,
/// which lets the signal end the process, so that a shell's loop around the command stops too.
#[cfg(unix)]
pub fn on_signal(farewell: impl FnOnce(&dyn Fn()) + Send + 'static) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    // A handler would undo `nohup`, which only Linux lets us see.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let hang_up = ignored.filter(|mask| mask >> (SIGHUP - 1) & 1 == 0).map(|_| SIGHUP);
    // Without the handler, a signal still ends the process.
    let Ok(mut signals) =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))
    else {
        return;
    };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            farewell(&|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    });
}

#[cfg(not(unix))]
pub fn on_signal(_: impl FnOnce(&dyn Fn()) + Send + 'static) {}
