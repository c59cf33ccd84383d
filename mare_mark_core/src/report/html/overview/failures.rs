//! Lists each failure in one line, which links to its details.

use crate::analysis::MergedRuns;
use crate::model::ValidationFailure;
use crate::report::append::Joined;
use crate::report::failure;
use crate::report::html::badges;
use crate::report::html::markup::{Code, Escaped, Prose, shortened};

/// Returns an `<li>` element for each failure.
pub(super) fn list_items(merged: &MergedRuns<'_>) -> Vec<String> {
    let mut items = Vec::new();
    for (source, failure) in merged.cases.iter().flat_map(|case| &case.failures) {
        let index = items.len();
        items.push(format!(
            "<li><span><a href=#failure-{index}>{}</a>{}{}</span>\
             <b class=what>{}</b><small>{}</small></li>",
            Escaped(&failure::failure_name(failure)),
            badges::suite_tag(merged, source),
            badges::older_run(source),
            Prose(&failure::headline(&failure.validation)),
            failure_summary(failure),
        ));
    }
    items
}

/// The markup of one line about a failure, such as `for [3]: expected 3, got 4`.
fn failure_summary(failure: &ValidationFailure) -> String {
    let code = |text: &str| format!("{}", Code(&shortened(text, 48)));
    let validation = &failure.validation;
    let mut parts = Joined::new(": ");
    if let Some(input) = &failure.minimal_input {
        parts.push(&format_args!("for {}", code(input)));
    }
    if let (Some(expected), Some(actual)) = (&validation.expected, &validation.actual) {
        let (expected, actual) = (code(expected), code(actual));
        if failure::is_tie(validation) {
            parts.push(&format_args!("got {actual}, and the other {expected}"));
        } else {
            parts.push(&format_args!("expected {expected}, got {actual}"));
        }
    } else {
        let reason = shortened(validation.reason.as_deref().unwrap_or_default(), 140);
        if !reason.is_empty() {
            parts.push(&Prose(&reason));
        }
    }
    parts.text
}
