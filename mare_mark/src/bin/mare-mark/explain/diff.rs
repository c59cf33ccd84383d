//! Compares two lists of lines, with `git diff --no-index`.

use super::tool;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

/// Some consecutive old lines, and the new lines that replace them. Either range may be empty.
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Returns the places where the lists differ, in order. The files for git are written to `scratch`.
pub(super) fn hunks(old: &[&str], new: &[&str], scratch: &Path) -> Result<Vec<Hunk>, String> {
    if old == new {
        return Ok(Vec::new());
    }
    let mut git = Command::new("git");
    // These options override whatever the user has configured.
    git.args([
        "diff",
        "--no-index",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        "--text",
    ])
    .args([
        "--unified=0",
        "--inter-hunk-context=0",
        "--diff-algorithm=histogram",
        "--",
    ])
    .env_remove("GIT_DIFF_OPTS");
    for (name, lines) in [("old.txt", old), ("new.txt", new)] {
        let path = scratch.join(name);
        let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        fs::write(&path, text).map_err(|it| format!("cannot write {} ({it})", path.display()))?;
        git.arg(path);
    }
    // It exits with 1 if the files differ.
    let output = tool::output(&mut git, "", 1)?;
    Ok(output.lines().filter_map(parse_header).collect())
}

/// Parses a line such as `@@ -3,0 +4,2 @@`.
fn parse_header(line: &str) -> Option<Hunk> {
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        let (start, count): (usize, usize) = (start.parse().ok()?, count.parse().ok()?);
        // Git counts from 1, and for an empty range it gives the line before.
        let start = start.checked_sub(usize::from(count > 0))?;
        Some(start..start + count)
    };
    let (old, rest) = line.strip_prefix("@@ -")?.split_once(" +")?;
    Some(Hunk {
        old: range(old)?,
        new: range(rest.split(' ').next()?)?,
    })
}

/// Returns each line of both lists once, in the order of a diff, as its old and its new index.
pub(super) fn align(hunks: &[Hunk], old_length: usize) -> Vec<(Option<usize>, Option<usize>)> {
    let both = |(old, new)| (Some(old), Some(new));
    let (mut rows, mut old, mut new) = (Vec::new(), 0, 0);
    for hunk in hunks {
        rows.extend((old..hunk.old.start).zip(new..).map(both));
        rows.extend(hunk.old.clone().map(|index| (Some(index), None)));
        rows.extend(hunk.new.clone().map(|index| (None, Some(index))));
        (old, new) = (hunk.old.end, hunk.new.end);
    }
    rows.extend((old..old_length).zip(new..).map(both));
    rows
}

/// Runs `test` with a folder of its own.
#[cfg(test)]
pub(super) fn with_scratch(name: &str, test: impl FnOnce(&Path)) {
    let folder = std::env::temp_dir().join(format!("mare-mark-{name}-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    test(&folder);
    fs::remove_dir_all(folder).unwrap();
}
