//! Describes one failure as text: what failed, how, on which input, and how to replay it.

use super::append::{Joined, comma_separated, put};
use super::escape::{expand_tabs, first_characters, plain, shell_words};
use super::style::Style;
use super::{columns, units};
use crate::experiment::{first_difference, vote};
use crate::model::{OutcomeKind, Role, Validation, ValidationFailure, ValidationStatus};

/// A longer line is cut. The record holds all of it.
const MAX_CHARACTERS: usize = 240;
/// A text with more lines loses some of them. The record holds all of it.
const MAX_LINES: usize = 12;
/// The width of the labels under a failure's heading.
const LABEL_WIDTH: usize = 13;

/// What the user can do about implementations that disagree in a tie.
pub(super) const TIE_ADVICE: &str =
    "add an `#[oracle]` to say which is right, or `compare` if both are";

/// The name of the failed benchmark. If the record has no name, this joins the case, implementation
/// and scale, as far as they are known.
pub fn failure_name(failure: &ValidationFailure) -> String {
    if let Some(name) = &failure.name {
        return name.clone();
    }
    let validation = &failure.validation;
    let scale = validation.scale.as_deref().unwrap_or_default();
    let mut name = Joined::new("/");
    for part in [&validation.case, &validation.implementation, scale] {
        if !part.is_empty() {
            name.push(&part);
        }
    }
    name.text
}

/// Whether the failure is a tie: implementations disagree, and no oracle or majority says which is
/// wrong. The implementation that failed may then be the right one.
pub(super) fn is_tie(validation: &Validation) -> bool {
    let reason = validation.reason.as_deref().unwrap_or_default();
    validation.status == ValidationStatus::Invalid && reason.ends_with(vote::TIE)
}

/// Whether two failures of one case show the same fault. That is so if they have the same minimal
/// input, and are either one implementation's at two scales or the two sides of a tie.
pub(super) fn show_same_fault(a: &ValidationFailure, b: &ValidationFailure) -> bool {
    let (one, other) = (&a.validation, &b.validation);
    let is_repeated = one.implementation == other.implementation
        && (&one.reason, &one.actual) == (&other.reason, &other.actual);
    let is_other_side = is_tie(one)
        && is_tie(other)
        && (&one.expected, &one.actual) == (&other.actual, &other.expected);
    a.minimal_input.is_some()
        && a.minimal_input == b.minimal_input
        && a.minimal_fingerprint == b.minimal_fingerprint
        && (is_repeated || is_other_side)
}

/// Says in a few words what failed and how, such as `the fixture timed out`.
pub(super) fn headline(validation: &Validation) -> String {
    let what = match (validation.status, validation.actual_kind) {
        _ if is_tie(validation) => "disagrees with another",
        (ValidationStatus::Invalid, _) => "gave a wrong result",
        (_, Some(OutcomeKind::Timeout)) => "timed out",
        (_, Some(OutcomeKind::ParseFailure)) => "gave output that could not be decoded",
        _ => "crashed",
    };
    match validation.culprit {
        Role::Oracle => format!("the oracle `{}` {what}", validation.implementation),
        culprit => format!("the {culprit} {what}"),
    }
}

/// The text of a result, followed by the flags that were raised with it.
#[inline(never)]
pub(super) fn result_with_flags(result: Option<&str>, flags: &[String]) -> Option<String> {
    let mut text = result?.to_owned();
    if !flags.is_empty() {
        put!(&mut text, " with flags {}", comma_separated(flags));
    }
    Some(text)
}

/// Says which of several consecutive calls on one state failed. Returns `None` for the first call.
pub(super) fn failed_call(validation: &Validation) -> Option<String> {
    let step = validation.step_id.filter(|&step| step > 0)?;
    Some(format!("{} on one state", u64::from(step) + 1))
}

/// The shell command that replays the failure, if the record has one.
pub(super) fn replay_command(failure: &ValidationFailure) -> Option<String> {
    let mut words = failure.replay_arguments.clone();
    words.insert(0, failure.replay_command.clone()?);
    Some(shell_words(&words))
}

