//! Colour and columns for a terminal.

use super::plain;
use unicode_width::UnicodeWidthStr;

/// What a piece of text means, which decides its colour. The words always say it too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tone {
    #[default]
    Normal,
    Strong,
    Quiet,
    Good,
    Bad,
    Caution,
    Alarm,
}

impl Tone {
    /// `text`, made [`plain`], and in this tone if there is `color`.
    pub fn paint(self, text: &str, color: bool) -> String {
        let code = match self {
            _ if !color || text.is_empty() => return plain(text).into_owned(),
            Self::Normal => return plain(text).into_owned(),
            Self::Strong => "1",
            Self::Quiet => "2",
            Self::Good => "32",
            Self::Bad => "31",
            Self::Caution => "33",
            Self::Alarm => "1;31",
        };
        format!("\x1b[{code}m{}\x1b[0m", plain(text))
    }
}

/// Text and its tone.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Cell(pub String, pub Tone);

impl Cell {
    pub fn new(text: impl Into<String>, tone: Tone) -> Self {
        Self(text.into(), tone)
    }
}

/// How many columns of a terminal `text` takes once it is made [`plain`].
pub(super) fn width(text: &str) -> usize {
    plain(text).width()
}

/// `text`, with spaces after it up to `columns`.
pub(super) fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// A heading and the cells under it.
pub(super) struct Column {
    heading: Cell,
    cells: Vec<Cell>,
    width: usize,
    gap: usize,
    is_right_aligned: bool,
}

impl Column {
    /// Figures, aligned on the right. A `least` width keeps the tables of a run in line with each other.
    pub fn figures(heading: &str, least: usize, cells: Vec<Cell>) -> Self {
        let width = cells
            .iter()
            .map(|cell| width(&cell.0))
            .chain([least, width(heading)])
            .max()
            .unwrap_or(0);
        Self {
            heading: Cell::new(heading, Tone::Quiet),
            cells,
            width,
            gap: 2,
            is_right_aligned: true,
        }
    }

    /// Words that belong to the column before.
    pub fn remarks(heading: &str, least: usize, cells: Vec<Cell>) -> Self {
        Self {
            gap: 1,
            is_right_aligned: false,
            ..Self::figures(heading, least, cells)
        }
    }

    /// The first column. A cell wider than `width` gets a line of its own.
    pub fn labels(heading: Cell, width: usize, cells: Vec<Cell>) -> Self {
        Self {
            heading,
            cells,
            width,
            gap: 0,
            is_right_aligned: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.0.is_empty())
    }
}

/// The line of headings, then a line per row, each with its newline.
pub(super) fn lines(columns: &[Column], color: bool) -> Vec<String> {
    let line = |row: usize| {
        let mut line = String::new();
        for column in columns {
            let Cell(text, tone) = if row == 0 {
                &column.heading
            } else {
                &column.cells[row - 1]
            };
            let painted = tone.paint(text, color);
            line += &" ".repeat(column.gap);
            line += &match column.width.checked_sub(width(text)) {
                Some(spare) if column.is_right_aligned => " ".repeat(spare) + &painted,
                Some(spare) => painted + &" ".repeat(spare),
                None => painted + "\n" + &" ".repeat(column.width),
            };
        }
        line.trim_end().to_owned() + "\n"
    };
    (0..=columns.first().map_or(0, |column| column.cells.len()))
        .map(line)
        .collect()
}
