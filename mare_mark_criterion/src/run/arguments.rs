//! Translates Criterion's command-line options into mare_mark's.
//!
//! Every other word is passed on unchanged. mare_mark then parses the result with the same table of
//! options as any other bench executable, and prints that table's help.

use super::declaration::Preference;
use super::limits::Limits;
use mare_mark::__bridge::Invocation;
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::time::Duration;

/// The help for Criterion's options. It is printed after the help for mare_mark's own.
pub(super) const HELP: &str = "
Criterion's options, which cannot be set by environment variables:
  -s, -b, -c                       --save-baseline, --baseline and --color
      --colour <WHEN>              --color
      --baseline-lenient <NAME>    --baseline, or no comparison if there is none of that name
      --load-baseline <NAME>       Measure nothing, and show the results that were saved as NAME
      --discard-baseline           Do not keep this build, or write to target/criterion
      --measurement-time <SECS>    With --warm-up-time <SECS>, the most time per benchmark
      --sample-size <N>            Measure each benchmark in at most N fresh processes (rounds)
      --noise-threshold <FRACTION> --threshold, as a fraction
      --quick                      --preset quick
  -V, --version                    Print the version
With no effect: --confidence-level, --significance-level, --nresamples, --noplot, --plotting-backend, --verbose

If `cargo bench -- OPTION` prints \"Unrecognized option\", a target with libtest's harness got the option first.
Choose this target with `cargo bench --bench NAME -- OPTION`, or set `bench = false` under [lib] and each [[bin]].";

/// Criterion's short options, each with its long form.
const SHORT_OPTIONS: [(char, &str); 6] = [
    ('s', "--save-baseline"),
    ('b', "--baseline"),
    ('c', "--color"),
    ('n', "--noplot"),
    ('v', "--verbose"),
    ('V', "--version"),
];

/// A mistake in one of Criterion's options.
#[cfg_attr(test, derive(Debug))]
pub(super) enum UsageError {
    /// This option needs a value, and has none.
    NoValue(String),
    BadValue {
        option: String,
        /// What the option takes, such as `more than 0 seconds`.
        expected: &'static str,
        value: String,
    },
}

impl Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoValue(option) => write!(f, "{option} needs a value"),
            Self::BadValue {
                option,
                expected,
                value,
            } => write!(f, "{option} takes {expected}, not {value:?}"),
        }
    }
}

/// A Criterion command line, translated for mare_mark.
#[derive(Default)]
#[cfg_attr(test, derive(Debug))]
pub(super) struct Translation {
    pub invocation: Invocation,
    pub limits: Limits,
    /// The options that were given but have no effect under mare_mark.
    pub ignored: Vec<String>,
    pub asks_version: bool,
}

/// Splits a word into an option's long form and the value that is attached to it, if any.
fn split_option(word: &str) -> (&str, Option<&str>) {
    let short = SHORT_OPTIONS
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

/// Parses the value of `option` with `read`. If that fails, the error says what was `expected`.
fn parse_value<T>(
    option: &str,
    value: String,
    expected: &'static str,
    read: fn(&str) -> Option<T>,
) -> Result<T, UsageError> {
    read(&value).ok_or_else(|| UsageError::BadValue {
        option: option.to_owned(),
        expected,
        value,
    })
}

fn parse_time(option: &str, value: String) -> Result<Duration, UsageError> {
    parse_value(option, value, "more than 0 seconds", |text| {
        Duration::try_from_secs_f64(text.parse().ok()?)
            .ok()
            .filter(|time| !time.is_zero())
    })
}

impl Translation {
    /// Translates the words of a command line, which do not include the name of the program.
    pub fn of(given: impl IntoIterator<Item = OsString>) -> Result<Self, UsageError> {
        let (mut translation, mut given) = (Self::default(), given.into_iter());
        while let Some(word) = given.next() {
            let (option, attached) = split_option(word.to_str().unwrap_or_default());
            // Cargo adds `--bench` after the user's words, so it is never an option's value.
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
                limits,
                ignored,
                asks_version,
            } = &mut translation;
            let mut pass = |word: String| invocation.arguments.push(word.into());
            match option {
                "--save-baseline" | "--baseline" | "--color" => {
                    pass(format!("{option}={}", value()?))
                }
                "--colour" => pass(format!("--color={}", value()?)),
                "--baseline-lenient" => {
                    pass(format!("--baseline={}", value()?));
                    invocation.is_lenient = true;
                }
                "--discard-baseline" => invocation.discards_build = true,
                "--load-baseline" => invocation.loaded_baseline = Some(value()?),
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
                            .filter(|fraction: &f64| *fraction >= 0.0 && fraction.is_finite())
                    };
                    pass(format!(
                        "--threshold={}",
                        100.0 * parse_value(option, value()?, "a fraction of 0 or more", read)?
                    ));
                }
                "--warm-up-time" => limits.warm_up = Some(parse_time(option, value()?)?),
                "--measurement-time" => limits.measurement = Some(parse_time(option, value()?)?),
                "--sample-size" => {
                    let read = |text: &str| {
                        let count = text.parse().ok().filter(|&count: &u64| count >= 10)?;
                        Some(count.try_into().unwrap_or(u32::MAX))
                    };
                    limits.samples = Some(parse_value(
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
        Ok(translation)
    }

    /// Returns whether the translated command line has `option`, which is written with its dashes.
    pub fn has(&self, option: &str) -> bool {
        self.invocation
            .arguments
            .iter()
            .filter_map(|word| word.to_str())
            .any(|word| split_option(word).0 == option)
    }

    /// Adds the options that the bench's code sets, unless the command line overrides them.
    pub fn apply_preferences(&mut self, preferences: &[Preference]) {
        let baseline_options = [
            "--save-baseline",
            "--baseline",
            "--baseline-exe",
            "--no-baseline",
        ];
        let has_baseline_option = self.invocation.discards_build
            || baseline_options.iter().any(|option| self.has(option));
        let mut words = Vec::new();
        for preference in preferences {
            match preference {
                Preference::Save(name) if !has_baseline_option => {
                    words.push(format!("--save-baseline={name}"))
                }
                Preference::Compare { baseline, strict } if !has_baseline_option => {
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
        // These go in front, because the later of two uses of an option is the one that counts.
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
    fn criterions_options_are_translated_and_the_rest_are_passed_on() {
        let line = "sort -s a -bb -c=never --noise-threshold 0.05 --quick \
            --colour auto -n --nresamples=9 --seed 1 -- -v --bench";
        let found = translate(line).unwrap();
        let ours = "sort --save-baseline=a --baseline=b --color=never --threshold=5 \
            --preset=quick --color=auto --seed 1 -- -v --bench";
        assert_eq!(
            found.invocation.arguments,
            ours.split(' ').collect::<Vec<_>>()
        );
        assert_eq!(found.ignored, ["--noplot", "--nresamples"]);
    }

    #[test]
    fn the_error_for_a_bad_value_names_the_option() {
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
    fn the_command_line_overrides_the_code() {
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
