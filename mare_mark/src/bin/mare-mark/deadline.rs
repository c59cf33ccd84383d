//! Running a command for a limited time, and leaving none of its children behind.

use std::process::{Command, ExitStatus, Stdio};
use std::task::Poll;
use std::time::Duration;
use std::{future, io, pin::pin};

pub(super) enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// This process was asked to stop.
    Interrupted,
}

pub(super) fn run(mut command: Command, limit: Duration) -> io::Result<Ending> {
    command.stdin(Stdio::null());
    // In a group of its own it can be ended with all its children, but the terminal's signals no longer reach it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(async {
            #[cfg(unix)]
            let mut signals = {
                use tokio::signal::unix::{SignalKind, signal};
                [
                    signal(SignalKind::interrupt())?,
                    signal(SignalKind::terminate())?,
                    signal(SignalKind::hangup())?,
                ]
            };
            #[cfg(windows)]
            let mut signals = [tokio::signal::windows::ctrl_c()?];

            let mut child = tokio::process::Command::from(command)
                .kill_on_drop(true)
                .spawn()?;
            #[cfg(unix)]
            let group = child
                .id()
                .and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?));
            let mut exit = pin!(tokio::time::timeout(limit, child.wait()));
            let ending = future::poll_fn(|context| {
                if signals
                    .iter_mut()
                    .any(|signal| signal.poll_recv(context).is_ready())
                {
                    return Poll::Ready(Ok(Ending::Interrupted));
                }
                exit.as_mut().poll(context).map(|exit| {
                    exit.map_or(Ok(Ending::TimedOut), |status| status.map(Ending::Exited))
                })
            });
            let ending = ending.await;
            #[cfg(unix)]
            if let Some(group) = group {
                // It fails where nothing of the group is left, which is the aim.
                let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
            }
            ending
        })
}
