//! `Criterion`, the root of a bench file's configuration.

use crate::group::{BenchmarkGroup, BenchmarkId};
use crate::measurement::{Measurement, WallTime};
use crate::profiler::{ExternalProfiler, Profiler};
use crate::run::{self, Listed, Preference};
use crate::settings::{Settings, setters};
use crate::{Bencher, PlottingBackend};
use regex_lite::Regex;
use std::path::Path;
use std::time::Duration;

/// Which benchmarks exist, as far as a [`Criterion`] is concerned. The command line chooses among those.
#[derive(Debug, Clone)]
pub enum BenchmarkFilter {
    /// All.
    AcceptAll,
    /// Those whose names match. The expression is of the crate `regex-lite`.
    Regex(Regex),
    /// The one of this name.
    Exact(String),
    /// None.
    RejectAll,
}

impl BenchmarkFilter {
    pub(crate) fn accepts(&self, name: &str) -> bool {
        match self {
            Self::AcceptAll => true,
            Self::Regex(regex) => regex.is_match(name),
            Self::Exact(exact) => exact == name,
            Self::RejectAll => false,
        }
    }
}

/// Declares benchmarks, and holds the settings that they share.
///
/// In the process that Cargo started, making the first one carries out the whole run, and exits.
pub struct Criterion<M: Measurement = WallTime> {
    pub(crate) settings: Settings,
    pub(crate) filter: BenchmarkFilter,
    pub(crate) measurement: M,
    pub(crate) profiler: Box<dyn Profiler>,
}

impl Default for Criterion {
    fn default() -> Self {
        run::begin(None);
        let profiler = Box::new(ExternalProfiler);
        Self {
            settings: Settings::default(),
            filter: BenchmarkFilter::AcceptAll,
            measurement: WallTime,
            profiler,
        }
    }
}

impl<M: Measurement> Criterion<M> {
    setters!(Self);

    /// Measures with another clock.
    pub fn with_measurement<M2: Measurement>(self, m: M2) -> Criterion<M2> {
        Criterion {
            settings: self.settings,
            filter: self.filter,
            measurement: m,
            profiler: self.profiler,
        }
    }

    /// Sets what is started and stopped around each benchmark under `--profile-time`.
    #[must_use]
    pub fn with_profiler<P: Profiler + 'static>(self, p: P) -> Self {
        Self {
            profiler: Box::new(p),
            ..self
        }
    }

    /// Leaves out the benchmarks whose names do not match a regular expression.
    ///
    /// # Panics
    ///
    /// If `filter` is not one.
    #[must_use]
    pub fn with_filter<S: Into<String>>(self, filter: S) -> Self {
        let filter = filter.into();
        let regex = Regex::new(&filter)
            .unwrap_or_else(|error| panic!("`{filter}` is no regular expression: {error}"));
        self.with_benchmark_filter(BenchmarkFilter::Regex(regex))
    }

    /// Leaves out the benchmarks that `filter` does not accept.
    #[must_use]
    pub fn with_benchmark_filter(self, filter: BenchmarkFilter) -> Self {
        Self { filter, ..self }
    }

    fn preferring(self, preference: Preference) -> Self {
        run::list(&Listed::Preference(preference));
        self
    }

    fn ignoring(self, setting: &str) -> Self {
        run::ignore(setting);
        self
    }

    /// As `--save-baseline`, for the whole executable, unless the command line says what to do with baselines.
    #[must_use]
    pub fn save_baseline(self, baseline: String) -> Self {
        self.preferring(Preference::Save(baseline))
    }

    /// As `--baseline`, or `--baseline-lenient` if not `strict`, on the same terms.
    #[must_use]
    pub fn retain_baseline(self, baseline: String, strict: bool) -> Self {
        self.preferring(Preference::Compare { baseline, strict })
    }

    /// As `--color`, unless the command line has that.
    #[must_use]
    pub fn with_output_color(self, enabled: bool) -> Self {
        self.preferring(Preference::Color(enabled))
    }

    /// As `--profile-time`, for the whole executable, unless the command line has that.
    #[must_use]
    pub fn profile_time(self, profile_time: Option<Duration>) -> Self {
        profile_time
            .into_iter()
            .map(Preference::Profile)
            .fold(self, Self::preferring)
    }

    /// Has no effect, and the run says so: the variable `MARE_MARK_HOME` moves the output.
    #[must_use]
    pub fn output_directory(self, _path: &Path) -> Self {
        self.ignoring("output_directory")
    }

    /// Has no effect, and the run says so.
    #[must_use]
    pub fn plotting_backend(self, _backend: PlottingBackend) -> Self {
        self.ignoring("plotting_backend")
    }

    /// Has no effect, and the run says so: the report always has plots.
    #[must_use]
    pub fn without_plots(self) -> Self {
        self.ignoring("without_plots")
    }

    /// The report always has plots.
    #[must_use]
    pub fn with_plots(self) -> Self {
        self
    }

    /// Always true.
    pub fn can_plot(&self) -> bool {
        true
    }

    /// Leaves it to the command line whether to measure. An executable that never calls this measures even without
    /// `--bench`, but it reads the other options all the same.
    #[must_use]
    pub fn configure_from_args(self) -> Self {
        self.preferring(Preference::FromArguments)
    }

    /// Does nothing: the summary and the report are written with or without it.
    pub fn final_summary(&self) {}

    /// Starts a group. Those of its functions that share a parameter are ranked against each other.
    ///
    /// # Panics
    ///
    /// If `group_name` is empty.
    #[track_caller]
    pub fn benchmark_group<S: Into<String>>(&mut self, group_name: S) -> BenchmarkGroup<'_, M> {
        BenchmarkGroup::new(self, group_name.into())
    }

    /// Declares a benchmark that stands alone.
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
