//! Builds an HTML table cell by cell, and writes it without the columns that stayed empty.

use crate::report::append::put;
use std::fmt::Display;

/// A column's heading, and the CSS class of its cells. Every class but `name` is right-aligned.
pub(super) type Column = (&'static str, &'static str);

struct Cell {
    markup: String,
    /// The number by which the page's script sorts this cell.
    sort_key: Option<f64>,
}

/// A table that is being built. After each [`start_row`](Self::start_row), the caller adds exactly
/// one cell for each column.
pub(super) struct Table {
    columns: Vec<Column>,
    row_attributes: Vec<String>,
    /// The cells of all rows, row after row.
    cells: Vec<Cell>,
}

impl Table {
    pub fn new(columns: &[Column]) -> Self {
        Self {
            columns: columns.to_vec(),
            row_attributes: Vec::new(),
            cells: Vec::new(),
        }
    }

    /// Changes the heading of the column that the next cell is added to.
    pub fn rename_next_column(&mut self, heading: &'static str) {
        let index = self.cells.len() % self.columns.len();
        self.columns[index].0 = heading;
    }

    pub fn row_count(&self) -> usize {
        self.row_attributes.len()
    }

    /// Starts a row. Each of its HTML `attributes` must be preceded by a space.
    #[inline(never)]
    pub fn start_row(&mut self, attributes: &str) {
        debug_assert_eq!(self.cells.len(), self.row_count() * self.columns.len());
        self.row_attributes.push(attributes.to_owned());
    }

    /// Adds a cell that the page's script sorts by `sort_key`. A cell with no key sorts last.
    #[inline(never)]
    pub fn add_sortable(&mut self, markup: &dyn Display, sort_key: Option<f64>) {
        let markup = format!("{markup}");
        self.cells.push(Cell { markup, sort_key });
    }

    pub fn add(&mut self, markup: &dyn Display) {
        self.add_sortable(markup, None);
    }

    pub fn add_empty(&mut self) {
        self.add(&"");
    }

    /// Adds a cell that holds `number` as `format` writes it, or an empty one if there is none.
    #[inline(never)]
    pub fn add_number(&mut self, number: Option<f64>, format: fn(f64) -> String) {
        self.add(&number.map(format).unwrap_or_default());
    }

    /// Appends the table. Each of its HTML `attributes` must be preceded by a space.
    #[inline(never)]
    pub fn write(&self, out: &mut String, attributes: &str) {
        let rows = || self.cells.chunks(self.columns.len());
        // Each column that is written, as its index and the attribute that sets its class.
        let mut used_columns = Vec::new();
        for (index, &(_, class)) in self.columns.iter().enumerate() {
            if index == 0 || rows().any(|row| !row[index].markup.is_empty()) {
                let prefix = if class.is_empty() { "" } else { " class=" };
                used_columns.push((index, format!("{prefix}{class}")));
            }
        }
        put!(out, "<div class=scroll tabindex=0><table{attributes}>");
        put!(out, "<thead><tr>");
        for (index, class) in &used_columns {
            put!(out, "<th scope=col{class}>{}</th>", self.columns[*index].0);
        }
        put!(out, "</tr></thead><tbody>");
        for (row, attributes) in rows().zip(&self.row_attributes) {
            put!(out, "\n<tr{attributes}>");
            for (index, class) in &used_columns {
                let Cell { markup, sort_key } = &row[*index];
                put!(out, "<td{class}");
                if let Some(key) = sort_key.filter(|key| key.is_finite()) {
                    put!(out, " data-key={key:.5e}");
                }
                put!(out, ">{markup}</td>");
            }
            put!(out, "</tr>");
        }
        put!(out, "</tbody></table></div>");
    }
}
