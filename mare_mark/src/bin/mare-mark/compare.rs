//! `mare-mark compare`: the working tree's benchmarks, measured beside those of a git revision.

use super::cargo::{self, Bench, Cargo};
use super::checkout::Revision;
use super::{Error, FAILURE, REGRESSION, USAGE, output_format, records, streams};
use clap::{Arg, ArgMatches, Command};
use mare_mark::__command::FORMATS;
use mare_mark::__command::Printer;
use mare_mark::__command::StoreError;
use mare_mark::analysis::RunResults;
use mare_mark::report::Format;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

const GATE: &str = "--fail-on-regression";
const GATE_VARIABLE: &str = "MARE_MARK_FAIL_ON_REGRESSION";

pub(super) fn command() -> Command {
    let gate = Arg::new("gate")
        .long("fail-on-regression")
        .value_name("PCT")
        .num_args(0..=1)
        .require_equals(true);
    let options = Arg::new("options")
        .value_name("OPTIONS")
        .num_args(0..)
        .last(true);
    Command::new("compare")
        .about("Build a git revision aside, and measure the working tree's benchmarks beside it")
        .after_help(
            "Exit code: 0 success, 1 a failed benchmark or build, 2 usage, 3 a gated regression.",
        )
        .arg(
            Arg::new("revision")
                .value_name("REV")
                .required(true)
                .help("A branch, tag or commit"),
        )
        .arg(options.help("Filters and options for the benchmarks, as after `cargo bench --`"))
        .arg(gate.help("Exit 3 when a benchmark is slower by PCT [default: 5] or more"))
        .arg(output_format())
        .args(cargo::arguments())
}

/// What the benchmarks are told, with the two options that concern all targets together set apart.
struct Options {
    format: Format,
    gate: Option<String>,
    rest: Vec<String>,
}

impl Options {
    fn new(matches: &ArgMatches) -> Result<Self, Error> {
        let mut format = matches
            .get_one::<Format>("output-format")
            .copied()
            .unwrap_or_default();
        let percent = matches
            .get_one::<String>("gate")
            .map(|percent| format!("={percent}"))
            .unwrap_or_default();
        let mut gate = matches
            .contains_id("gate")
            .then(|| format!("{GATE}{percent}"));
        let mut rest = Vec::new();
        let mut words = matches.get_many::<String>("options").into_iter().flatten();
        while let Some(word) = words.next() {
            let (name, value) = word
                .split_once('=')
                .map_or((&**word, None), |(name, value)| (name, Some(value)));
            match name {
                GATE => gate = Some(word.clone()),
                "--output-format" => {
                    let value = value
                        .or_else(|| words.next().map(String::as_str))
                        .unwrap_or_default();
                    format = FORMATS.iter().find(|(name, _)| *name == value).map(|(_, format)| *format).ok_or_else(
                        || {
                            Error::Usage(format!(
                                "--output-format is pretty, json, markdown, bencher or bmf, not `{value}`"
                            ))
                        },
                    )?;
                }
                "--baseline" | "--baseline-exe" | "--no-baseline" => {
                    return Err(Error::Usage(format!(
                        "{name} cannot be used here: the revision is the baseline"
                    )));
                }
                _ => rest.push(word.clone()),
            }
        }
        Ok(Self { format, gate, rest })
    }

    fn is_gated(&self) -> bool {
        self.gate.is_some()
            || env::var(GATE_VARIABLE).is_ok_and(|value| !["", "0", "false"].contains(&&*value))
    }

    /// Whether `option` is given, on the command line or as its variable.
    fn has(&self, option: &str) -> bool {
        env::var_os(format!("MARE_MARK_{}", option.to_uppercase())).is_some()
            || self
                .rest
                .iter()
                .any(|word| word.split('=').next() == Some(&format!("--{option}")))
    }

    /// Whether the output is made from the records at the end, because it must take in every target at once.
    fn is_one_document(&self) -> bool {
        !matches!(self.format, Format::Pretty | Format::Json)
    }
}

/// A bench target of the working tree, how to run it, and its counterpart in the revision.
struct Pair {
    bench: Bench,
    cargo: Cargo,
    baseline: Option<PathBuf>,
}

