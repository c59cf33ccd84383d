//! Translating Criterion's command line into mare_mark's. Any other word is passed on as it is.

use super::Preference;
use crate::settings::Settings;
use mare_mark::__bridge::Invocation;
use std::ffi::OsString;
use std::time::Duration;

/// Follows the help for mare_mark's own options.
pub(super) const HELP: &str = "
Criterion's options, which have no variables:
  -s, -b, -c                       --save-baseline, --baseline and --color
      --baseline-lenient <NAME>    --baseline, or no comparison if there is none of that name
      --discard-baseline           Do not keep this build for later runs to compare with
      --measurement-time <SECS>    With --warm-up-time <SECS>, the most time per benchmark
      --sample-size <N>            The most rounds
      --noise-threshold <FRACTION> --threshold, as a fraction
      --quick                      --preset quick
  -V, --version                    Print the version
With no effect: --confidence-level, --significance-level, --nresamples, --noplot, --plotting-backend, --verbose";

const SHORT: [(char, &str); 6] = [
    ('s', "--save-baseline"),
    ('b', "--baseline"),
    ('c', "--color"),
    ('n', "--noplot"),
    ('v', "--verbose"),
    ('V', "--version"),
];

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum UsageError {
    #[error("{0} needs a value")]
    NoValue(String),
    #[error("{option} takes {wanted}, not {value:?}")]
    BadValue {
        option: String,
        wanted: &'static str,
        value: String,
    },
    #[error(
        "--load-baseline is not supported: only what is measured side by side is compared. `--baseline NAME` measures \
         this build beside a saved one, and `mare-mark report RECORD` shows an earlier run again"
    )]
    LoadBaseline,
}

/// A command line, translated.
#[derive(Debug, Default)]
pub(super) struct Translation {
    pub invocation: Invocation,
    /// Bounds that stand in place of those that the code sets.
    pub settings: Settings,
    /// The options that have no effect.
    pub ignored: Vec<String>,
    pub asks_version: bool,
}

/// An option's long name, and the value that is attached to it.
fn split(word: &str) -> (&str, Option<&str>) {
    let short = SHORT
        .iter()
        .find_map(|&(letter, long)| Some((long, word.strip_prefix('-')?.strip_prefix(letter)?)));
    match short {
        Some((long, "")) => (long, None),
        Some((long @ ("--save-baseline" | "--baseline" | "--color"), rest)) => {
            (long, Some(rest.strip_prefix('=').unwrap_or(rest)))
        }
        _ => word
            .split_once('=')
            .map_or((word, None), |(name, value)| (name, Some(value))),
    }
}

fn parse<T>(
    option: &str,
    value: String,
    wanted: &'static str,
    read: fn(&str) -> Option<T>,
) -> Result<T, UsageError> {
    read(&value).ok_or_else(|| UsageError::BadValue {
        option: option.to_owned(),
        wanted,
        value,
    })
}

fn time(option: &str, value: String) -> Result<Duration, UsageError> {
    parse(option, value, "more than 0 seconds", |text| {
        Duration::try_from_secs_f64(text.parse().ok()?)
            .ok()
            .filter(|time| !time.is_zero())
    })
}

