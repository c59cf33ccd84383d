//! `Criterion`: the type with which a bench file configures its run and declares its benchmarks.

use crate::bencher::Bencher;
use crate::benchmark_id::BenchmarkId;
use crate::config::Config;
use crate::filter::BenchmarkFilter;
use crate::group::BenchmarkGroup;
use crate::ignored_settings::PlottingBackend;
use crate::measurement::{Measurement, WallTime};
use crate::profiler::{ExternalProfiler, Profiler};
use crate::run::{self, Preference};
use crate::saved::DEFAULT_BASELINE;
use crate::setters::setters;
use crate::settings::Settings;
use regex_lite::Regex;
use std::path::{self, Path};
use std::time::Duration;

/// Declares benchmarks, and holds the settings that they share.
///
/// In the process that Cargo started, creating the first `Criterion` carries out the whole run. A
/// hand-written `main` then goes on to its end, and each selected closure is called once more.
/// Inside a `#[test]`, each benchmark is instead measured as it is declared, in the test's thread.
pub struct Criterion<M: Measurement = WallTime> {
    settings: Settings,
    config: Config<M>,
}

impl Default for Criterion {
    fn default() -> Self {
        run::begin(None);
        Self {
            settings: Settings::default(),
            config: Config {
                filter: None,
                reads_arguments: false,
                output_directory: None,
                saves_as: Some(DEFAULT_BASELINE.to_owned()),
                measurement: WallTime,
                profiler: Box::new(ExternalProfiler),
            },
        }
    }
}

impl<M: Measurement> Criterion<M> {
    setters!(Self);

    /// Measures with another clock, or measures something other than time.
    pub fn with_measurement<M2: Measurement>(self, m: M2) -> Criterion<M2> {
        Criterion {
            settings: self.settings,
            config: Config {
                filter: self.config.filter,
                reads_arguments: self.config.reads_arguments,
                output_directory: self.config.output_directory,
                saves_as: self.config.saves_as,
                measurement: m,
                profiler: self.config.profiler,
            },
        }
    }

    /// Sets the profiler that is started and stopped around each benchmark under `--profile-time`.
    #[must_use]
    pub fn with_profiler<P: Profiler + 'static>(mut self, p: P) -> Self {
        self.config.profiler = Box::new(p);
        self
    }

    /// Selects the benchmarks whose names match a regular expression, as
    /// [`with_benchmark_filter`](Self::with_benchmark_filter) does.
    ///
    /// # Panics
    ///
    /// If `filter` is not a valid regular expression.
    #[must_use]
    pub fn with_filter<S: Into<String>>(self, filter: S) -> Self {
        let filter = filter.into();
        let regex = Regex::new(&filter)
            .unwrap_or_else(|error| panic!("`{filter}` is not a regular expression: {error}"));
        self.with_benchmark_filter(BenchmarkFilter::Regex(regex))
    }

    /// Selects the benchmarks that `filter` accepts, whatever filters the command line has. A later
    /// call of [`configure_from_args`](Self::configure_from_args) undoes this, and
    /// `criterion_group!` makes such a call on its `config`.
    #[must_use]
    pub fn with_benchmark_filter(mut self, filter: BenchmarkFilter) -> Self {
        self.config.filter = Some(filter);
        self
    }

    /// Passes a setting for the whole run on to the supervisor.
    fn with_preference(self, preference: Preference) -> Self {
        run::add_preference(preference);
        self
    }

    /// Has the run print a note that `setting` has no effect.
    fn with_ignored_setting(self, setting: &str) -> Self {
        run::report_ignored(setting);
        self
    }

    /// Acts like `--save-baseline` for the whole executable, unless the command line has an option
    /// about baselines.
    #[must_use]
    pub fn save_baseline(mut self, baseline: String) -> Self {
        self.config.saves_as = Some(baseline.clone());
        self.with_preference(Preference::Save(baseline))
    }

    /// Acts like `--baseline` for the whole executable, or like `--baseline-lenient` if `strict` is
    /// false, unless the command line has an option about baselines.
    #[must_use]
    pub fn retain_baseline(mut self, baseline: String, strict: bool) -> Self {
        self.config.saves_as = None;
        self.with_preference(Preference::Compare { baseline, strict })
    }

    /// Acts like `--color`, unless the command line has that option.
    #[must_use]
    pub fn with_output_color(self, enabled: bool) -> Self {
        self.with_preference(Preference::Color(enabled))
    }

    /// Acts like `--profile-time` for the whole executable, unless the command line has that
    /// option.
    #[must_use]
    pub fn profile_time(self, profile_time: Option<Duration>) -> Self {
        profile_time
            .into_iter()
            .map(Preference::Profile)
            .fold(self, Self::with_preference)
    }

    /// Writes Criterion's files to `path` instead of `target/criterion`. The variable
    /// `MARE_MARK_HOME` moves the record and the report.
    #[must_use]
    pub fn output_directory(mut self, path: &Path) -> Self {
        self.config.output_directory = Some(path::absolute(path).unwrap_or(path.to_owned()));
        self
    }

    /// Has no effect, and the run prints a note that says so.
    #[must_use]
    pub fn plotting_backend(self, _backend: PlottingBackend) -> Self {
        self.with_ignored_setting("plotting_backend")
    }

    /// Has no effect, and the run prints a note that says so. The report always has plots.
    #[must_use]
    pub fn without_plots(self) -> Self {
        self.with_ignored_setting("without_plots")
    }

    /// Does nothing, because the report always has plots.
    #[must_use]
    pub fn with_plots(self) -> Self {
        self
    }

    /// Always returns true.
    pub fn can_plot(&self) -> bool {
        true
    }

    /// Lets the command line decide whether to measure, and drops any filter that the code has set.
    /// An executable that never calls this measures even without `--bench`. The other options are
    /// read either way.
    #[must_use]
    pub fn configure_from_args(mut self) -> Self {
        (self.config.filter, self.config.reads_arguments) = (None, true);
        self.with_preference(Preference::FromArguments)
    }

    /// Does nothing. The summary and the report are written whether or not it is called.
    pub fn final_summary(&self) {}

    /// Starts a group of benchmarks. The group's functions are ranked against each other at each
    /// parameter that they share.
    ///
    /// # Panics
    ///
    /// If `group_name` is empty.
    #[track_caller]
    pub fn benchmark_group<S: Into<String>>(&mut self, group_name: S) -> BenchmarkGroup<'_, M> {
        BenchmarkGroup::new(&mut self.config, self.settings, group_name.into())
    }

    /// Declares a benchmark that is not in a group.
    #[track_caller]
    pub fn bench_function<F>(&mut self, id: &str, mut f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.benchmark_group(id).declare(
            BenchmarkId {
                function: None,
                parameter: None,
            },
            &mut f,
        );
        self
    }

    /// Declares a benchmark at one parameter. Those with the same function name are shown together.
    #[track_caller]
    pub fn bench_with_input<F, I>(&mut self, id: BenchmarkId, input: &I, mut f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
        I: ?Sized,
    {
        let BenchmarkId {
            function,
            mut parameter,
        } = id;
        let group = function.or_else(|| parameter.take()).unwrap_or_default();
        let id = BenchmarkId {
            function: None,
            parameter,
        };
        self.benchmark_group(group)
            .bench_with_input(id, input, &mut f);
        self
    }
}
