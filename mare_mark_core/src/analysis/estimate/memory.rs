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
/// clear. The pages of files do not count.
pub(crate) fn clear_memory_change(current: &[Memory], baseline: &[Memory]) -> Option<i64> {
    let is_confirmed = current.len().min(baseline.len()) >= MEMORY_READINGS_FOR_CHANGE;
    if !is_confirmed || !is_memory_apart(current, baseline) {
        return None;
    }
    let lowest = |readings| i64::try_from(range_without_files(readings).0).ok();
    Some(lowest(current)? - lowest(baseline)?)
}

/// Whether all readings of one build exceed all those of the other by every margin.
pub(crate) fn is_memory_apart(a: &[Memory], b: &[Memory]) -> bool {
    if a.is_empty() || b.is_empty() {
        return false;
    }
    let (a, b) = (range_without_files(a), range_without_files(b));
    let ((smaller_min, smaller_max), (larger_min, larger_max)) = (a.min(b), a.max(b));
    let spread = (larger_max - larger_min).max(smaller_max - smaller_min);
    let margin = MIN_CHANGE_BYTES
        .max(smaller_max / MIN_CHANGE_DIVISOR)
        .max(spread.saturating_mul(MIN_SPREAD_FACTOR));
    larger_min.saturating_sub(smaller_max) >= margin
}

/// Returns the lowest and the highest peak, without the pages of files. How many of those are resident
/// depends on the page cache and on whether the worker was forked. Two builds of one benchmark have
/// differed by 7 MiB in them.
#[inline(never)]
fn range_without_files(readings: &[Memory]) -> (u64, u64) {
    let (mut min, mut max) = (u64::MAX, 0);
    for reading in readings {
        let bytes = reading.peak_rss_bytes.saturating_sub(reading.file_bytes);
        (min, max) = (min.min(bytes), max.max(bytes));
    }
    (min, max)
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
    fn pages_of_files_neither_make_nor_hide_a_change() {
        assert_eq!(change(&[14; 3], &[14; 3], [6, 13]), Some(7));
        assert_eq!(change(&[40; 3], &[3; 3], [39, 2]), None);
    }
}
