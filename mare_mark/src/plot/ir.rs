//! The Plot IR: what a plot shows, with nothing about pixels.

use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// The version of the Plot IR. Within one, the JSON only gains fields and kinds.
pub const PLOT_VERSION: u32 = 1;

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        PLOT_VERSION => Ok(PLOT_VERSION),
        other => Err(D::Error::custom(format!(
            "plot_version is {other}, and this build reads {PLOT_VERSION}"
        ))),
    }
}

/// The question that a plot answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlotKind {
    /// How time grows with the scale.
    Scaling,
    /// How the times of single batches are spread.
    RawDistribution,
    /// Whether times drifted while they were measured.
    BlockOrder,
    /// Where differences and their intervals lie against the threshold.
    Interval,
    /// Which batches lie outside the fences.
    Outlier,
    /// How time has changed across runs, and where.
    ChangePoint,
    /// Which implementation wins at which scale.
    Heatmap,
    /// Which implementations no other beats on both of two costs.
    Pareto,
}

/// What an axis counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// A plain number.
    #[default]
    Number,
    /// Nanoseconds.
    Nanoseconds,
    /// Bytes.
    Bytes,
    /// A multiple of some reference. It is labelled as a change in percent while it is near 1.
    Ratio,
}

/// How an axis places values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Spacing {
    /// Equal differences are equally far apart.
    #[default]
    Linear,
    /// Equal ratios are equally far apart. Only positive values have a place.
    Log,
    /// A value is an index into these names. They run from the left, or from the top.
    Categories(Vec<String>),
}

/// One axis of a plot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// What it counts.
    pub unit: Unit,
    /// How it places values.
    pub spacing: Spacing,
    /// The values to label, in place of round numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>, unit: Unit) -> Self {
        Self {
            label: label.into(),
            unit,
            ..Self::default()
        }
    }

    /// A logarithmic axis.
    pub fn log(label: impl Into<String>, unit: Unit) -> Self {
        Self {
            spacing: Spacing::Log,
            ..Self::linear(label, unit)
        }
    }

    /// A logarithmic axis if `values` are positive and span more than a factor of ten, else a linear one.
    pub(crate) fn fitting(label: impl Into<String>, unit: Unit, values: &[f64]) -> Self {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let is_wide = least > 0.0 && values.iter().any(|value| *value > least * 10.0);
        if is_wide {
            Self::log(label, unit)
        } else {
            Self::linear(label, unit)
        }
    }

    /// An axis of names.
    pub fn categories(label: impl Into<String>, names: Vec<String>) -> Self {
        Self {
            spacing: Spacing::Categories(names),
            ..Self::linear(label, Unit::Number)
        }
    }
}

/// How a series is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mark {
    /// A line with a marker at each point. Ranges lie along `y`, as a band.
    Line,
    /// A thin line alone.
    Trace,
    /// A thin staircase, down and to the right.
    Steps,
    /// Markers. Ranges lie along `x`, as whiskers.
    Points,
    /// A bar along `x` for each point, with its range as a whisker. `y` is a category.
    Bars,
    /// An outline that stands on the category `y`, as high at each `x` as the point's `value`.
    Ridge,
    /// A cell for each point, shaded by its `value`: a multiple of the best, so 1 or more.
    Cells,
}

/// What a series stands for, which decides its colour and its marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tone {
    /// One of several peers. An implementation keeps its index in every plot of its case.
    Peer(usize),
    /// An improvement.
    Better,
    /// A regression.
    Worse,
    /// No difference that matters.
    Level,
    /// Context, or what nothing can be concluded from.
    Muted,
}

/// One datum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Point {
    /// Its place on the horizontal axis.
    pub x: f64,
    /// Its place on the vertical axis.
    pub y: f64,
    /// The low and high ends of its range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<(f64, f64)>,
    /// A third quantity, for ridges and cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// Text to show with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

impl Point {
    /// A point with only a place.
    pub fn new(x: f64, y: f64) -> Self {
        Self {
            x,
            y,
            ..Self::default()
        }
    }

    /// Sets the range.
    #[must_use]
    pub fn range(self, range: Option<(f64, f64)>) -> Self {
        Self { range, ..self }
    }

    /// Sets the third quantity.
    #[must_use]
    pub fn value(self, value: f64) -> Self {
        Self {
            value: Some(value),
            ..self
        }
    }

    /// Sets the text.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
            ..self
        }
    }
}

/// Points that are drawn alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Series {
    /// Its entry in the legend; empty for none.
    pub name: String,
    /// How it is drawn.
    pub mark: Mark,
    /// What it stands for.
    pub tone: Tone,
    /// Its data.
    pub points: Vec<Point>,
}

impl Series {
    /// A series of these points.
    pub fn new(name: impl Into<String>, mark: Mark, tone: Tone, points: Vec<Point>) -> Self {
        Self {
            name: name.into(),
            mark,
            tone,
            points,
        }
    }
}

/// A plot as data.
///
/// ```
/// use mare_mark::plot::{Axis, Mark, Plot, PlotKind, Point, Series, Tone, Unit};
///
/// let (x, y) = (Axis::log("keys", Unit::Number), Axis::log("time per call", Unit::Nanoseconds));
/// let mut plot = Plot::new(PlotKind::Scaling, "Time by scale", x, y);
/// let points = vec![Point::new(16.0, 140.0), Point::new(1024.0, 9_100.0)];
/// plot.series.push(Series::new("stable", Mark::Line, Tone::Peer(0), points));
/// assert_eq!(serde_json::from_str::<Plot>(&plot.to_json()).unwrap(), plot);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plot {
    /// The [`PLOT_VERSION`] that it was written in.
    #[serde(deserialize_with = "known_version")]
    pub plot_version: u32,
    /// The question that it answers.
    pub kind: PlotKind,
    /// The bench target that it is about.
    #[serde(default)]
    pub suite: String,
    /// The case that it is about.
    #[serde(default)]
    pub case: String,
    /// A heading.
    pub title: String,
    /// How to read it, and what it leaves out.
    #[serde(default)]
    pub caption: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The ratios between which a difference does not matter: a band on a [`Unit::Ratio`] axis, or the cells that tie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<(f64, f64)>,
    /// Its data, from back to front.
    pub series: Vec<Series>,
}

impl Plot {
    /// A plot with no data yet.
    pub fn new(kind: PlotKind, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (suite, case, caption) = Default::default();
        let (title, series) = (title.into(), Vec::new());
        Self {
            plot_version: PLOT_VERSION,
            kind,
            suite,
            case,
            title,
            caption,
            x,
            y,
            threshold: None,
            series,
        }
    }

    /// The plot as one line of JSON.
    pub fn to_json(&self) -> String {
        crate::model::json::to_string(self)
    }
}
