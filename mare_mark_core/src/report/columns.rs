//! Lays out text in aligned columns for a terminal.

use super::append::put;
use super::escape::plain;
use super::style::{Cell, Style};
use unicode_width::UnicodeWidthStr;

/// How many character cells of a terminal `text` takes, once its control characters are escaped.
#[inline(never)]
pub(super) fn width(text: &str) -> usize {
    plain(text).width()
}

/// Adds spaces after `text` until it is `min_width` wide.
#[inline(never)]
pub(super) fn padded(text: &str, min_width: usize) -> String {
    text.to_owned() + &" ".repeat(min_width.saturating_sub(width(text)))
}

/// What a column holds, which decides how it is laid out.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Labels,
    Numbers,
    Remarks,
}

/// A heading and the cells under it.
pub(super) struct Column {
    kind: Kind,
    heading: Cell,
    cells: Vec<Cell>,
    width: usize,
}

impl Column {
    /// The first column, which has a fixed width. A wider cell gets a line of its own.
    pub fn labels(heading: Cell, width: usize) -> Self {
        Self {
            kind: Kind::Labels,
            heading,
            cells: Vec::new(),
            width,
        }
    }

    /// A right-aligned column. A `min_width` keeps the tables of a run in line with each other.
    pub fn numbers(heading: &str, min_width: usize) -> Self {
        Self::growing(Kind::Numbers, heading, min_width)
    }

    /// A left-aligned column whose cells comment on the column before it.
    pub fn remarks(heading: &str, min_width: usize) -> Self {
        Self::growing(Kind::Remarks, heading, min_width)
    }

    /// A column that grows to fit its heading and its cells.
    #[inline(never)]
    fn growing(kind: Kind, heading: &str, min_width: usize) -> Self {
        Self {
            kind,
            width: min_width.max(width(heading)),
            heading: Cell::new(heading, Style::Faint),
            cells: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn push(&mut self, cell: Cell) {
        if self.kind != Kind::Labels {
            self.width = self.width.max(width(&cell.text));
        }
        self.cells.push(cell);
    }

    /// Whether none of its cells has any text.
    #[inline(never)]
    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| cell.text.is_empty())
    }
}

/// Columns side by side. They all have the same number of cells.
pub(super) struct Table {
    columns: Vec<Column>,
}

impl Table {
    pub fn new(labels: Column) -> Self {
        Self {
            columns: vec![labels],
        }
    }

    #[inline(never)]
    pub fn add(&mut self, column: Column) {
        self.columns.push(column);
    }

    #[inline(never)]
    pub fn add_unless_blank(&mut self, column: Column) {
        if !column.is_blank() {
            self.add(column);
        }
    }

    /// The line of headings, with its newline.
    pub fn heading_line(&self, color: bool) -> String {
        self.line(None, color)
    }

    /// Appends one line for each row.
    pub fn write_rows(&self, out: &mut String, color: bool) {
        for row in 0..self.columns[0].cells.len() {
            put!(out, "{}", self.line(Some(row), color));
        }
    }

    /// The line of one row, or of the headings if `row` is `None`.
    fn line(&self, row: Option<usize>, color: bool) -> String {
        let mut line = String::new();
        for column in &self.columns {
            let cell = row.map_or(&column.heading, |row| &column.cells[row]);
            let text = cell.style.paint(&cell.text, color);
            let Some(spare) = column.width.checked_sub(width(&cell.text)) else {
                put!(&mut line, "{text}\n{}", " ".repeat(column.width));
                continue;
            };
            let padding = " ".repeat(spare);
            match column.kind {
                Kind::Labels => put!(&mut line, "{text}{padding}"),
                Kind::Numbers => put!(&mut line, "  {padding}{text}"),
                Kind::Remarks => put!(&mut line, " {text}{padding}"),
            }
        }
        format!("{}\n", line.trim_end())
    }
}
