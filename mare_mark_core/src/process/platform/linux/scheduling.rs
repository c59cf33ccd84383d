//! Reads what the system's scheduler has counted for the current thread and its process, and sets the
//! length of the thread's time slices.

use crate::process::platform::unix::sys;
use crate::runner::payload::Activity;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

thread_local! {
    /// The file is kept open, because it is read before every batch.
    static STATISTICS: Option<File> = File::open("/proc/thread-self/schedstat").ok();
}

/// The total time for which this thread has been ready to run, and has waited for a core.
///
/// The time on the clock minus the thread's processor time would also include what a hypervisor
/// takes. But on some kernels it includes the network stack's work for the payload too.
pub(crate) fn core_wait() -> Option<Duration> {
    let mut bytes = [0; 64];
    let length = STATISTICS.with(|file| file.as_ref()?.read_at(&mut bytes, 0).ok())?;
    // The fields are the time on a core, the time spent waiting, and the number of turns on a core.
    let mut fields = str::from_utf8(&bytes[..length])
        .ok()?
        .split_ascii_whitespace();
    let (wait_ns, turns) = (fields.nth(1)?.parse().ok()?, fields.next()?);
    // A kernel that keeps no such statistics shows zeros.
    (turns != "0").then_some(Duration::from_nanos(wait_ns))
}

/// Asks that this thread give up its core sooner when another thread is ready to run there. Linux
/// honours that since 6.12. With the usual slices of a few milliseconds, only some precision is lost.
pub(crate) fn shorten_time_slices() {
    let _ = sys::set_time_slice(Duration::from_micros(200));
}

pub(crate) fn activity() -> Option<Activity> {
    let thread_cpu_time = sys::thread_cpu_time().ok()?;
    let usage = sys::process_usage().ok()?;
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    Some(Activity {
        thread_cpu_time,
        process_cpu_time: duration(usage.ru_utime) + duration(usage.ru_stime),
        blocking_count: usage.ru_nvcsw as u64,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::platform::{PinGuard, current_core};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::thread;
    use std::time::Instant;

    #[test]
    fn a_sleep_counts_as_blocking_and_not_as_processor_time() {
        let before = activity().unwrap();
        thread::sleep(Duration::from_millis(500));
        let after = activity().unwrap();
        assert!(after.blocking_count > before.blocking_count);
        assert!(after.thread_cpu_time - before.thread_cpu_time < Duration::from_millis(100));
        assert!(after.process_cpu_time >= before.thread_cpu_time / 2);
    }

    #[test]
    fn sharing_a_core_counts_as_waiting_for_it() {
        let _pin = PinGuard::pin_to(current_core().unwrap());
        let (began, is_done) = (Instant::now(), AtomicBool::new(false));
        let enough = core_wait().unwrap() + Duration::from_millis(20);
        thread::scope(|scope| {
            // The new thread inherits the pinning.
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
            while core_wait().is_some_and(|wait| wait < enough) && began.elapsed().as_secs() < 60 {}
            is_done.store(true, Relaxed);
        });
        assert!(core_wait().unwrap() >= enough);
    }
}
