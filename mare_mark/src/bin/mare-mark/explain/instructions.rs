//! Counts the instructions of one call, with the processor's counters or with Callgrind.
//!
//! An executable is run twice, for some number of calls and for twice as many. The difference
//! between the two counts leaves out its start, and the making of its input.

use super::options::remove_variables;
use super::tool;
use crate::deadline::{self, Ending};
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// The time after which a run is given up.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Callgrind is about 50 times slower than the processor, so it is not tried on longer calls.
const MAX_CALLGRIND_CALL_NS: f64 = 2e8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counter {
    Perf,
    Callgrind,
}

/// The benchmark whose instructions are counted.
pub(super) struct Workload<'w> {
    /// Its name, as `--list` shows it.
    pub listed_name: &'w str,
    pub seed: u64,
    /// The time of a call in the slower build.
    pub call_ns: f64,
    /// A number of calls that is known to be affordable, even with their untimed setup.
    pub max_calls: u64,
    /// The root of its package.
    pub folder: &'w Path,
}

impl Counter {
    /// Returns the counter that works on this machine.
    pub fn find() -> Result<Self, String> {
        let mut perf = Command::new("perf");
        perf.args(["stat", "-x,", "-e", "instructions:u", "--log-fd=1", "true"]);
        if tool::output(&mut perf, "", 0).is_ok_and(|it| Self::Perf.parse(&it).is_some()) {
            return Ok(Self::Perf);
        }
        match tool::output(Command::new("valgrind").arg("--version"), "", 0) {
            Ok(_) => Ok(Self::Callgrind),
            Err(reason) => Err(format!("`perf stat` has no counter here, and {reason}")),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Perf => "perf",
            Self::Callgrind => "Callgrind",
        }
    }

    /// Returns the instructions of one call of `workload` in `executable`.
    pub fn per_call(
        self,
        executable: &Path,
        workload: &Workload<'_>,
        scratch: &Path,
    ) -> Result<f64, String> {
        // The calls must outweigh the variation in the start of a process. Perf sees more of that,
        // because it also counts child processes.
        let total_ns = match self {
            Self::Perf => 2e8,
            Self::Callgrind if workload.call_ns > MAX_CALLGRIND_CALL_NS => {
                return Err("a call takes too long for Callgrind".to_owned());
            }
            Self::Callgrind => 5e6,
        };
        let max_calls = workload.max_calls.clamp(1, u64::from(u32::MAX / 2));
        let calls = ((total_ns / workload.call_ns) as u64).clamp(1, max_calls);
        let once = self.count(executable, workload, calls, scratch)?;
        let twice = self.count(executable, workload, 2 * calls, scratch)?;
        if twice <= once {
            return Err(
                "the calls run too few instructions to be told from those that start the process"
                    .to_owned(),
            );
        }
        Ok(((twice - once) as f64 / calls as f64).round())
    }

    /// Returns the instructions of a process that makes `calls` calls.
    fn count(
        self,
        executable: &Path,
        workload: &Workload<'_>,
        calls: u64,
        scratch: &Path,
    ) -> Result<u64, String> {
        let file = scratch.join("instructions.txt");
        // The file of an earlier run must not be taken for this one's.
        let _ = fs::remove_file(&file);
        let mut command = self.command(&file);
        command
            .arg(executable)
            .args(["--exact", "--include-ignored", "--bench"])
            .arg(format!("--profile-calls={calls}"))
            .arg(format!("--seed={}", workload.seed))
            .args(["--", workload.listed_name])
            .current_dir(workload.folder)
            .env("CARGO_MANIFEST_DIR", workload.folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        remove_variables(&mut command);
        let name = self.name();
        match deadline::run(command, TIME_LIMIT) {
            Ok(Ending::Exited(status)) if status.success() => {
                let count = self.parse(&fs::read_to_string(&file).unwrap_or_default());
                count.ok_or_else(|| format!("{name} gave no count"))
            }
            Ok(Ending::Exited(status)) => Err(format!("the bench failed under {name} ({status})")),
            Ok(Ending::TimedOut) => Err(format!("{name} took more than {TIME_LIMIT:?}")),
            Ok(Ending::Interrupted) => Err("counting was interrupted".to_owned()),
            Err(error) => Err(format!("{name} cannot run ({error})")),
        }
    }

    /// Returns the start of a command that writes its count to `file`.
    fn command(self, file: &Path) -> Command {
        let mut command;
        match self {
            Self::Perf => {
                command = Command::new("perf");
                command.args(["stat", "-x,", "-e", "instructions:u", "-o"]);
                command.arg(file).arg("--");
            }
            Self::Callgrind => {
                // Valgrind gives `%` a meaning in the name of a file.
                let mut option = OsString::from("--callgrind-out-file=");
                option.push(file.to_string_lossy().replace('%', "%%"));
                command = Command::new("valgrind");
                command.arg("--tool=callgrind").arg(option);
            }
        }
        command
    }

    fn parse(self, output: &str) -> Option<u64> {
        let count = |line: &str| -> Option<u64> {
            match self {
                // A processor with two kinds of cores has a line for each.
                Self::Perf if line.contains("instructions") => line.split(',').next()?.parse().ok(),
                Self::Perf => None,
                Self::Callgrind => line.strip_prefix("totals:")?.trim().parse().ok(),
            }
        };
        let counts = output.lines().filter_map(count);
        counts.reduce(|a, b| a + b).filter(|total| *total > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::Counter::{Callgrind, Perf};

    #[test]
    fn a_count_is_read_only_where_there_is_one() {
        let hybrid = "# started\n\n70,,cpu_core/instructions:u/,9,100.00,,\n\
            <not counted>,,cpu_atom/instructions:u/,0,0.00,,\n";
        assert_eq!(Perf.parse(hybrid), Some(70));
        assert_eq!(
            Perf.parse("<not supported>,,instructions:u,0,100.00,,"),
            None
        );
        assert_eq!(Callgrind.parse("summary: 12\n0 5\ntotals: 12\n"), Some(12));
    }
}
