//! `--list`: prints the names of the selected benchmarks, in libtest's format.

use super::console::{self, Stdout};
use super::error::Exit;
use super::options::Options;
use super::selection::{Ignored, listed_name};
use crate::report::units;
use crate::runner::wire::Manifest;

pub(super) fn run(manifest: &Manifest, options: &Options, stdout: &Stdout) -> Exit {
    // As in libtest, a listing includes the ignored benchmarks. Test runners rely on that.
    let ignored = match options.selection.ignored {
        Ignored::Only => Ignored::Only,
        Ignored::Skipped | Ignored::Included => Ignored::Included,
    };
    let (mut listing, mut count) = (String::new(), 0);
    for case in &options.selection.plan(manifest, ignored) {
        for benchmark in &case.benchmarks {
            listing += &format!("{}: benchmark\n", listed_name(&benchmark.name));
            count += 1;
        }
    }
    stdout.print(&listing);
    if !options.is_terse {
        console::eprint_line(&format!("\n{}", units::counted(count, "benchmark")));
    }
    Exit::Success
}
