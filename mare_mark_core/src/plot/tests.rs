//! Tests of which plots a case gets and what they contain, and that any plot can be drawn.

use super::*;
use crate::analysis::synthetic::SyntheticRun;
use crate::analysis::{MergedRuns, RunResults, Spread};
use crate::generator::Rng;
use crate::model::{Allocations, Event, Metrics, Phase, ValidationStatus};

/// Merges the runs, and returns all plots of the first case.
fn plots(synthetic_runs: &[&SyntheticRun]) -> Vec<Plot> {
    let runs: Vec<RunResults> = synthetic_runs
        .iter()
        .map(|synthetic| synthetic.results())
        .collect();
    let spreads: Vec<_> = runs.iter().map(Spread::of_run).collect();
    let plots = CasePlots::new(
        &MergedRuns::new(&runs.iter().collect::<Vec<_>>()).cases[0],
        &spreads,
    );
    [plots.results, plots.diagnostics].concat()
}

fn find(plots: &[Plot], kind: PlotKind) -> &Plot {
    plots
        .iter()
        .find(|plot| plot.kind == kind)
        .unwrap_or_else(|| panic!("no {kind:?} plot"))
}

/// Returns a run of three implementations. `a` is slow and allocates nothing. `b` is fast,
/// allocates, and has one slow batch. `c` is worse than both in time and in allocations.
fn three_implementations(serial: u32, scales: &[&str]) -> SyntheticRun {
    let mut synthetic = SyntheticRun::numbered("x", serial);
    synthetic.case("case", &["a", "b", "c"], scales);
    for scale in scales {
        for (name, ns, bytes) in [("a", 200.0, 0.0), ("b", 100.0, 64.0), ("c", 300.0, 128.0)] {
            synthetic.check(name, scale, ValidationStatus::Valid, "");
            synthetic.blocks(name, scale, 0, |block| {
                if name == "b" && block == 9 {
                    3.0 * ns
                } else {
                    ns
                }
            });
            let allocations = Some(Allocations {
                bytes,
                ..Default::default()
            });
            let (case, implementation, scale) =
                (synthetic.case_id(), name.to_owned(), (*scale).to_owned());
            synthetic.push(Event::Metrics(Metrics {
                case,
                implementation,
                scale,
                allocations,
                ..Default::default()
            }));
        }
    }
    synthetic
}

#[test]
fn all_eight_kinds_come_from_events() {
    use PlotKind::*;
    let plots = plots(&[
        &three_implementations(1, &["4", "4096"]),
        &three_implementations(2, &["4", "4096"]),
    ]);
    for kind in [
        Scaling,
        RawDistribution,
        BlockOrder,
        Interval,
        Outlier,
        ChangePoint,
        Heatmap,
        Pareto,
    ] {
        let plot = find(&plots, kind);
        assert_eq!(
            crate::model::json::from_str::<Plot>(&plot.to_json()).unwrap(),
            *plot
        );
        assert!(plot.to_svg().contains(&plot.title) && plot.to_svg().ends_with("</svg>"));
    }
    assert_eq!(find(&plots, Scaling).x.spacing, Spacing::Log);
    let front: Vec<_> = find(&plots, Pareto).series[0]
        .points
        .iter()
        .map(|point| (point.x.round(), point.y))
        .collect();
    assert_eq!(front, [(100.0, 64.0), (200.0, 0.0)]);
    let cells: Vec<_> = find(&plots, Heatmap).series[0]
        .points
        .iter()
        .map(|cell| cell.value.unwrap().round())
        .collect();
    assert_eq!(cells, [2.0, 1.0, 3.0, 2.0, 1.0, 3.0]);
    assert_eq!(
        find(&plots, Heatmap).series[0].points[1].label.as_deref(),
        Some("wins")
    );
}

#[test]
fn a_single_steady_benchmark_has_only_plots_of_its_batches() {
    let mut synthetic = SyntheticRun::new("x");
    synthetic.case("a", &["a"], &[]).passes("a", "", 50.0);
    let kinds = |synthetic: &SyntheticRun| {
        plots(&[synthetic])
            .iter()
            .map(|plot| plot.kind)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        kinds(&synthetic),
        [PlotKind::RawDistribution, PlotKind::BlockOrder]
    );
    assert_eq!(
        kinds(synthetic.edit(|observation| observation.elapsed_us = 0.05)),
        []
    );
}

#[test]
fn numeric_scales_get_a_numeric_axis_and_others_get_bars_in_declared_order() {
    let numbers = plots(&[&three_implementations(1, &["10", "-1", "0", "64"])]);
    let scaling = find(&numbers, PlotKind::Scaling);
    assert_eq!(scaling.x.spacing, Spacing::Linear);
    assert_eq!(
        scaling.series[0]
            .points
            .iter()
            .map(|point| point.x)
            .collect::<Vec<_>>(),
        [-1.0, 0.0, 10.0, 64.0]
    );
    let words = plots(&[&three_implementations(1, &["small", "large"])]);
    let scaling = find(&words, PlotKind::Scaling);
    let Spacing::Categories(names) = &scaling.y.spacing else {
        panic!("{:?}", scaling.y)
    };
    assert_eq!(
        (scaling.series[0].mark, &*names[0], &*names[5]),
        (Mark::Bars, "a / small", "c / large")
    );
}

