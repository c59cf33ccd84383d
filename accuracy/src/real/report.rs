//! What the rows on real suites have in common: they go through the suites, and report each half.

use super::selection::Selection;
use super::suites::{Half, Suite};
use crate::context::Context;
use crate::error::Result;
use crate::table::Line;
use std::time::Instant;

/// What a row found in one suite.
pub struct Measured<T> {
    pub selection: Selection,
    pub result: T,
}

/// The results of one row.
pub struct Report<T> {
    /// Every suite that belongs in the row, whether or not it was chosen.
    eligible: Vec<&'static Suite>,
    pub suites: Vec<Measured<T>>,
}

impl<T> Report<T> {
    /// Measures those of the `eligible` suites that the options choose.
    pub fn measure(
        cx: &Context,
        eligible: impl IntoIterator<Item = &'static Suite>,
        measure: impl Fn(&Selection) -> Result<T>,
    ) -> Result<Self> {
        let eligible: Vec<&Suite> = eligible.into_iter().collect();
        let mut suites = Vec::new();
        for &suite in eligible
            .iter()
            .filter(|suite| cx.options.suites.contains(suite))
        {
            let (started, selection) = (Instant::now(), Selection::new(cx, suite)?);
            let result = measure(&selection)?;
            let seconds = started.elapsed().as_secs_f64();
            eprintln!("{} took {seconds:.0} s", suite.name);
            suites.push(Measured { selection, result });
        }
        Ok(Self { eligible, suites })
    }

    /// Makes a line of the table for each half that has results. What the line covers is added to
    /// its `measure`.
    pub fn lines(&self, line: impl Fn(&[&T]) -> Line) -> Vec<Line> {
        let of_half = |half| {
            let measured = self
                .suites
                .iter()
                .filter(|it| it.selection.suite.half == half);
            let (selections, results): (Vec<_>, Vec<_>) =
                measured.map(|it| (&it.selection, &it.result)).unzip();
            (!results.is_empty()).then(|| {
                let line = line(&results);
                let measure = format!("{} ({})", line.measure, self.coverage(half, &selections));
                Line { measure, ..line }
            })
        };
        Half::BOTH.into_iter().filter_map(of_half).collect()
    }

    /// Says how much of a half was measured. If some suites were left out, it names the others.
    fn coverage(&self, half: Half, selections: &[&Selection]) -> String {
        let eligible = self
            .eligible
            .iter()
            .filter(|suite| suite.half == half)
            .count();
        let suites = if selections.len() == eligible {
            format!("all {eligible} suites")
        } else {
            let names: Vec<&str> = selections.iter().map(|it| it.suite.name).collect();
            format!("only {} of its {eligible} suites", names.join(", "))
        };
        let measured: usize = selections.iter().map(|it| it.names.len()).sum();
        let total: usize = selections.iter().map(|it| it.total).sum();
        format!(
            "{} half, {suites}, {measured} of their {total} benchmarks",
            half.name()
        )
    }

    /// A Markdown section with a line for each suite. `cells` gives those under `columns`.
    pub fn table_by_suite(
        &self,
        title: &str,
        columns: &[&str],
        cells: impl Fn(&T) -> Vec<String>,
    ) -> String {
        let line = |Measured { selection, result }: &Measured<T>| {
            let Suite {
                name,
                version,
                half,
                ..
            } = selection.suite;
            let count = selection.names.len().to_string();
            [
                vec![format!("{name} {version}"), half.name().to_owned(), count],
                cells(result),
            ]
            .concat()
        };
        let columns = [&["Suite", "Half", "Benchmarks"], columns].concat();
        crate::table::section(title, &columns, self.suites.iter().map(line))
    }
}
