//! Ending what left a worker's process group, as a daemon does. Only Linux hands such orphans to their ancestor.

#[cfg(any(target_os = "linux", target_os = "android"))]
mod system {
    use rustix::process::{
        Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid,
    };
    use std::fs;

    /// While it lives, this process is the parent of every descendant that has lost its own.
    pub(crate) struct Strays {
        /// The children that were there before any worker.
        spared: Vec<Pid>,
    }

    /// Those of the main thread, which is the one that gets orphans.
    fn children() -> Option<Vec<Pid>> {
        let list =
            fs::read_to_string(format!("/proc/self/task/{}/children", std::process::id())).ok()?;
        Some(
            list.split_whitespace()
                .filter_map(|id| Pid::from_raw(id.parse().ok()?))
                .collect(),
        )
    }

    impl Strays {
        /// `None` where the system cannot list children or hand them over.
        pub fn adopt() -> Option<Self> {
            let spared = children()?;
            set_child_subreaper(Some(getpid()))
                .ok()
                .map(|()| Self { spared })
        }

        /// Kills them all. No worker may be alive, since nothing tells whose an orphan was.
        pub fn end(&self) {
            // A child's id stays its own until it is waited for, and its death hands over the next generation.
            let ends = |&child: &Pid| {
                !self.spared.contains(&child)
                    && kill_process(child, Signal::KILL).is_ok()
                    && rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()))
                        .is_ok()
            };
            while children().into_iter().flatten().filter(ends).count() > 0 {}
        }
    }

    impl Drop for Strays {
        fn drop(&mut self) {
            // What could be set can be cleared.
            let _ = set_child_subreaper(None);
        }
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
mod system {
    pub(crate) enum Strays {}

    impl Strays {
        pub fn adopt() -> Option<Self> {
            None
        }

        pub fn end(&self) {}
    }
}

pub(crate) use system::Strays;