impl Translation {
    pub fn of(given: impl IntoIterator<Item = OsString>) -> Result<Self, UsageError> {
        let (mut this, mut given) = (Self::default(), given.into_iter());
        while let Some(word) = given.next() {
            let (option, attached) = split(word.to_str().unwrap_or_default());
            // Cargo's `--bench` comes last, and is never a value.
            let mut value = || {
                let next = || {
                    given
                        .next()
                        .filter(|next| next != "--bench")?
                        .into_string()
                        .ok()
                };
                attached
                    .map(str::to_owned)
                    .or_else(next)
                    .ok_or_else(|| UsageError::NoValue(option.to_owned()))
            };
            let Self {
                invocation,
                settings,
                ignored,
                asks_version,
            } = &mut this;
            let mut pass = |word: String| invocation.arguments.push(word.into());
            match option {
                "--save-baseline" | "--baseline" | "--color" => {
                    pass(format!("{option}={}", value()?))
                }
                "--baseline-lenient" => {
                    pass(format!("--baseline={}", value()?));
                    invocation.is_lenient = true;
                }
                "--discard-baseline" => invocation.discards_build = true,
                "--load-baseline" => return Err(UsageError::LoadBaseline),
                "--quick" => pass("--preset=quick".to_owned()),
                "--output-format" => {
                    let format = value()?;
                    pass(format!(
                        "{option}={}",
                        if format == "criterion" {
                            "pretty"
                        } else {
                            &format
                        }
                    ));
                }
                "--noise-threshold" => {
                    let read = |text: &str| {
                        text.parse()
                            .ok()
                            .filter(|it: &f64| *it >= 0.0 && it.is_finite())
                    };
                    pass(format!(
                        "--threshold={}",
                        100.0 * parse(option, value()?, "a fraction of 0 or more", read)?
                    ));
                }
                "--warm-up-time" => settings.warm_up = Some(time(option, value()?)?),
                "--measurement-time" => settings.measurement = Some(time(option, value()?)?),
                "--sample-size" => {
                    let read = |text: &str| text.parse().ok().filter(|&count| count >= 10);
                    settings.samples = Some(parse(
                        option,
                        value()?,
                        "a whole number of 10 or more",
                        read,
                    )?);
                }
                "--nresamples"
                | "--confidence-level"
                | "--significance-level"
                | "--plotting-backend" => {
                    ignored.push(value().map(|_| option.to_owned())?);
                }
                "--noplot" | "--verbose" => ignored.push(option.to_owned()),
                "--version" => *asks_version = true,
                "--" => invocation
                    .arguments
                    .extend([word].into_iter().chain(&mut given)),
                _ => invocation.arguments.push(word),
            }
        }
        Ok(this)
    }

    /// Whether the translated command line has an option.
    pub fn has(&self, option: &str) -> bool {
        self.invocation
            .arguments
            .iter()
            .filter_map(|word| word.to_str())
            .any(|word| split(word).0 == option)
    }

    /// Adds what the code asks for, wherever the command line is silent.
    pub fn apply_preferences(&mut self, preferences: &[Preference]) {
        let rivals = [
            "--save-baseline",
            "--baseline",
            "--baseline-exe",
            "--no-baseline",
        ];
        let is_settled =
            self.invocation.discards_build || rivals.iter().any(|option| self.has(option));
        let mut words = Vec::new();
        for preference in preferences {
            match preference {
                Preference::Save(name) if !is_settled => {
                    words.push(format!("--save-baseline={name}"))
                }
                Preference::Compare { baseline, strict } if !is_settled => {
                    words.push(format!("--baseline={baseline}"));
                    self.invocation.is_lenient = !strict;
                }
                Preference::Color(on) => {
                    words.push(format!("--color={}", if *on { "always" } else { "never" }))
                }
                Preference::Profile(time) => {
                    words.push(format!("--profile-time={}", time.as_secs_f64()))
                }
                _ => {}
            }
        }
        if !preferences.contains(&Preference::FromArguments) {
            words.push("--bench".to_owned());
        }
        // Of an option that is given twice, the later counts.
        self.invocation
            .arguments
            .splice(..0, words.into_iter().map(OsString::from));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translate(line: &str) -> Result<Translation, UsageError> {
        Translation::of(line.split(' ').map(OsString::from))
    }

    #[test]
    fn criterions_options_become_ours_and_the_rest_pass() {
        let line = "sort -s a -bb -c=never --noise-threshold 0.05 --quick -n --nresamples=9 --seed 1 -- -v --bench";
        let found = translate(line).unwrap();
        let ours = "sort --save-baseline=a --baseline=b --color=never --threshold=5 --preset=quick --seed 1 -- -v --bench";
        assert_eq!(
            found.invocation.arguments,
            ours.split(' ').collect::<Vec<_>>()
        );
        assert_eq!(found.ignored, ["--noplot", "--nresamples"]);
    }

    #[test]
    fn bad_values_are_refused_by_name() {
        let refusal = |line| translate(line).unwrap_err().to_string();
        assert_eq!(
            refusal("--baseline-lenient --bench"),
            "--baseline-lenient needs a value"
        );
        assert_eq!(
            refusal("--warm-up-time NaN"),
            "--warm-up-time takes more than 0 seconds, not \"NaN\""
        );
        assert!(refusal("--sample-size=9").contains("10 or more"));
    }

    #[test]
    fn the_command_line_outranks_the_code() {
        let preferences = [Preference::Save("code".into()), Preference::FromArguments];
        for (line, expected) in [
            ("x", vec!["--save-baseline=code", "x"]),
            ("-bmain", vec!["--baseline=main"]),
        ] {
            let mut found = translate(line).unwrap();
            found.apply_preferences(&preferences);
            assert_eq!(found.invocation.arguments, expected);
        }
    }
}