/// Describes a failure for a terminal: a heading, then a labelled line for each fact that is known.
/// Every line ends with a newline.
pub fn failure_text(failure: &ValidationFailure, color: bool) -> String {
    let validation = &failure.validation;
    let mut text = format!(
        "{} {}: {}\n",
        Style::Alarm.paint("FAILED", color),
        Style::Strong.paint(&failure_name(failure), color),
        plain(&headline(validation))
    );
    let mut lines = LabelledLines {
        out: &mut text,
        color,
    };
    lines.write_excerpt("cause", validation.reason.as_deref(), MAX_LINES / 2);
    if is_tie(validation) {
        lines.write("to settle it", TIE_ADVICE, Style::Normal);
    } else if let Some(oracle) = &validation.oracle
        && !(validation.reason.as_ref()).is_some_and(|reason| reason.contains(oracle.as_str()))
    {
        lines.write("judged by", oracle, Style::Normal);
    }
    if let Some(input) = &failure.minimal_input {
        lines.write_truncated("minimal input", input, Style::Strong);
    }
    if let Some(call) = failed_call(validation) {
        lines.write("call", &call, Style::Normal);
    }
    write_results(&mut lines, validation);
    // A panic's message comes before its backtrace, so the first lines of these texts are kept.
    lines.write_excerpt("trap", validation.trap.as_deref(), 1);
    if let Some(code) = validation.exit_code.filter(|&code| code != 0) {
        lines.write("exit code", &code.to_string(), Style::Normal);
    }
    lines.write_excerpt("stdout", validation.stdout.as_deref(), 0);
    lines.write_excerpt("stderr", validation.stderr.as_deref(), 3);
    if let Some(command) = replay_command(failure) {
        lines.write("replay", &command, Style::Normal);
    }
    text
}

/// Writes the expected and the actual result, and points at the first place where they differ.
fn write_results(lines: &mut LabelledLines<'_>, validation: &Validation) {
    let [
        (expected_label, expected_style),
        (actual_label, actual_style),
    ] = if is_tie(validation) {
        [("the other", Style::Normal), ("this one", Style::Normal)]
    } else {
        [("expected", Style::Good), ("actual", Style::Bad)]
    };
    let expected = result_with_flags(validation.expected.as_deref(), &validation.expected_flags);
    let actual = result_with_flags(validation.actual.as_deref(), &validation.actual_flags);
    if let (Some(expected), Some(actual)) = (&expected, &actual)
        && let Some(difference) = first_difference(expected, actual)
    {
        lines.write(expected_label, &difference.expected, expected_style);
        lines.write(actual_label, &difference.actual, actual_style);
        let pointer = format!(
            "{}^ first difference, at character {}",
            " ".repeat(columns::width(difference.common_prefix())),
            difference.offset + 1
        );
        return lines.write("", &pointer, Style::Faint);
    }
    if let Some(expected) = &expected {
        lines.write_truncated(expected_label, expected, expected_style);
    }
    if let Some(actual) = &actual {
        lines.write_truncated(actual_label, actual, actual_style);
    }
}

/// Appends one more labelled line to the failure above it.
pub(super) fn write_line(out: &mut String, label: &str, value: &str, color: bool) {
    LabelledLines { out, color }.write(label, value, Style::Normal);
}

/// Writes the lines under a failure's heading. Each has a label and a value.
struct LabelledLines<'o> {
    out: &'o mut String,
    color: bool,
}

impl LabelledLines<'_> {
    #[inline(never)]
    fn write(&mut self, label: &str, value: &str, style: Style) {
        let line = format!(
            "  {}  {}",
            Style::Faint.paint(&columns::padded(label, LABEL_WIDTH), self.color),
            style.paint(value, self.color)
        );
        put!(self.out, "{}\n", line.trim_end());
    }

    /// Writes at most [`MAX_CHARACTERS`] of `value`, and says how long it is if it was cut.
    #[inline(never)]
    fn write_truncated(&mut self, label: &str, value: &str, style: Style) {
        let start = first_characters(value, MAX_CHARACTERS);
        if start.len() == value.len() {
            return self.write(label, value, style);
        }
        let size = units::bytes(value.len() as f64);
        self.write(label, &format!("{start}… ({size} in the record)"), style);
    }

    /// Writes a text of several lines, with the label on the first. Of a long text, it writes the
    /// first `head_lines` lines and then the last ones, [`MAX_LINES`] in all.
    #[inline(never)]
    fn write_excerpt(&mut self, mut label: &str, text: Option<&str>, head_lines: usize) {
        let text = text.unwrap_or_default().trim_matches(['\n', '\r']);
        // Leaving out a single line would save nothing, because a notice takes its place.
        let omitted = match text.lines().count().saturating_sub(MAX_LINES) {
            1 => 0,
            count => count,
        };
        for (index, line) in text.lines().enumerate() {
            if !(head_lines..head_lines + omitted).contains(&index) {
                self.write_truncated(label, &expand_tabs(line), Style::Normal);
            } else if index == head_lines {
                let notice = format!("… {omitted} lines are only in the record");
                self.write(label, &notice, Style::Normal);
            }
            label = "";
        }
    }
}
