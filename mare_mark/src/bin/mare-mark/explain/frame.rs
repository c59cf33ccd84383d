//! One frame of a stack, and whose code it is.

/// The parts of a path that show that a file belongs to the standard library.
const STD_FOLDERS: [&str; 3] = ["/rustc/", "/rust/deps/", "/lib/rustlib/src/"];
/// The parts of a path that show that Cargo has downloaded a file.
const DOWNLOAD_FOLDERS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];
/// How the paths of the harness's functions start.
const HARNESS_CRATES: [&str; 2] = ["mare_mark::", "mare_mark_criterion::"];

/// What the timed loop is called. Its real name means nothing to a user.
pub(super) const TIMED_LOOP: &str = "the timed loop";

/// A function on a stack.
#[derive(Clone, Default)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) struct Frame {
    pub function: String,
    /// The source file of the code that was running. It is empty if that is unknown.
    pub file: String,
    /// The line in that file, from 1. It is 0 if that is unknown.
    pub line: usize,
    pub is_inlined: bool,
    /// The instruction, if the function is in the executable and is not inlined.
    pub address: Option<u64>,
}

impl Frame {
    /// Whether the function is mare_mark's, or implements one of its traits.
    pub fn is_harness(&self) -> bool {
        let path = self.function.trim_start_matches('<');
        let of_trait = path.split_once(" as ").map_or("", |(_, name)| name);
        (HARNESS_CRATES.iter()).any(|name| path.starts_with(name) || of_trait.starts_with(name))
    }

    pub fn is_std(&self) -> bool {
        STD_FOLDERS.iter().any(|folder| self.file.contains(folder))
    }

    /// Whether it is in a file that the user can edit.
    pub fn is_users(&self) -> bool {
        let is_downloaded = DOWNLOAD_FOLDERS.iter().any(|it| self.file.contains(it));
        !self.file.is_empty() && !self.is_std() && !is_downloaded && !self.is_harness()
    }
}

/// Returns a demangled name without the parts that change from one build to the next.
pub(super) fn without_hash(name: &str) -> &str {
    let name = name.split(".llvm.").next().unwrap_or(name);
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|it| it.is_ascii_hexdigit());
    match name.rsplit_once("::h") {
        Some((path, hash)) if is_hash(hash) => path,
        _ => name,
    }
}
