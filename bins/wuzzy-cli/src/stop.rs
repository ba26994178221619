use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// The exit code of a command that a signal cut short, as shells give it.
pub const INTERRUPTED: u8 = 130;

/// A token that SIGINT or SIGTERM cancels, so that work can be put down tidily. A second signal exits at once.
pub fn on_signal() -> CancellationToken {
    let stop = CancellationToken::new();
    // Without a handler a signal just ends the process, which loses nothing either.
    if let (Ok(mut interrupt), Ok(mut terminate)) =
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    {
        let stop = stop.clone();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                }
                if stop.is_cancelled() {
                    std::process::exit(INTERRUPTED.into());
                }
                stop.cancel();
            }
        });
    }
    stop
}
