//! Learning what `main` declares, by running it to its end in another process.
//!
//! A hand-written `main` may end in any way, without a last call to this crate. So the lister writes each thing down
//! as it comes, and the list is whole once that process has exited.

use super::Name;
use crate::Throughput;
use crate::settings::Settings;
use mare_mark::__bridge::MAX_BENCHMARKS;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{env, io::Read};

/// A lister's first argument. Its second is the file to write to.
const ARGUMENT: &str = "--mare-mark-lister";

/// A benchmark, less its closure.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Declaration {
    pub name: Name,
    pub throughput: Option<Throughput>,
    pub settings: Settings,
}

/// Something that the code asks of the whole run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Preference {
    Save(String),
    Compare { baseline: String, strict: bool },
    Color(bool),
    Profile(Duration),
    FromArguments,
}

/// One line of a list.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Listed {
    Benchmark(Declaration),
    Preference(Preference),
    /// A setting that has no effect.
    Ignored(String),
}

/// The process that writes the list.
pub(super) struct Lister {
    file: File,
    benchmarks: AtomicUsize,
}

fn quit(cause: &dyn std::fmt::Display) -> ! {
    let _ = writeln!(io::stderr(), "error: cannot list the benchmarks: {cause}");
    process::exit(1)
}

impl Lister {
    pub fn of_this_process() -> Option<Self> {
        let mut arguments = env::args_os().skip(1);
        let path = arguments
            .next()
            .filter(|first| first == ARGUMENT)
            .and(arguments.next())?;
        let file = File::options()
            .append(true)
            .open(path)
            .unwrap_or_else(|error| quit(&error));
        Some(Self {
            file,
            benchmarks: AtomicUsize::new(0),
        })
    }

    pub fn write(&self, listed: &Listed) {
        if matches!(listed, Listed::Benchmark(_))
            && self.benchmarks.fetch_add(1, Relaxed) == MAX_BENCHMARKS
        {
            quit(&format_args!(
                "there are more than the limit of {MAX_BENCHMARKS}"
            ));
        }
        let line = serde_json::to_vec(listed).unwrap_or_else(|error| quit(&error));
        (&self.file)
            .write_all(&line)
            .unwrap_or_else(|error| quit(&error));
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ListingError {
    #[error("cannot write {}: {}", .0.display(), .1)]
    Create(PathBuf, io::Error),
    #[error("cannot list the benchmarks: {0}")]
    Io(#[from] io::Error),
    #[error("`main` failed outside any benchmark's closure, so nothing was measured ({0})")]
    Failed(ExitStatus),
}

/// All that `main` declared.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub benchmarks: Vec<Declaration>,
    pub preferences: Vec<Preference>,
    pub ignored: BTreeSet<String>,
    /// How long `main` takes when no closure is called.
    pub took: Duration,
}

impl Listing {
    /// Runs this executable as a lister. What it prints goes to standard error.
    pub fn take() -> Result<Self, ListingError> {
        let mut command = Command::new(env::current_exe()?);
        let moment = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos();
        let path = env::temp_dir().join(format!("mare-mark-list-{}-{moment}", process::id()));
        let mut file =
            File::create_new(&path).map_err(|error| ListingError::Create(path.clone(), error))?;
        let started = Instant::now();
        let status = command
            .arg(ARGUMENT)
            .arg(&path)
            .stdin(Stdio::null())
            .stdout(io::stderr())
            .status();
        let (mut listing, mut text) = (
            Self {
                took: started.elapsed(),
                ..Self::default()
            },
            String::new(),
        );
        let read = file.read_to_string(&mut text);
        drop(file);
        fs::remove_file(&path)?;
        if let Some(failure) = Some(status?).filter(|status| !status.success()) {
            return Err(ListingError::Failed(failure));
        }
        read?;
        for listed in serde_json::Deserializer::from_str(&text).into_iter() {
            match listed.map_err(io::Error::from)? {
                Listed::Benchmark(declaration) => listing.benchmarks.push(declaration),
                Listed::Preference(preference) => listing.preferences.push(preference),
                Listed::Ignored(setting) => _ = listing.ignored.insert(setting),
            }
        }
        Ok(listing)
    }
}
