//! Holding a thread to one core for a while. Only Linux can; elsewhere there is never a core to hold it to.

#[cfg(any(target_os = "linux", target_os = "android"))]
mod system {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// Gives the thread back the cores that it had when it is dropped.
    pub(crate) struct Tether(CpuSet);

    impl Tether {
        /// The core that this thread is on.
        pub fn here() -> Option<u32> {
            sched_getcpu().try_into().ok()
        }

        /// Holds this thread to `core`, unless it may not run there.
        pub fn to(core: u32) -> Option<Self> {
            let core = core as usize;
            let allowed = sched_getaffinity(None)
                .ok()
                .filter(|allowed| core < CpuSet::MAX_CPU && allowed.is_set(core))?;
            let mut only = CpuSet::new();
            only.set(core);
            sched_setaffinity(None, &only).ok().map(|()| Self(allowed))
        }
    }

    impl Drop for Tether {
        fn drop(&mut self) {
            // It fails only if all those cores have since been taken away, and then the system has moved the thread.
            let _ = sched_setaffinity(None, &self.0);
        }
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
mod system {
    pub(crate) enum Tether {}

    impl Tether {
        pub fn here() -> Option<u32> {
            None
        }

        pub fn to(_core: u32) -> Option<Self> {
            None
        }
    }
}

pub(crate) use system::Tether;
