//! What the command line asks for when it has Criterion's `--load-baseline`.

use crate::cli::bench::error::Error;
use crate::cli::bench::options::{BaselineChoice, Options};
use crate::cli::bench::supervisor::select_cases;
use crate::model::{CasePlan, Suite};
use crate::report::Format;
use crate::runner::wire::Manifest;

/// Saved results that the caller must read and show, instead of anything being measured.
#[derive(Debug)]
pub struct Loading {
    /// The name under which they were saved.
    pub name: String,
    /// The name of the saved results to compare them with.
    pub reference: Option<String>,
    /// Whether those may lack a benchmark.
    pub is_lenient: bool,
    /// The bench target.
    pub suite: Suite,
    /// The selected benchmarks.
    pub plan: Vec<CasePlan>,
    /// The format to show them in.
    pub format: Format,
    /// Whether to use colour.
    pub color: bool,
}

impl Loading {
    pub(super) fn new(name: String, manifest: Manifest, options: Options) -> Result<Self, Error> {
        let is_executable = matches!(options.baseline, BaselineChoice::Executable(_));
        if is_executable || options.save_as.is_some() || options.protocol.gate_pct.is_some() {
            return Err(Error::Usage(
                "--load-baseline measures nothing, so it cannot be used with --save-baseline, \
                 --baseline-exe or --fail-on-regression"
                    .to_owned(),
            ));
        }
        Ok(Self {
            name,
            is_lenient: matches!(options.baseline, BaselineChoice::NamedIfSaved(_)),
            reference: match options.baseline {
                BaselineChoice::Named(name) | BaselineChoice::NamedIfSaved(name) => Some(name),
                _ => None,
            },
            plan: select_cases(&manifest, &options.selection),
            suite: manifest.suite,
            format: options.format,
            color: options.color,
        })
    }
}
