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
