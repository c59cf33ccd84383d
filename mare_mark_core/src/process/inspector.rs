//! Opens the executables of a run's builds, and answers the schedule's questions about their code.

use crate::code::{BuildCode, Comparer, Unreadable, attribute};
use crate::model::{Code, CodeComparison, FunctionSamples};
use crate::runner::connection::Inspector;
use crate::runner::payload::Stacks;
use crate::runner::wire::Trace;
use memmap2::Mmap;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The folders of the libraries that belong to the system, which no edit to a project changes.
const SYSTEM_FOLDERS: [&str; 4] = ["/lib", "/usr/", "/nix/store/", "/gnu/store/"];

self_cell::self_cell! {
    struct OpenBuild {
        owner: Mmap,
        #[covariant]
        dependent: BuildCode,
    }
}

/// One build of the run.
struct Build {
    path: PathBuf,
    can_be_inspected: bool,
    /// Its code, or why that cannot be read. It is read when it is first needed.
    code: Option<Result<OpenBuild, String>>,
    /// What is known of how the current build differs from this one.
    comparer: Comparer,
}

/// The executables of a run's builds, of which the first is the current one.
#[derive(Default)]
pub(super) struct ExecutableInspector {
    builds: Vec<Build>,
}

impl ExecutableInspector {
    /// Adds the next build. `can_be_inspected` is what its workers say about themselves.
    pub fn add_build(&mut self, path: &Path, can_be_inspected: bool) {
        self.builds.push(Build {
            path: path.to_owned(),
            can_be_inspected,
            code: None,
            comparer: Comparer::default(),
        });
    }

    /// Returns the code of the current build and of `baseline`, which have been opened.
    fn code(&self, baseline: usize) -> [&BuildCode<'_>; 2] {
        [0, baseline].map(|build| match &self.builds[build].code {
            Some(Ok(open)) => open.borrow_dependent(),
            _ => unreachable!("the schedule asks only about builds that it has opened"),
        })
    }
}

#[allow(unsafe_code)]
fn read_code(path: &Path) -> Result<OpenBuild, String> {
    // SAFETY: a running executable cannot be written to, and Cargo and the store replace an executable
    // with a new file.
    let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
    let map = map.map_err(|error| format!("cannot be read: {error}"))?;
    OpenBuild::try_new(map, |bytes| BuildCode::read(bytes))
        .map_err(|why: Unreadable| why.to_string())
}

impl Inspector for ExecutableInspector {
    fn open(&mut self, build: usize) -> Result<(), String> {
        let whose = if build == 0 { "this" } else { "the baseline's" };
        let build = &mut self.builds[build];
        if !build.can_be_inspected {
            return Err("the baseline was built with an earlier version of mare_mark".to_owned());
        }
        match build.code.get_or_insert_with(|| read_code(&build.path)) {
            Ok(_) => Ok(()),
            Err(why) => Err(format!("{whose} executable {why}")),
        }
    }

    fn compare(
        &mut self,
        baseline: usize,
        trace: &Trace,
        inputs_vary: bool,
    ) -> Result<CodeComparison, String> {
        let mut comparer = std::mem::take(&mut self.builds[baseline].comparer);
        let difference = comparer.compare(self.code(baseline), &trace.functions, inputs_vary);
        self.builds[baseline].comparer = comparer;
        let is_system = |path: &&String| SYSTEM_FOLDERS.iter().any(|it| path.starts_with(it));
        let code = if !difference.changed_functions.is_empty() {
            Code::Changed
        } else if difference.runs_outside_code {
            return Err("a benchmark starts another process or loads a library".to_owned());
        } else if let Some(library) = trace.libraries.iter().find(|it| !is_system(it)) {
            return Err(format!("a benchmark uses the shared library {library}"));
        } else if difference.doubt.is_some() {
            Code::Unknown
        } else {
            Code::Same
        };
        Ok(CodeComparison {
            code,
            changed_functions: difference.changed_functions,
            reason: difference.doubt.filter(|_| code == Code::Unknown),
            ..CodeComparison::default()
        })
    }

    fn attribute(
        &self,
        baseline: usize,
        stacks: [&Stacks; 2],
        code: &CodeComparison,
    ) -> Vec<FunctionSamples> {
        let changed = (code.code != Code::Unknown).then_some(&code.changed_functions[..]);
        attribute(self.code(baseline), [stacks[0], stacks[1]], changed)
    }
}
