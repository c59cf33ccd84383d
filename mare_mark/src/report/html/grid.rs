//! Tables that leave out their empty columns.

use super::markup::put;

/// A column's heading and the class of its cells. Each class but `name` is right-aligned.
pub(super) type Column = (&'static str, &'static str);

#[derive(Default)]
pub(super) struct Cell {
    pub markup: String,
    /// What it sorts by, where that is not its text.
    pub key: Option<f64>,
}

impl Cell {
    pub fn keyed(markup: String, key: f64) -> Self {
        Self {
            markup,
            key: Some(key),
        }
    }
}

impl From<String> for Cell {
    fn from(markup: String) -> Self {
        Self { markup, key: None }
    }
}

/// The attributes of a row, each after a space, and a cell for each column.
pub(super) type Line = (String, Vec<Cell>);

pub(super) fn write(out: &mut String, attributes: &str, columns: &[Column], lines: &[Line]) {
    let is_used =
        |at: &usize| *at == 0 || lines.iter().any(|(_, cells)| !cells[*at].markup.is_empty());
    let used: Vec<usize> = (0..columns.len()).filter(is_used).collect();
    let class = |at: usize| {
        if columns[at].1.is_empty() {
            String::new()
        } else {
            format!(" class={}", columns[at].1)
        }
    };
    put!(
        out,
        "<div class=scroll tabindex=0><table{attributes}><thead><tr>"
    );
    for &at in &used {
        put!(out, "<th scope=col{}>{}</th>", class(at), columns[at].0);
    }
    put!(out, "</tr></thead><tbody>");
    for (attributes, cells) in lines {
        put!(out, "\n<tr{attributes}>");
        for &at in &used {
            let key = cells[at]
                .key
                .filter(|key| key.is_finite())
                .map(|key| format!(" data-key={key:.5e}"));
            put!(
                out,
                "<td{}{}>{}</td>",
                class(at),
                key.unwrap_or_default(),
                cells[at].markup
            );
        }
        put!(out, "</tr>");
    }
    put!(out, "</tbody></table></div>");
}