pub(super) fn run(matches: &ArgMatches) -> Result<u8, Error> {
    let name = matches
        .get_one::<String>("revision")
        .expect("clap requires it");
    let options = Options::new(matches)?;
    let current = Cargo::current(matches)?;
    let revision = Revision::find(current.manifest.parent().unwrap_or(Path::new(".")), name)?;

    let selected: Vec<&str> = matches
        .get_many::<String>("bench")
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    let benches = current.build(&selected, "the working tree")?;
    if benches.is_empty() {
        let message = "no bench target here uses mare_mark; one needs `harness = false` and `mare_mark::main!()`";
        return Err(Error::Usage(message.to_owned()));
    }

    let folder = current.target_directory().join("mare_mark").join("compare");
    let _lock = claim(&folder)?;
    streams::tell(format_args!(
        "building {name} ({:.9}) in {}",
        revision.commit,
        folder.display()
    ));
    let manifest = revision.check_out(&folder, &current.manifest, &current.workspace_root())?;
    let pairs = pair(
        benches,
        &current,
        &current.aside(manifest, folder.join("target"))?,
        name,
    )?;
    if options.is_gated() && pairs.iter().all(|pair| pair.baseline.is_none()) {
        return Err(Error::Failed(format!(
            "{name} has none of these bench targets, so the gate has nothing to compare"
        )));
    }

    let list = folder.join("records.txt");
    fs::write(&list, "").map_err(StoreError::io("write", &list))?;
    let mut codes = Vec::new();
    for pair in &pairs {
        codes.push(measure(
            pair,
            name,
            &revision,
            &options,
            &list,
            streams::has_color(matches),
        )?);
    }
    let list = fs::read_to_string(&list).map_err(StoreError::io("read", &list))?;
    let (runs, is_whole) = records::read_all(list.lines().map(Path::new));
    codes.extend((!is_whole).then_some(FAILURE));
    // Each target judges its own gate, but one in which the filter selects nothing has no objection.
    let has_compared = runs
        .iter()
        .flat_map(RunResults::benchmarks)
        .any(|row| row.vs_build.is_some());
    if options.is_gated()
        && !has_compared
        && !options.has("shard")
        && codes.iter().all(|code| *code == 0)
    {
        codes.push(
            Error::Failed(format!(
                "the gate had nothing to compare: no benchmark ran beside {name}"
            ))
            .announce(),
        );
    }
    if options.is_one_document() {
        streams::print(&Printer::all(options.format, false, &runs))?;
    } else if options.format == Format::Pretty && runs.len() > 1 {
        let summary = Printer::new(Format::Pretty, streams::has_color(matches)).finish(&runs);
        streams::print(&format!("\n== all {} targets\n{summary}", runs.len()))?;
    }
    Ok([USAGE, FAILURE, REGRESSION]
        .into_iter()
        .find(|code| codes.contains(code))
        .unwrap_or(0))
}

/// Makes the folder, and keeps other comparisons out of it until the file is closed.
fn claim(folder: &Path) -> Result<File, StoreError> {
    fs::create_dir_all(folder).map_err(StoreError::io("create", folder))?;
    let path = folder.join("lock");
    let file = File::create(&path).map_err(StoreError::io("create", &path))?;
    if file.try_lock().is_err() {
        streams::tell(format_args!(
            "waiting for another comparison in {}",
            folder.display()
        ));
        file.lock().map_err(StoreError::io("lock", &path))?;
    }
    Ok(file)
}

/// Builds the revision's counterpart of each of the working tree's `benches`.
fn pair(
    benches: Vec<Bench>,
    current: &Cargo,
    aside: &Cargo,
    revision: &str,
) -> Result<Vec<Pair>, Error> {
    let shared = benches
        .iter()
        .filter(|bench| aside.packages_with(&bench.name).contains(&bench.package));
    let names: Vec<&str> = shared.map(|bench| bench.name.as_str()).collect();
    let built = if names.is_empty() {
        Vec::new()
    } else {
        aside.build(&names, revision)?
    };
    let pair = |bench: Bench| {
        let earlier = built
            .iter()
            .find(|earlier| (&earlier.package, &earlier.name) == (&bench.package, &bench.name));
        if current.packages_with(&bench.name).len() == 1 {
            let baseline = earlier.map(|earlier| earlier.executable.clone());
            return Ok(Pair {
                bench,
                cargo: current.clone(),
                baseline,
            });
        }
        // Cargo runs every target of a name unless one package is selected. That can change the features of
        // dependencies, so the revision is built the same way.
        let rebuilt = earlier
            .map(|earlier| aside.narrowed(earlier).build(&[&earlier.name], revision))
            .transpose()?;
        let baseline = rebuilt
            .into_iter()
            .flatten()
            .next()
            .map(|earlier| earlier.executable);
        Ok(Pair {
            cargo: current.narrowed(&bench),
            bench,
            baseline,
        })
    };
    benches.into_iter().map(pair).collect()
}

/// Runs one target, and gives its exit code.
fn measure(
    pair: &Pair,
    name: &str,
    revision: &Revision,
    options: &Options,
    list: &Path,
    color: bool,
) -> Result<u8, Error> {
    let suite = format!("{}/{}", pair.bench.package, pair.bench.name);
    let mut command = pair.cargo.bench(&[&pair.bench.name]);
    command
        .args(["--quiet", "--"])
        .env("MARE_MARK_RECORD_LIST", list);
    if let Some(baseline) = &pair.baseline {
        streams::tell(format_args!("comparing {suite} with {name}"));
        command
            .arg("--baseline-exe")
            .arg(baseline)
            .args(&options.gate)
            .envs([
                ("MARE_MARK_BASELINE_LABEL", name),
                ("MARE_MARK_BASELINE_REVISION", &revision.commit),
                (
                    "MARE_MARK_BASELINE_TIMESTAMP",
                    &humantime::format_rfc3339_seconds(revision.time).to_string(),
                ),
            ]);
    } else {
        streams::tell(format_args!(
            "measuring {suite} alone: {name} has no such mare_mark bench target"
        ));
        command.arg("--no-baseline").env_remove(GATE_VARIABLE);
    }
    // Beside a document, each target's table still goes to whoever reads the log.
    if options.is_one_document() {
        command.stdout(io::stderr());
    } else if !options.has("color") {
        command.arg(if color {
            "--color=always"
        } else {
            "--color=never"
        });
    }
    command.arg(if options.format == Format::Json {
        "--output-format=json"
    } else {
        "--output-format=pretty"
    });
    let status = command
        .args(&options.rest)
        .status()
        .map_err(|error| Error::launch(&command, error))?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.filter(|code| *code <= REGRESSION).unwrap_or(FAILURE))
}
