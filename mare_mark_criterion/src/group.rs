//! Groups of benchmarks, and what names and sizes their members.

use crate::measurement::{self, Measurement};
use crate::run::{self, Declaration, Name};
use crate::settings::{Settings, group_setters, setters};
use crate::{Bencher, Criterion};
use mare_mark::__bridge::Work;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::hint::black_box;

/// How much one call does. Builds that disagree on it are not compared.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Throughput {
    /// Bits, which are reported as bytes.
    Bits(u64),
    /// Bytes.
    Bytes(u64),
    /// The same as [`Bytes`](Self::Bytes).
    BytesDecimal(u64),
    /// Items of any kind.
    Elements(u64),
    /// Both.
    ElementsAndBytes {
        /// The items.
        elements: u64,
        /// The bytes in all of them.
        bytes: u64,
    },
}

impl Throughput {
    pub(crate) fn work(&self) -> Work {
        let (bytes, elements) = match *self {
            Self::Bits(bits) => (Some(bits as f64 / 8.0), None),
            Self::Bytes(bytes) | Self::BytesDecimal(bytes) => (Some(bytes as f64), None),
            Self::Elements(elements) => (None, Some(elements as f64)),
            Self::ElementsAndBytes { elements, bytes } => {
                (Some(bytes as f64), Some(elements as f64))
            }
        };
        Work { bytes, elements }
    }
}

/// A benchmark's name within its group: a function, a parameter or both.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BenchmarkId {
    pub(crate) function: Option<String>,
    pub(crate) parameter: Option<String>,
}

impl BenchmarkId {
    /// `GROUP/FUNCTION/PARAMETER`.
    pub fn new<S: Into<String>, P: Display>(function_name: S, parameter: P) -> Self {
        Self {
            function: Some(function_name.into()),
            parameter: Some(parameter.to_string()),
        }
    }

    /// `GROUP/PARAMETER`.
    pub fn from_parameter<P: Display>(parameter: P) -> Self {
        Self {
            function: None,
            parameter: Some(parameter.to_string()),
        }
    }
}

/// A [`BenchmarkId`], or the name of a function.
pub trait IntoBenchmarkId {
    /// Converts it.
    fn into_benchmark_id(self) -> BenchmarkId;
}

impl IntoBenchmarkId for BenchmarkId {
    fn into_benchmark_id(self) -> BenchmarkId {
        self
    }
}

impl<S: Into<String>> IntoBenchmarkId for S {
    fn into_benchmark_id(self) -> BenchmarkId {
        BenchmarkId {
            function: Some(self.into()),
            parameter: None,
        }
    }
}

/// Benchmarks that belong together. A setting holds for those that are declared after it.
pub struct BenchmarkGroup<'a, M: Measurement> {
    criterion: &'a mut Criterion<M>,
    name: String,
    pub(crate) settings: Settings,
    pub(crate) throughput: Option<Throughput>,
}

impl<'a, M: Measurement> BenchmarkGroup<'a, M> {
    #[track_caller]
    pub(crate) fn new(criterion: &'a mut Criterion<M>, name: String) -> Self {
        assert!(
            !name.is_empty(),
            "the name of a group or a benchmark must not be empty"
        );
        Self {
            criterion,
            name,
            settings: Settings::default(),
            throughput: None,
        }
    }

    setters!(&mut Self);
    group_setters!(&mut Self);

    /// Says how much one call does.
    pub fn throughput(&mut self, throughput: Throughput) -> &mut Self {
        self.throughput = Some(throughput);
        self
    }

    /// Declares a benchmark. Only its own workers call `f`, once each.
    pub fn bench_function<ID: IntoBenchmarkId, F>(&mut self, id: ID, mut f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.declare(id.into_benchmark_id(), &mut f);
        self
    }

    /// Declares a benchmark that is handed `input`, out of the optimiser's sight.
    pub fn bench_with_input<ID: IntoBenchmarkId, F, I>(
        &mut self,
        id: ID,
        input: &I,
        mut f: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
        I: ?Sized,
    {
        self.declare(id.into_benchmark_id(), &mut |bencher| {
            f(bencher, black_box(input))
        });
        self
    }

    pub(crate) fn declare(
        &mut self,
        id: BenchmarkId,
        closure: &mut dyn FnMut(&mut Bencher<'_, M>),
    ) {
        let Criterion {
            settings,
            filter,
            measurement,
            profiler,
        } = &mut *self.criterion;
        let name = Name {
            group: self.name.clone(),
            function: id.function,
            parameter: id.parameter,
        };
        if filter.accepts(&name.to_string()) {
            let (throughput, settings) = (self.throughput.clone(), self.settings.or(*settings));
            let (measurement, unit) = (
                &*measurement,
                measurement::nanoseconds(measurement.formatter()),
            );
            run::declare(
                Declaration {
                    name,
                    throughput,
                    settings,
                },
                unit,
                &mut **profiler,
                &mut |driver| {
                    closure(&mut Bencher {
                        measurement,
                        driver,
                    });
                },
            );
        }
    }

    /// Ends the group, as dropping it does.
    pub fn finish(self) {}
}
