//! Finds how much memory a process holds.

use crate::model::Memory;
use std::fs;

/// The bytes of anonymous memory that `process` has resident. Its executable and the files that it
/// maps are not counted, because other processes share them.
pub(crate) fn private_memory_bytes(process: u32) -> Option<u64> {
    bytes_of_field(&status(process)?, "\nRssAnon:")
}

/// Makes the peak memory of `process` start again from what it holds now. Returns whether that
/// worked. It changes one counter in the kernel, and none of the process's pages.
pub(crate) fn reset_peak_memory(process: u32) -> bool {
    fs::write(format!("/proc/{process}/clear_refs"), "5").is_ok()
}

/// The most memory that `process` has had resident since [`reset_peak_memory`].
pub(crate) fn peak_memory(process: u32) -> Option<Memory> {
    let status = status(process)?;
    Some(Memory {
        peak_rss_bytes: bytes_of_field(&status, "\nVmHWM:")?,
        file_bytes: bytes_of_field(&status, "\nRssFile:")?,
    })
}

fn status(process: u32) -> Option<String> {
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    Some(String::from_utf8_lossy(&status).into_owned())
}

/// Reads the amount that follows `field` in the text of a file of `/proc`.
fn bytes_of_field(text: &str, field: &str) -> Option<u64> {
    let (_, rest) = text.split_once(field)?;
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
        let bytes = |field| bytes_of_field(&text, field);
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