#[test]
fn invalid_discarded_exploratory_and_failed_data_change_no_plot() {
    let clean = three_implementations(1, &["1", "2"]);
    let mut dirty = three_implementations(1, &["1", "2"]);
    let Some(Event::Observation(usable)) = dirty
        .events
        .iter()
        .find(|event| matches!(event, Event::Observation(_)))
        .cloned()
    else {
        panic!("no observation")
    };
    let mut unusable = [(); 3].map(|()| crate::model::Observation {
        elapsed_us: 7e6,
        ..usable.clone()
    });
    unusable[0].valid = Some(false);
    unusable[1].batch_sink = Some("discarded:noise".to_owned());
    unusable[2].phase = Phase::Exploratory;
    dirty.events.extend(unusable.map(Event::Observation));
    assert_eq!(plots(&[&dirty]), plots(&[&clean]));

    let mut failing = SyntheticRun::new("x");
    failing.case("case", &["a", "b", "broken"], &["1", "2"]);
    for scale in ["1", "2"] {
        failing
            .passes("a", scale, 9.0)
            .passes("b", scale, 5.0)
            .passes("broken", scale, 1.0);
        failing.check("broken", scale, ValidationStatus::Invalid, "");
    }
    let plots = plots(&[&failing]);
    assert!(plots.len() > 3 && plots.iter().all(|plot| !plot.to_json().contains("broken")));
}

#[test]
fn an_unchecked_or_differing_implementation_is_never_drawn_as_a_win() {
    let mut synthetic = SyntheticRun::new("x");
    synthetic.case("case", &["a", "b", "c"], &["1", "2"]);
    for scale in ["1", "2"] {
        synthetic
            .passes("a", scale, 9.0)
            .blocks("b", scale, 0, |_| 5.0)
            .blocks("c", scale, 0, |_| 1.0);
        synthetic.check("c", scale, ValidationStatus::ExpectedDifference, "");
    }
    let plots = plots(&[&synthetic]);
    let tones: Vec<_> = find(&plots, PlotKind::Interval)
        .series
        .iter()
        .map(|series| (&*series.name, series.tone))
        .collect();
    assert_eq!(tones, [("faster, unchecked", Tone::Muted)]);
    let heatmap = find(&plots, PlotKind::Heatmap);
    assert_eq!(
        heatmap.y.spacing,
        Spacing::Categories(vec!["a".to_owned(), "b (unchecked)".to_owned()])
    );
    assert!(!heatmap.to_json().contains("\"wins\""));
}

#[test]
fn an_older_row_from_another_machine_is_in_no_plot() {
    let (mut older, mut newer) = (
        three_implementations(1, &["1", "2", "3"]),
        three_implementations(2, &["1", "2", "3"]),
    );
    newer.start.plan[0].benchmarks.truncate(6);
    let points = |older: &SyntheticRun| {
        find(&plots(&[older, &newer]), PlotKind::Scaling).series[0]
            .points
            .len()
    };
    assert_eq!(points(&older), 3);
    older.start.environment.performance.cpu = Some("other".to_owned());
    assert_eq!(points(&older), 2);
}

#[test]
fn any_numbers_can_be_drawn() {
    let values = [
        0.0,
        -0.0,
        1.0,
        1.0 + 1e-15,
        -3.5,
        1e-300,
        5e-324,
        1e18,
        1e299,
        f64::MAX,
        f64::MIN,
        f64::INFINITY,
        f64::NAN,
    ];
    let marks = [
        Mark::Line,
        Mark::Trace,
        Mark::Steps,
        Mark::Points,
        Mark::Bars,
        Mark::Ridge,
        Mark::Cells,
    ];
    let mut rng = Rng::new(1);
    let mut pick = |count: usize| rng.range(0..count);
    for _ in 0..3_000 {
        let [x, y] = [(); 2].map(|()| {
            let unit = [Unit::Number, Unit::Nanoseconds, Unit::Bytes, Unit::Ratio][pick(4)];
            let names = Axis::categories("", vec!["n".to_owned(); pick(3)]);
            [Axis::linear("", unit), Axis::log("", unit), names][pick(3)].clone()
        });
        let mut plot = Plot::new(PlotKind::Scaling, "", x, y);
        plot.threshold = (pick(2) == 0).then(|| (values[pick(13)], values[pick(13)]));
        let point = |_| {
            let [x, y, low, high, value] = [(); 5].map(|()| values[pick(13)]);
            Point::new(x, y)
                .range(Some((low, high)))
                .value(value)
                .label("p")
        };
        let points: Vec<Point> = (0..3).map(point).collect();
        plot.series.push(Series::new(
            "s",
            marks[pick(7)],
            Tone::Peer(pick(20)),
            points[..pick(4)].to_vec(),
        ));
        let svg = plot.to_svg();
        assert!(
            svg.len() < 20_000 && !svg.contains("NaN") && !svg.contains("inf"),
            "{plot:?}\n{svg}"
        );
    }
}
