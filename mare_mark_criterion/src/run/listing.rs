//! Finds out what `main` declares, by running it to completion in another process: the lister.
//!
//! A hand-written `main` may end in any way, without a last call to this crate. So the lister
//! writes each entry to a file as soon as it is declared, and the listing is complete once the
//! lister has exited.

use super::declaration::{Declaration, Preference};
use mare_mark::__bridge::MAX_BENCHMARKS;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{env, fmt};

/// The first argument of a lister process. The second is the file to write to.
const LISTER_ARGUMENT: &str = "--mare-mark-lister";

/// One JSON value in the file that the lister writes.
#[derive(Serialize, Deserialize)]
pub(crate) enum ListingEntry {
    Benchmark(Declaration),
    Preference(Preference),
    /// The name of a setting that has no effect.
    Ignored(String),
}

/// Writes the listing, in the lister process.
pub(super) struct Lister {
    file: File,
    /// How many benchmarks have been written.
    benchmarks: AtomicUsize,
}

fn exit_with_error(cause: &dyn fmt::Display) -> ! {
    let _ = writeln!(io::stderr(), "error: cannot list the benchmarks: {cause}");
    process::exit(1)
}

impl Lister {
    /// Returns the lister if this process was started as one.
    pub fn of_this_process() -> Option<Self> {
        let mut arguments = env::args_os().skip(1);
        let path = arguments
            .next()
            .filter(|first| first == LISTER_ARGUMENT)
            .and(arguments.next())?;
        let file = File::options()
            .append(true)
            .open(path)
            .unwrap_or_else(|error| exit_with_error(&error));
        Some(Self {
            file,
            benchmarks: AtomicUsize::new(0),
        })
    }

    /// Appends an entry to the listing. Exits the process if that fails.
    pub fn write(&self, entry: &ListingEntry) {
        if matches!(entry, ListingEntry::Benchmark(_))
            && self.benchmarks.fetch_add(1, Relaxed) == MAX_BENCHMARKS
        {
            exit_with_error(&format_args!(
                "there are more than the limit of {MAX_BENCHMARKS}"
            ));
        }
        let line = serde_json::to_vec(entry).unwrap_or_else(|error| exit_with_error(&error));
        (&self.file)
            .write_all(&line)
            .unwrap_or_else(|error| exit_with_error(&error));
    }
}

/// Why the benchmarks could not be entry.
pub(super) enum ListingError {
    /// The temporary file at this path could not be created.
    Create(PathBuf, io::Error),
    Io(io::Error),
    /// The lister exited with this status.
    Failed(ExitStatus),
}

impl fmt::Display for ListingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(path, error) => write!(f, "cannot write {}: {error}", path.display()),
            Self::Io(error) => write!(f, "cannot list the benchmarks: {error}"),
            Self::Failed(status) => write!(
                f,
                "`main` failed outside any benchmark's closure, so nothing was measured ({status})"
            ),
        }
    }
}

impl From<io::Error> for ListingError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Everything that `main` declared.
#[derive(Default)]
pub(super) struct Listing {
    pub benchmarks: Vec<Declaration>,
    pub preferences: Vec<Preference>,
    /// The names of the settings that have no effect. A name can appear many times.
    pub ignored: Vec<String>,
    /// How long `main` takes when no closure is called.
    pub setup_time: Duration,
}

impl Listing {
    /// Runs this executable as a lister, and reads its listing. Anything that the lister prints
    /// goes to standard error.
    pub fn from_lister() -> Result<Self, ListingError> {
        let mut command = Command::new(env::current_exe()?);
        let timestamp = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos();
        let path = env::temp_dir().join(format!("mare-mark-list-{}-{timestamp}", process::id()));
        let mut file =
            File::create_new(&path).map_err(|error| ListingError::Create(path.clone(), error))?;
        let started = Instant::now();
        let status = command
            .arg(LISTER_ARGUMENT)
            .arg(&path)
            .stdin(Stdio::null())
            .stdout(io::stderr())
            .status();
        let mut listing = Self {
            setup_time: started.elapsed(),
            ..Self::default()
        };
        // The file is removed before a failure of the lister or of reading is reported.
        let mut text = String::new();
        let read = file.read_to_string(&mut text);
        drop(file);
        fs::remove_file(&path)?;
        let status = status?;
        if !status.success() {
            return Err(ListingError::Failed(status));
        }
        read?;
        for entry in serde_json::Deserializer::from_str(&text).into_iter() {
            match entry.map_err(io::Error::from)? {
                ListingEntry::Benchmark(declaration) => listing.benchmarks.push(declaration),
                ListingEntry::Preference(preference) => listing.preferences.push(preference),
                ListingEntry::Ignored(setting) => listing.ignored.push(setting),
            }
        }
        Ok(listing)
    }
}
