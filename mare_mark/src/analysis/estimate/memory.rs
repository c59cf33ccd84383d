//! Decides whether the peak memory of a benchmark differs clearly between two builds.

use crate::model::Memory;

/// A clear change is at least this large. The kernel counts resident pages in batches for each core,
/// and a heap or a stack can gain a huge page of 2 MiB by lying at another address.
const MIN_CHANGE_BYTES: u64 = 4 << 20;
/// It is also at least the smaller peak divided by this. An allocator wastes a share of a large heap,
/// and that share depends on the order of the allocations.
const MIN_CHANGE_DIVISOR: u64 = 10;
/// It is also at least this many times the spread of either build's readings. That guards against
/// code whose peak varies from call to call, as it can with threads.
const MIN_SPREAD_FACTOR: u64 = 2;
/// How many readings of each build it takes to show a change.
pub(crate) const MEMORY_READINGS_FOR_CHANGE: usize = 3;

/// Returns the reading that a benchmark shows, which is the lowest.
pub(crate) fn shown_memory(readings: &[Memory]) -> Option<Memory> {
    readings.iter().copied().min_by_key(|it| it.peak_rss_bytes)
}

/// Returns how many more bytes the current build's peak has than the baseline's, if the change is
/// clear.
pub(crate) fn clear_memory_change(current: &[Memory], baseline: &[Memory]) -> Option<i64> {
    let is_confirmed = current.len().min(baseline.len()) >= MEMORY_READINGS_FOR_CHANGE;
    if !is_confirmed || !is_memory_apart(current, baseline) {
        return None;
    }
    let peak = |readings| i64::try_from(shown_memory(readings)?.peak_rss_bytes).ok();
    Some(peak(current)? - peak(baseline)?)
}

/// Whether all readings of one build exceed all those of the other by every margin.
///
/// That must also hold without the pages of files. How many of those are resident depends on the
/// size of the executable, on the page cache, and on whether the worker was forked.
pub(crate) fn is_memory_apart(a: &[Memory], b: &[Memory]) -> bool {
    let whole = |it: &Memory| it.peak_rss_bytes;
    let without_files = |it: &Memory| it.peak_rss_bytes.saturating_sub(it.file_bytes);
    let is_larger = |a, b| exceeds(a, b, whole) && exceeds(a, b, without_files);
    !a.is_empty() && !b.is_empty() && (is_larger(a, b) || is_larger(b, a))
}

#[inline(never)]
fn exceeds(larger: &[Memory], smaller: &[Memory], bytes: fn(&Memory) -> u64) -> bool {
    let range = |readings: &[Memory]| {
        let (mut min, mut max) = (u64::MAX, 0);
        for reading in readings {
            (min, max) = (min.min(bytes(reading)), max.max(bytes(reading)));
        }
        (min, max)
    };
    let ((larger_min, larger_max), (smaller_min, smaller_max)) = (range(larger), range(smaller));
    let spread = (larger_max - larger_min).max(smaller_max - smaller_min);
    let margin = MIN_CHANGE_BYTES
        .max(smaller_max / MIN_CHANGE_DIVISOR)
        .max(spread.saturating_mul(MIN_SPREAD_FACTOR));
    larger_min.saturating_sub(smaller_max) >= margin
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the clear change in MiB. The readings are in MiB, and so are each build's files.
    fn change(current: &[u64], baseline: &[u64], files: [u64; 2]) -> Option<i64> {
        let readings = |peaks: &[u64], files: u64| -> Vec<Memory> {
            let reading = |peak: &u64| Memory {
                peak_rss_bytes: peak << 20,
                file_bytes: files << 20,
            };
            peaks.iter().map(reading).collect()
        };
        clear_memory_change(&readings(current, files[0]), &readings(baseline, files[1]))
            .map(|bytes| bytes >> 20)
    }

    #[test]
    fn a_change_must_pass_the_absolute_and_the_relative_margin() {
        assert_eq!(change(&[7; 3], &[3; 3], [2; 2]), Some(4));
        assert_eq!(change(&[6; 3], &[3; 3], [2; 2]), None);
        assert_eq!(change(&[500; 3], &[550; 3], [2; 2]), Some(-50));
        assert_eq!(change(&[500; 3], &[545; 3], [2; 2]), None);
    }

    #[test]
    fn a_change_must_be_repeated_and_exceed_the_spread() {
        assert_eq!(change(&[70], &[3], [2; 2]), None);
        assert_eq!(change(&[70; 3], &[], [2; 2]), None);
        assert_eq!(change(&[70, 40, 55], &[3; 3], [2; 2]), None);
        assert_eq!(change(&[70, 68, 75], &[3, 4, 3], [2; 2]), Some(65));
    }

    #[test]
    fn pages_of_files_make_no_change() {
        assert_eq!(change(&[40; 3], &[3; 3], [39, 2]), None);
    }
}
