//! Lists the benchmarks of a real suite, and selects those that a run measures.

use super::suites::Suite;
use crate::builds::{Build, RealBuild, source_folder};
use crate::command::output;
use crate::context::Context;
use crate::error::Result;
use crate::store;
use std::path::Path;
use std::process::Command;

/// The benchmarks of one suite that are measured.
pub struct Selection {
    pub suite: &'static Suite,
    pub names: Vec<String>,
    /// How many benchmarks the suite has.
    pub total: usize,
}

impl Selection {
    /// Selects all of the suite's benchmarks, or as many as `--sample` asks for.
    pub fn new(cx: &Context, suite: &'static Suite) -> Result<Self> {
        let all = list(cx, suite, RealBuild::Base)?;
        let names = spread_evenly(&all, cx.options.sample.unwrap_or(all.len()));
        Ok(Self {
            suite,
            names,
            total: all.len(),
        })
    }

    /// Identifies the selection among those of its suite, in a file's name.
    pub fn key(&self) -> String {
        match self.filter() {
            None => "all".to_owned(),
            Some(filter) => format!("sample-{}-{}", self.names.len(), store::digest(filter)),
        }
    }

    /// A filter that both harnesses accept, unless all benchmarks are selected.
    pub fn filter(&self) -> Option<String> {
        (self.names.len() < self.total).then(|| exact_filter(&self.names))
    }
}

/// A command that runs one executable of `suite` in the crate's folder, as Cargo would.
pub fn command(cx: &Context, suite: &'static Suite, build: RealBuild) -> Command {
    command_at(cx, suite, &Build::Real(suite, build).path(cx))
}

/// Like [`command`], for the executable of `suite` at `path`.
pub fn command_at(cx: &Context, suite: &Suite, path: &Path) -> Command {
    let mut command = Command::new(path);
    let home = cx.work.join("real-home");
    command
        .current_dir(source_folder(cx, suite.name, suite.version))
        .env("MARE_MARK_HOME", &home)
        .env("CRITERION_HOME", &home)
        .env("CARGO_TARGET_DIR", &home);
    command
}

/// The sorted names that an executable lists.
pub fn list(cx: &Context, suite: &'static Suite, build: RealBuild) -> Result<Vec<String>> {
    let executable = Build::Real(suite, build).path(cx);
    if !executable.exists() {
        return Err(format!("{} is not built; run `prepare` first", suite.name).into());
    }
    store::load_or_measure(
        &executable.with_file_name(format!("names/{}.json", Build::Real(suite, build).name())),
        || {
            let text = output(command(cx, suite, build).args(["--list", "--bench"]))?;
            let names = text
                .lines()
                .filter_map(|line| line.strip_suffix(": benchmark"));
            let mut names: Vec<String> = names.map(str::to_owned).collect();
            names.sort();
            Ok(names)
        },
    )
}

/// A regular expression that matches exactly these names.
pub fn exact_filter(names: &[String]) -> String {
    let escape = |name: &String| {
        let mut escaped = String::new();
        for character in name.chars() {
            escaped.extend(r"\.+*?()|[]{}^$".contains(character).then_some('\\'));
            escaped.push(character);
        }
        escaped
    };
    format!(
        "^({})$",
        names.iter().map(escape).collect::<Vec<_>>().join("|")
    )
}

/// Divides `all` into `count` equal parts, and takes the middle of each.
fn spread_evenly<T: Clone>(all: &[T], count: usize) -> Vec<T> {
    let count = count.min(all.len());
    (0..count)
        .map(|part| all[(2 * part + 1) * all.len() / (2 * count)].clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_spread_over_the_suite_and_never_repeats_a_benchmark() {
        assert_eq!(spread_evenly(&[0, 1, 2, 3, 4, 5], 2), [1, 4]);
        assert_eq!(spread_evenly(&[0, 1, 2], 5), [0, 1, 2]);
    }

    #[test]
    fn a_filter_takes_names_literally() {
        let names = ["u64[0]/a.b".to_owned(), "f(x)".to_owned()];
        assert_eq!(exact_filter(&names), r"^(u64\[0\]/a\.b|f\(x\))$");
    }
}
