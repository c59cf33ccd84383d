//! Adds up the time of each source line, and follows a line that an edit has moved.

use super::diff;
use super::profile::Sample;
use super::ranking::{cost, ranked};
use mare_mark::model::Cost;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The most characters of a line that are kept.
const MAX_CHARACTERS: usize = 200;

/// The nanoseconds of each line of each file. Lines count from 1, and 0 stands for code that the
/// compiler has given no line.
type LineTimes<'s> = BTreeMap<&'s Path, BTreeMap<usize, f64>>;

/// Where the sources of a revision are.
pub(super) struct Checkout {
    /// The root of the checkout.
    pub tree: PathBuf,
    /// The root of the repository, which holds the working tree.
    pub repository: PathBuf,
}

/// Returns the time of each line of the current build, and of the `baseline` if it is given.
/// Paths within `workspace` are shown relative to it.
pub(super) fn lines(
    current: &[Sample],
    baseline: Option<(&[Sample], &Checkout)>,
    workspace: &Path,
    scratch: &Path,
) -> Result<Vec<Cost>, String> {
    let line_cost = |file: &Path, index: usize, text: &[String]| {
        let name = match index {
            0 => format!("{} (no line)", shown_path(file, workspace)),
            _ => format!("{}:{index}", shown_path(file, workspace)),
        };
        let mut line = cost(&name, 0.0, baseline.map(|_| 0.0));
        line.text = format!("{:.MAX_CHARACTERS$}", text.get(index).map_or("", |it| it));
        line
    };
    let (mut present, mut removed) = (BTreeMap::new(), Vec::new());
    for (file, times) in line_times(current) {
        let text = read_lines(file);
        for (index, ns) in times {
            let mut line = line_cost(file, index, &text);
            line.ns = ns;
            present.insert((file.to_owned(), index), line);
        }
    }
    if let Some((samples, checkout)) = baseline {
        for (old_file, times) in line_times(samples) {
            let file = match old_file.strip_prefix(&checkout.tree) {
                Ok(relative) => checkout.repository.join(relative),
                Err(_) => old_file.to_owned(),
            };
            let (old_text, text) = (read_lines(old_file), read_lines(&file));
            let new_indices = follow_lines(&old_text, &text, scratch)?;
            for (old_index, ns) in times {
                // A file that cannot be read, as those of std often cannot, is taken to be the same.
                if let Some(index) = *new_indices.get(old_index).unwrap_or(&Some(old_index)) {
                    let line = present.entry((file.clone(), index));
                    let line = line.or_insert_with(|| line_cost(&file, index, &text));
                    *line.baseline_ns.get_or_insert(0.0) += ns;
                } else {
                    let mut line = line_cost(&file, old_index, &old_text);
                    line.name += " (removed)";
                    line.baseline_ns = Some(ns);
                    removed.push(line);
                }
            }
        }
    }
    Ok(ranked(present.into_values().chain(removed).collect()))
}

/// Counts each sample for its innermost line in the user's own code, or else for its innermost line.
fn line_times(samples: &[Sample]) -> LineTimes<'_> {
    let mut times = LineTimes::new();
    for sample in samples {
        let located = || sample.payload().filter(|frame| !frame.file.is_empty());
        let users = located().filter(|frame| frame.is_users()).last();
        if let Some(frame) = users.or_else(|| located().last()) {
            let file = times.entry(Path::new(&frame.file)).or_default();
            *file.entry(frame.line).or_default() += sample.ns;
        }
    }
    times
}

/// Returns the lines of a file without their indentation. They follow an empty one, so that the
/// index of each is its number. A file that cannot be read has only that one.
fn read_lines(file: &Path) -> Vec<String> {
    let bytes = fs::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = [""].into_iter().chain(text.lines());
    lines.map(|line| line.trim().to_owned()).collect()
}

/// Shortens the path of a file in the workspace, the standard library or a downloaded crate.
fn shown_path(file: &Path, workspace: &Path) -> String {
    let path = file
        .strip_prefix(workspace)
        .unwrap_or(file)
        .to_string_lossy();
    // Each of these is followed by a folder that is named after a hash.
    let short = ["/rustc/", "/registry/src/"].iter().find_map(|folder| {
        let (_, rest) = path.split_once(folder)?;
        Some(rest.split_once('/')?.1)
    });
    short.unwrap_or(&path).to_owned()
}

/// Returns the new index of each `old` line, or `None` for one that was removed.
///
/// A line that was moved is found by its text. Lines that were replaced by as many others are taken
/// to have been edited in place.
fn follow_lines(
    old: &[String],
    new: &[String],
    scratch: &Path,
) -> Result<Vec<Option<usize>>, String> {
    let [old, new] = [old, new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let hunks = diff::hunks(&old, &new, scratch)?;
    let mut new_indices = vec![None; old.len()];
    for (old_index, new_index) in diff::align(&hunks, old.len()) {
        if let Some(old_index) = old_index {
            new_indices[old_index] = new_index;
        }
    }
    let mut added = BTreeMap::<&str, Vec<usize>>::new();
    for index in hunks.iter().flat_map(|hunk| hunk.new.clone()) {
        added.entry(new[index]).or_default().push(index);
    }
    for hunk in &hunks {
        for (offset, old_index) in hunk.old.clone().enumerate() {
            new_indices[old_index] = match added.get(old[old_index]).map(Vec::as_slice) {
                Some(&[moved]) => Some(moved),
                _ => (hunk.old.len() == hunk.new.len()).then_some(hunk.new.start + offset),
            };
        }
    }
    // Git may match the empty line at index 0 with any other empty line.
    new_indices[0] = Some(0);
    Ok(new_indices)
}

#[cfg(test)]
mod tests {
    use super::super::profile::sample;
    use super::*;

    #[test]
    fn lines_are_followed_through_an_edit_and_std_counts_for_its_caller() {
        diff::with_scratch("lines", |root| {
            let checkout = Checkout {
                tree: root.join("tree"),
                repository: root.to_owned(),
            };
            fs::create_dir(&checkout.tree).unwrap();
            let old_text = "moved\nkept\n2\n3\nedit\n4\ngone\n5\n";
            fs::write(checkout.tree.join("a.rs"), old_text).unwrap();
            let text = "new\nnew 2\n  kept\n2\n3\nedited\n4\n5\nmoved\n";
            fs::write(root.join("a.rs"), text).unwrap();
            let at = |folder: &Path, (line, ns): (usize, f64)| {
                let mut sample = sample("f ~add@/rustc/1/library/num.rs:9", ns);
                sample.frames[0].file = folder.join("a.rs").display().to_string();
                sample.frames[0].line = line;
                sample
            };
            let current = [(1, 50.0), (3, 10.0), (6, 40.0), (9, 12.0)].map(|it| at(root, it));
            let old = [(1, 10.0), (2, 10.0), (5, 10.0), (7, 20.0)].map(|it| at(&checkout.tree, it));
            let found = lines(&current, Some((&old, &checkout)), root, root).unwrap();
            let row = |it: &Cost| format!("{} {} {:+}", it.name, it.text, it.delta_ns().unwrap());
            assert_eq!(
                found.iter().map(row).collect::<Vec<_>>(),
                [
                    "a.rs:1 new +50",
                    "a.rs:6 edited +30",
                    "a.rs:7 (removed) gone -20",
                    "a.rs:9 moved +2",
                    "a.rs:3 kept +0"
                ]
            );
        });
    }
}
