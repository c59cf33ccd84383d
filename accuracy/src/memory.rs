//! Samples the memory that a process and all its descendants hold together. It reads `/proc`, and
//! finds nothing on a system without it.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant};

/// The highest total among the samples so far.
///
/// The total is the sum of proportional set sizes, which counts a shared page once. Reading those
/// walks a process's page tables and disturbs it. So they are read only once a second, and when the
/// sum of resident sizes, which is cheap to read, reaches a new height.
pub struct PeakMemory {
    root: u32,
    /// The parent of each process that was alive at the last sample.
    parents: BTreeMap<u32, u32>,
    /// The highest sum of resident pages at which the total was read.
    resident_pages: u64,
    last_read: Instant,
    peak_kib: u64,
}

impl PeakMemory {
    pub fn of_process(root: u32) -> Self {
        Self {
            root,
            parents: BTreeMap::new(),
            resident_pages: 0,
            last_read: Instant::now(),
            peak_kib: 0,
        }
    }

    pub fn sample(&mut self) {
        let family = self.family();
        let pages: u64 = family.iter().filter_map(|&pid| resident_pages(pid)).sum();
        let has_grown = pages > self.resident_pages + self.resident_pages / 20;
        if has_grown || self.last_read.elapsed() > Duration::from_secs(1) {
            let total = family
                .iter()
                .filter_map(|&pid| number_after(pid, "smaps_rollup", "Pss:"));
            self.peak_kib = self.peak_kib.max(total.sum());
            self.resident_pages = self.resident_pages.max(pages);
            self.last_read = Instant::now();
        }
    }

    /// The peak in megabytes, if any sample succeeded.
    pub fn megabytes(&self) -> Option<f64> {
        (self.peak_kib > 0).then(|| self.peak_kib as f64 * 1024.0 / 1e6)
    }

    /// The root and its living descendants.
    fn family(&mut self) -> Vec<u32> {
        let alive = fs::read_dir("/proc").into_iter().flatten();
        let alive = alive.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let with_parent = |pid| {
            let known = self.parents.get(&pid).copied();
            Some((
                pid,
                known.or_else(|| number_after(pid, "status", "PPid:")?.try_into().ok())?,
            ))
        };
        self.parents = alive.filter_map(with_parent).collect();
        let (mut family, mut pending) = (Vec::new(), vec![self.root]);
        while let Some(pid) = pending.pop() {
            family.push(pid);
            let children = self.parents.iter().filter(|(_, parent)| **parent == pid);
            pending.extend(children.map(|(child, _)| child));
        }
        family
    }
}

fn resident_pages(pid: u32) -> Option<u64> {
    let sizes = fs::read_to_string(format!("/proc/{pid}/statm")).ok()?;
    sizes.split(' ').nth(1)?.parse().ok()
}

/// The number that follows `label` at the start of a line, in a file about the process.
fn number_after(pid: u32, file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}
