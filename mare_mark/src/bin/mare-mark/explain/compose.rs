//! Makes an explanation from the stacks of two builds. A part that cannot be made gets a note.

use super::assembly::{self, ProfiledBuild};
use super::debug_info::{self, FramesByAddress};
use super::flame_graph::frames;
use super::functions::functions;
use super::lines::{Checkout, lines};
use super::measure::Stacks;
use super::profile::{self, Baseline, Sample};
use super::symbols::Symbols;
use mare_mark::model::Explanation;
use std::path::{Path, PathBuf};

/// What a run recorded of one build.
pub(super) struct SampledBuild<'b> {
    pub label: &'b str,
    pub executable: PathBuf,
    pub stacks: &'b Stacks,
    /// The time of one call.
    pub call_ns: f64,
}

/// The folders that an explanation needs.
pub(super) struct Folders<'f> {
    pub workspace: &'f Path,
    /// The sources of the baseline, if it was built from a revision and so has debug information.
    pub checkout: Option<Checkout>,
    /// A folder for temporary files.
    pub scratch: &'f Path,
}

/// A build whose addresses have been looked up.
struct Resolved<'b> {
    build: &'b SampledBuild<'b>,
    /// It is `None` if `objdump` does not work.
    symbols: Option<Symbols>,
    samples: Vec<Sample>,
}

impl<'b> Resolved<'b> {
    fn new(build: &'b SampledBuild<'b>, has_debug_info: bool, notes: &mut Vec<String>) -> Self {
        let symbols = or_note(
            Symbols::read(&build.executable),
            "there is no assembly",
            notes,
        );
        let mut found = FramesByAddress::new();
        if has_debug_info || symbols.is_none() {
            let read = debug_info::read(&build.executable, &profile::addresses(build.stacks));
            let missing = "there are no inlined frames and no source lines";
            found = or_note(read, missing, notes).unwrap_or_default();
        }
        if !has_debug_info {
            found.values_mut().for_each(|frames| frames.truncate(1));
        }
        let empty = Symbols::default();
        let table = symbols.as_ref().unwrap_or(&empty);
        let samples = profile::resolve(build.stacks, build.call_ns, table, &found);
        Self {
            build,
            symbols,
            samples,
        }
    }

    fn profiled(&self) -> Option<ProfiledBuild<'_>> {
        Some(ProfiledBuild {
            executable: &self.build.executable,
            symbols: self.symbols.as_ref()?,
            samples: &self.samples,
        })
    }
}

/// Returns the value of `result`. For an error, it adds a note that ends in `consequence`, unless
/// there is one for the same reason already.
pub(super) fn or_note<T>(
    result: Result<T, String>,
    consequence: &str,
    notes: &mut Vec<String>,
) -> Option<T> {
    let reason = match result {
        Ok(value) => return Some(value),
        Err(reason) => reason,
    };
    if !notes.iter().any(|note| note.starts_with(&reason)) {
        notes.push(format!("{reason}, so {consequence}"));
    }
    None
}

/// Fills in the flame graph, the functions, the lines and the assembly of `explanation`.
pub(super) fn add_profiles(
    explanation: &mut Explanation,
    current: &SampledBuild<'_>,
    baseline: Option<&SampledBuild<'_>>,
    folders: &Folders<'_>,
) {
    let notes = &mut explanation.notes;
    let current = Resolved::new(current, true, notes);
    if !profile::has_names(&current.samples) {
        notes.push("no function's name is known, so there is no profile".to_owned());
        return;
    }
    let mut old = baseline.map(|build| Resolved::new(build, folders.checkout.is_some(), notes));
    if old
        .take_if(|old| !profile::has_names(&old.samples))
        .is_some()
    {
        notes.push(
            "the baseline is stripped of its symbols, so only the current build is profiled"
                .to_owned(),
        );
    }
    let baseline = match (&old, &folders.checkout) {
        (None, _) => Baseline::None,
        (Some(old), Some(_)) => Baseline::Full(&old.samples),
        (Some(old), None) => {
            notes.push(
                "the baseline was not built for profiling, so only whole functions are compared, \
                 and inlined frames and source lines are those of the current build; give a \
                 revision to compare those too"
                    .to_owned(),
            );
            Baseline::Symbols(&old.samples)
        }
    };
    explanation.baseline = old.as_ref().map(|old| old.build.label.to_owned());
    explanation.frames = frames(&explanation.name, &current.samples, baseline);
    explanation.functions = functions(&current.samples, baseline);

    let old_lines = baseline.samples().zip(folders.checkout.as_ref());
    let found = lines(
        &current.samples,
        old_lines,
        folders.workspace,
        folders.scratch,
    );
    explanation.lines = or_note(found, "there are no source lines", notes).unwrap_or_default();

    let Some(build) = current.profiled() else {
        return;
    };
    let mut listing = Ok(None);
    if let Some(old) = old.as_ref().and_then(Resolved::profiled) {
        listing = assembly::hottest_changed(&build, &old, folders.scratch);
        if matches!(listing, Ok(None)) {
            notes.push(
                "the functions that take the most time have the same instructions in both builds"
                    .to_owned(),
            );
        }
    }
    if old.is_none() {
        listing = assembly::hottest(&build);
    }
    if let Some(Some(listing)) = or_note(listing, "there is no assembly", notes) {
        (explanation.assembly_of, explanation.assembly) = listing;
    }
}
