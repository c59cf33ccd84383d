//! The Plot IR (intermediate representation): a plot as serialisable data. It says what the plot
//! shows, and nothing about pixels.

use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// The version of the Plot IR. Within one version, the JSON can only gain fields and kinds.
pub const PLOT_VERSION: u32 = 1;

/// Reads the `plot_version` field, and refuses any version but the current one.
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
    /// How the times of single batches are distributed.
    RawDistribution,
    /// Whether times drifted while they were measured.
    BlockOrder,
    /// Where differences and their intervals lie, relative to the threshold.
    Interval,
    /// Which batches lie outside the outlier fences.
    Outlier,
    /// How time has changed across runs, and where.
    ChangePoint,
    /// Which implementation wins at which scale.
    Heatmap,
    /// How implementations trade one cost against another, and which are not beaten on both.
    Pareto,
}

/// The unit of an axis.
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
    /// Equal ratios are equally far apart. Only positive values can be shown.
    Log,
    /// Each value is an index into these names. The first name is at the left, or at the top.
    Categories(Vec<String>),
}

/// One axis of a plot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Axis {
    /// The name of the quantity that the axis measures.
    pub label: String,
    /// The unit of the values.
    pub unit: Unit,
    /// How the axis places values.
    pub spacing: Spacing,
    /// The values to label, and their labels. If this is empty, round numbers are labelled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Creates a linear axis.
    pub fn linear(label: impl Into<String>, unit: Unit) -> Self {
        Self {
            label: label.into(),
            unit,
            ..Self::default()
        }
    }

    /// Creates a logarithmic axis.
    pub fn log(label: impl Into<String>, unit: Unit) -> Self {
        Self {
            spacing: Spacing::Log,
            ..Self::linear(label, unit)
        }
    }

    /// Creates a logarithmic axis if `values` are positive and span more than a factor of ten, and
    /// a linear one otherwise.
    pub(crate) fn log_if_wide(label: &str, unit: Unit, values: &[f64]) -> Self {
        let min = values.iter().copied().fold(f64::INFINITY, f64::min);
        let is_wide = min > 0.0 && values.iter().any(|value| *value > min * 10.0);
        if is_wide {
            Self::log(label, unit)
        } else {
            Self::linear(label, unit)
        }
    }

    /// Creates an axis of names.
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
    /// A line with a marker at each point. The ranges are along `y`, and are drawn as a band.
    Line,
    /// A thin line, with markers only at its ends.
    Trace,
    /// A thin staircase that goes down and to the right.
    Steps,
    /// A marker at each point. The ranges are along `x`, and are drawn as whiskers.
    Points,
    /// A bar along `x` for each point, with its range as a whisker. `y` is a category.
    Bars,
    /// A filled curve in the row of the category `y`. Its height at each `x` is the point's
    /// `value`.
    Ridge,
    /// A cell for each point, shaded by its `value`. That is a multiple of the best value, so it is
    /// 1 or more.
    Cells,
}

/// What a series stands for, which decides its colour and its marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tone {
    /// One of several series of equal standing, by its index. An implementation has the same index
    /// in every plot of its case.
    Peer(usize),
    /// An improvement.
    Better,
    /// A regression.
    Worse,
    /// No difference that matters.
    Level,
    /// Background, or data from which nothing can be concluded.
    Muted,
}

/// One data point.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Point {
    /// The value on the horizontal axis.
    pub x: f64,
    /// The value on the vertical axis.
    pub y: f64,
    /// The low and high ends of the point's range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<(f64, f64)>,
    /// A third quantity, for ridges and cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The text to show with the point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

impl Point {
    /// Creates a point that has only coordinates.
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

/// Points that are drawn in the same style.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Series {
    /// The name in the legend. If it is empty, the legend leaves the series out.
    pub name: String,
    /// How the series is drawn.
    pub mark: Mark,
    /// What the series stands for.
    pub tone: Tone,
    /// The data.
    pub points: Vec<Point>,
}

impl Series {
    /// Creates a series of these points.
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
/// let x = Axis::log("keys", Unit::Number);
/// let y = Axis::log("time per call", Unit::Nanoseconds);
/// let mut plot = Plot::new(PlotKind::Scaling, "Time by scale", x, y);
/// let points = vec![Point::new(16.0, 140.0), Point::new(1024.0, 9_100.0)];
/// plot.series.push(Series::new("stable", Mark::Line, Tone::Peer(0), points));
/// assert_eq!(serde_json::from_str::<Plot>(&plot.to_json()).unwrap(), plot);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plot {
    /// The [`PLOT_VERSION`] that the plot was written in.
    #[serde(deserialize_with = "known_version")]
    pub plot_version: u32,
    /// The question that the plot answers.
    pub kind: PlotKind,
    /// The bench target that the plot is about.
    #[serde(default)]
    pub suite: String,
    /// The case that the plot is about.
    #[serde(default)]
    pub case: String,
    /// The heading.
    pub title: String,
    /// A text that says how to read the plot, and what it leaves out.
    #[serde(default)]
    pub caption: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The two ratios between which a difference does not matter. They are drawn as a band on a
    /// [`Unit::Ratio`] axis. In a heatmap, the cells within them tie with the best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<(f64, f64)>,
    /// The data, in drawing order from back to front.
    pub series: Vec<Series>,
}

impl Plot {
    /// Creates a plot with no data yet.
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

    /// Returns the plot as one line of JSON.
    pub fn to_json(&self) -> String {
        crate::model::json::to_string(self)
    }
}
