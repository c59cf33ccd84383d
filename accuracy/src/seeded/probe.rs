//! Finds out which functions a benchmark runs, from a build with a counter at the start of each.

use super::sites::{self, Site};
use super::subjects::{Benchmark, Subject};
use super::version::{self, Version};
use crate::builds::editable::{Patch, published_text};
use crate::builds::source_folder;
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use crate::real::selection::{command_at, exact_filter};
use crate::{files, store};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::PathBuf;

/// The counters. A site has one for each phase: the setup, the first timed call, the second, and
/// the time between them. After the second call, the program prints them and exits.
///
/// When the setup enters a function of the bench, the library's counts start again. Those so far
/// come from the setup of other benchmarks.
const COUNTERS: &str = r#"
use self::std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
static COUNTS: [[AtomicUsize; 4]; SITES] = [const { [const { AtomicUsize::new(0) }; 4] }; SITES];
static CALLS: AtomicUsize = AtomicUsize::new(0);
static PHASE: AtomicUsize = AtomicUsize::new(0);
pub fn count(site: usize) {
    let phase = PHASE.load(Relaxed);
    if phase == 0 && site < BENCH_SITES {
        COUNTS[BENCH_SITES..].iter().for_each(|counts| counts[0].store(0, Relaxed));
    }
    COUNTS[site][phase].fetch_add(1, Relaxed);
}
pub struct Timed(usize);
pub fn timed(offset: usize) -> Timed {
    PHASE.store(CALLS.fetch_add(1, Relaxed) + 1, Relaxed);
    Timed(offset)
}
impl Drop for Timed {
    fn drop(&mut self) {
        if PHASE.swap(3, Relaxed) == 2 {
            std::println!("\n[{}, {:?}]", self.0, COUNTS);
            std::process::exit(0);
        }
    }
}
"#;

/// A site that a benchmark runs.
#[derive(Serialize, Deserialize)]
pub struct Reached {
    pub site: Site,
    /// The benchmark's index in [`Subject::benchmarks`].
    benchmark: usize,
    /// How often a timed call runs it. It is zero if only the setup does.
    pub calls: usize,
}

impl Reached {
    pub fn benchmark(&self, subject: &Subject) -> &'static Benchmark {
        &subject.benchmarks[self.benchmark]
    }
}

fn file(cx: &Context, subject: &Subject) -> PathBuf {
    let names: Vec<&str> = subject.benchmarks.iter().map(|it| it.name).collect();
    let name = format!(
        "{}-{}.json",
        subject.suite().id(),
        store::digest((names, COUNTERS))
    );
    cx.work.join("sites").join(name)
}

/// What [`run`] found for `subject`.
pub fn load(cx: &Context, subject: &Subject) -> Result<Vec<Reached>> {
    store::load(&file(cx, subject)).ok_or(format!("run `prepare` for {}", subject.name).into())
}

/// Probes those of the chosen subjects that were not probed before.
pub fn run(cx: &Context) -> Result<()> {
    let mut probes = Vec::new();
    for subject in Subject::chosen(cx).filter(|subject| !file(cx, subject).exists()) {
        let sites = all_sites(cx, subject)?;
        probes.push((subject, with_counters(cx, subject, &sites)?, sites));
    }
    version::build_all(cx, probes.iter().map(|(_, version, _)| version))?;
    for (subject, version, sites) in probes {
        let mut reached = Vec::new();
        for benchmark in 0..subject.benchmarks.len() {
            reached.extend(count(cx, subject, benchmark, &version, &sites)?);
        }
        store::save(&file(cx, subject), &reached)?;
        fs::remove_file(version.path(cx))?;
    }
    Ok(())
}

/// The sites in the bench, and then those in the library.
fn all_sites(cx: &Context, subject: &Subject) -> Result<Vec<Site>> {
    let suite = subject.suite();
    let folder = source_folder(cx, suite.name, suite.version);
    let mut all = Vec::new();
    for (path, bytes) in files::read(&folder, &["src", &suite.bench_file()])? {
        if path.extension().is_some_and(|it| it == "rs") {
            all.extend(sites::functions(
                &path.to_string_lossy(),
                str::from_utf8(&bytes)?,
            )?);
        }
    }
    Ok(all)
}

fn with_counters(cx: &Context, subject: &Subject, sites: &[Site]) -> Result<Version> {
    let suite = subject.suite();
    let (all, in_bench) = (
        sites.len(),
        sites.partition_point(|site| !site.is_in_library()),
    );
    let items =
        format!("const SITES: usize = {all}; const BENCH_SITES: usize = {in_bench};{COUNTERS}");
    let mut version = Version::with_module(cx, suite, &items)?;
    for (index, site) in sites.iter().enumerate() {
        let text = format!("crate::seeded::count({index});");
        version
            .patches
            .push(Patch::insert(&site.file, site.body.start, text));
    }
    let bench = suite.bench_file();
    for body in sites::routines(&published_text(cx, suite, &bench)?)? {
        let opening = format!("{{ let _timed = crate::seeded::timed({});", body.start);
        version
            .patches
            .push(Patch::insert(&bench, body.start, opening));
        version
            .patches
            .push(Patch::insert(&bench, body.end, "}".to_owned()));
    }
    Ok(version)
}

/// Runs one benchmark of the build with counters, in one process and without measuring it.
fn count(
    cx: &Context,
    subject: &Subject,
    benchmark: usize,
    version: &Version,
    sites: &[Site],
) -> Result<Vec<Reached>> {
    let name = subject.benchmarks[benchmark].name;
    let mut command = command_at(cx, version.suite, &version.path(cx));
    command.args([
        "--bench",
        "--profile-time=10",
        &exact_filter(&[name.to_owned()]),
    ]);
    let stdout = output(&mut command)?;
    let (routine, counts): (usize, Vec<[usize; 4]>) =
        serde_json::from_str(stdout.lines().last().unwrap_or_default())
            .map_err(|_| format!("{} did not run `{name}`", subject.name))?;
    let mut reached = Vec::new();
    for (site, [in_setup, in_first_call, calls, _]) in sites.iter().zip(counts) {
        // A function of the bench that does not hold this benchmark sets up another one.
        let is_related = site.is_in_library() || site.body.contains(&routine);
        let is_setup = in_setup > 0 && in_first_call == 0 && is_related;
        if calls > 0 || is_setup {
            reached.push(Reached {
                site: site.clone(),
                benchmark,
                calls,
            });
        }
    }
    Ok(reached)
}
