//! The ways to declare benchmarks that Criterion had up to 0.3.

use crate::bencher::Bencher;
use crate::benchmark_id::BenchmarkId;
use crate::criterion::Criterion;
use crate::measurement::{Measurement, WallTime};
use crate::setters::{group_setters, setters};
use crate::settings::Settings;
use crate::throughput::Throughput;
use std::fmt::Debug;

type Closure<I, M> = Box<dyn FnMut(&mut Bencher<'_, M>, &I)>;
type ThroughputFn<T> = Box<dyn Fn(&T) -> Throughput>;

/// A named function of an input, for [`Criterion::bench_functions`].
pub struct Fun<I: Debug, M: Measurement = WallTime> {
    name: String,
    closure: Closure<I, M>,
}

impl<I: Debug, M: Measurement> Fun<I, M> {
    /// Gives the function `f` a name.
    pub fn new<F>(name: &str, f: F) -> Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I) + 'static,
    {
        Self {
            name: name.to_owned(),
            closure: Box::new(f),
        }
    }
}

/// A set of benchmarks that can be passed to [`Criterion::bench`].
pub trait BenchmarkDefinition<M: Measurement = WallTime>: Sized {
    /// Declares its benchmarks as a group.
    fn run(self, group_id: &str, c: &mut Criterion<M>);
}

/// Functions that are each measured at the same parameters. A parameter is named by its `Debug`
/// text, or left out of the name if it is the only one.
pub struct ParameterizedBenchmark<T: Debug, M: Measurement = WallTime> {
    settings: Settings,
    functions: Vec<Fun<T, M>>,
    parameters: Vec<T>,
    throughput: Option<ThroughputFn<T>>,
}

impl<T: Debug, M: Measurement> ParameterizedBenchmark<T, M> {
    fn from_parts(functions: Vec<Fun<T, M>>, parameters: Vec<T>) -> Self {
        Self {
            settings: Settings::default(),
            functions,
            parameters,
            throughput: None,
        }
    }

    /// Starts with one function, which is measured at each of `parameters`.
    pub fn new<S, F, I>(id: S, f: F, parameters: I) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>, &T) + 'static,
        I: IntoIterator<Item = T>,
    {
        Self::from_parts(Vec::new(), parameters.into_iter().collect()).with_function(id, f)
    }

    /// Adds a function.
    #[must_use]
    pub fn with_function<S, F>(mut self, id: S, f: F) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>, &T) + 'static,
    {
        self.functions.push(Fun::new(&id.into(), f));
        self
    }

    /// Sets how much work one call does at each parameter.
    #[must_use]
    pub fn throughput<F>(self, throughput: F) -> Self
    where
        F: Fn(&T) -> Throughput + 'static,
    {
        Self {
            throughput: Some(Box::new(throughput)),
            ..self
        }
    }

    setters!(Self);
    group_setters!(Self);
}

impl<T: Debug, M: Measurement> BenchmarkDefinition<M> for ParameterizedBenchmark<T, M> {
    fn run(self, group_id: &str, c: &mut Criterion<M>) {
        let mut group = c.benchmark_group(group_id);
        group.settings = self.settings;
        // A single function that is named after the group does not repeat that name.
        let omits_function_name = matches!(&self.functions[..], [only] if only.name == group_id);
        for Fun { name, mut closure } in self.functions {
            for value in &self.parameters {
                let function = (!omits_function_name).then(|| name.clone());
                let parameter = (self.parameters.len() > 1).then(|| format!("{value:?}"));
                group.throughput = self.throughput.as_ref().map(|size| size(value));
                group.bench_with_input(
                    BenchmarkId {
                        function,
                        parameter,
                    },
                    value,
                    &mut closure,
                );
            }
        }
    }
}

/// Functions that are measured without a parameter.
pub struct Benchmark<M: Measurement = WallTime> {
    settings: Settings,
    functions: ParameterizedBenchmark<(), M>,
}

impl<M: Measurement> Benchmark<M> {
    /// Starts with one function.
    pub fn new<S, F>(id: S, f: F) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>) + 'static,
    {
        let functions = ParameterizedBenchmark::from_parts(Vec::new(), vec![()]);
        Self {
            settings: Settings::default(),
            functions,
        }
        .with_function(id, f)
    }

    /// Adds a function.
    #[must_use]
    pub fn with_function<S, F>(self, id: S, mut f: F) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>) + 'static,
    {
        Self {
            functions: self
                .functions
                .with_function(id, move |bencher, ()| f(bencher)),
            ..self
        }
    }

    /// Sets how much work one call does.
    #[must_use]
    pub fn throughput(self, throughput: Throughput) -> Self {
        Self {
            functions: self.functions.throughput(move |()| throughput.clone()),
            ..self
        }
    }

    setters!(Self);
    group_setters!(Self);
}

impl<M: Measurement> BenchmarkDefinition<M> for Benchmark<M> {
    fn run(self, group_id: &str, c: &mut Criterion<M>) {
        ParameterizedBenchmark {
            settings: self.settings,
            ..self.functions
        }
        .run(group_id, c);
    }
}

// These methods are here so that `criterion` need not import this file, which depends on it.
impl<M: Measurement> Criterion<M> {
    /// Declares a [`Benchmark`] or a [`ParameterizedBenchmark`] as a group.
    pub fn bench<B: BenchmarkDefinition<M>>(&mut self, group_id: &str, benchmark: B) -> &mut Self {
        benchmark.run(group_id, self);
        self
    }

    /// Declares one function at each of `inputs`.
    pub fn bench_function_over_inputs<I, F>(&mut self, id: &str, f: F, inputs: I) -> &mut Self
    where
        I: IntoIterator<Item: Debug>,
        F: FnMut(&mut Bencher<'_, M>, &I::Item) + 'static,
    {
        self.bench(id, ParameterizedBenchmark::new(id, f, inputs))
    }

    /// Declares several functions on one input.
    pub fn bench_functions<I: Debug>(
        &mut self,
        id: &str,
        funs: Vec<Fun<I, M>>,
        input: I,
    ) -> &mut Self {
        self.bench(id, ParameterizedBenchmark::from_parts(funs, vec![input]))
    }
}
