//! Builds and compares versions of a crate that have seeded edits.

use crate::builds::editable::{self, Patch};
use crate::builds::{Build, RealBuild, Variant, compile};
use crate::context::Context;
use crate::error::Result;
use crate::real::mare_mark::{Comparison, compare_executables};
use crate::real::selection::Selection;
use crate::real::suites::Suite;
use crate::store;
use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

/// A published crate and its bench, with some patches.
#[derive(Clone)]
pub struct Version {
    pub suite: &'static Suite,
    pub patches: Vec<Patch>,
}

impl Version {
    /// The crate with one more module, which is `crate::seeded` in both the library and the bench.
    /// It holds `items`, and the standard library for crates that are `no_std`.
    pub fn with_module(cx: &Context, suite: &'static Suite, items: &str) -> Result<Self> {
        let module =
            format!("\n#[doc(hidden)]\npub mod seeded {{\npub extern crate std;\n{items}}}\n");
        let import = format!("\nuse ::{}::seeded;\n", suite.name.replace('-', "_"));
        let patches = vec![
            Patch::append(cx, suite, "src/lib.rs", &module)?,
            Patch::append(cx, suite, &suite.bench_file(), &import)?,
        ];
        Ok(Self { suite, patches })
    }

    /// This version with more patches.
    pub fn and(&self, patches: impl IntoIterator<Item = Patch>) -> Self {
        let mut version = self.clone();
        version.patches.extend(patches);
        version
    }

    /// A name for its files, which depends on its patches.
    pub fn name(&self) -> String {
        format!(
            "{}-{}",
            self.suite.name,
            store::digest((self.suite.id(), &self.patches))
        )
    }

    /// Where its executable is kept.
    pub fn path(&self, cx: &Context) -> PathBuf {
        cx.own_folder().join("builds/seeded").join(self.name())
    }

    /// Compares some of its `benchmarks` with those of `baseline`, in a new run in `folder`.
    pub fn compare(
        &self,
        cx: &Context,
        baseline: &Self,
        benchmarks: &[&str],
        options: &[&str],
        folder: &Path,
    ) -> Result<Comparison> {
        let selection = Selection {
            suite: self.suite,
            names: benchmarks.iter().map(|&name| name.to_owned()).collect(),
            // The number is not known, and only has to be high enough for a filter to be passed.
            total: usize::MAX,
        };
        let mut arguments: Vec<String> = options.iter().map(|&it| it.to_owned()).collect();
        arguments.extend_from_slice(&cx.options.mare_mark_arguments);
        let executables = [&*self.path(cx), &*baseline.path(cx)];
        compare_executables(cx, &selection, executables, &arguments, folder.to_owned())
    }
}

/// Builds those of `versions` that have no executable. Each run of Cargo builds one version of
/// every crate, so that it has work for several cores.
pub fn build_all<'v>(cx: &Context, versions: impl IntoIterator<Item = &'v Version>) -> Result<()> {
    let mut queues: BTreeMap<&Suite, VecDeque<&Version>> = BTreeMap::new();
    for version in versions {
        let queue = queues.entry(version.suite).or_default();
        if !version.path(cx).exists() && queue.iter().all(|it| it.name() != version.name()) {
            queue.push_back(version);
        }
    }
    loop {
        let left: usize = queues.values().map(VecDeque::len).sum();
        if left == 0 {
            return Ok(());
        }
        eprintln!("building edited crates, {left} left");
        let batch: Vec<&Version> = queues
            .values_mut()
            .filter_map(VecDeque::pop_front)
            .collect();
        let mut builds = Vec::new();
        for version in &batch {
            editable::write(cx, version.suite, &version.patches)?;
            builds.push(Build::Real(version.suite, RealBuild::Seeded));
        }
        compile(cx, Variant::Base, &builds)?;
        fs::create_dir_all(cx.own_folder().join("builds/seeded"))?;
        for (version, build) in batch.iter().zip(builds) {
            fs::rename(build.path(cx), version.path(cx))?;
        }
    }
}
