//! Finds how much memory a process holds.

use std::fs;

/// The bytes of anonymous memory that `process` has resident. Its executable and the files that it
/// maps are not counted, because other processes share them.
pub(crate) fn private_memory_bytes(process: u32) -> Option<u64> {
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let (_, rest) = status.split_once("\nRssAnon:")?;
    let kibibytes: u64 = rest.split_ascii_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

/// How a process's memory is divided between it and the processes that it shares pages with.
#[derive(Clone, Copy, Default)]
pub(crate) struct MemoryUse {
    /// The anonymous memory that it has resident, shared or not.
    pub anonymous_bytes: u64,
    /// The same, with each shared page divided among the processes that share it.
    pub proportional_bytes: u64,
    /// The written pages that it shares, and those that it does not.
    pub shared_bytes: u64,
    pub unshared_bytes: u64,
}

impl MemoryUse {
    /// Walks over the pages of `process`, which takes about a millisecond for 100 MB.
    pub fn of(process: u32) -> Option<Self> {
        let text = fs::read_to_string(format!("/proc/{process}/smaps_rollup")).ok()?;
        let bytes = |field: &str| {
            let (_, rest) = text.split_once(field)?;
            let kibibytes: u64 = rest.split_ascii_whitespace().next()?.parse().ok()?;
            Some(kibibytes << 10)
        };
        Some(Self {
            anonymous_bytes: bytes("\nAnonymous:")?,
            proportional_bytes: bytes("\nPss_Anon:").or_else(|| bytes("\nPss:"))?,
            shared_bytes: bytes("\nShared_Dirty:")?,
            unshared_bytes: bytes("\nPrivate_Dirty:")?,
        })
    }
}

/// How many page faults this process has had that needed no disk.
#[allow(unsafe_code)]
pub(crate) fn page_faults() -> u64 {
    // SAFETY: this is a plain C structure, for which all zeros is a valid value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: `usage` is valid for writing. An invalid argument is the only way for this to fail.
    unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) };
    usage.ru_minflt as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_has_been_written_is_counted() {
        let held = std::hint::black_box(vec![1u8; 64 << 20]);
        let bytes = private_memory_bytes(std::process::id()).unwrap();
        assert!((held.len() as u64..1 << 35).contains(&bytes), "{bytes}");
        assert_eq!(private_memory_bytes(u32::MAX), None);
    }
}
