//! Last words on Ctrl-C or SIGTERM.

/// On either signal, calls `farewell` on a thread of its own. That must end by calling its argument,
/// which lets the signal end the process, so that a shell's loop around the command stops too.
#[cfg(unix)]
pub fn on_signal(farewell: impl FnOnce(&dyn Fn()) + Send + 'static) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    // Without the handler, a signal still ends the process.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            farewell(&|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    });
}

#[cfg(not(unix))]
pub fn on_signal(_: impl FnOnce(&dyn Fn()) + Send + 'static) {}
