//! One failure as text: who failed, how, on what input, and how to see it again.

use super::layout::{self, Tone};
use super::{plain, text::shell_words, units};
use crate::experiment::{first_difference, vote};
use crate::model::{OutcomeKind, Role, Validation, ValidationFailure, ValidationStatus};

/// How much is shown of what the record holds in full.
const MAX_CHARACTERS: usize = 240;
const MAX_LINES: usize = 12;

/// The failed benchmark's name, or as much of it as the record gives.
pub fn failure_name(failure: &ValidationFailure) -> String {
    failure.name.clone().unwrap_or_else(|| {
        let Validation {
            case,
            implementation,
            scale,
            ..
        } = &failure.validation;
        let parts = [case, implementation, scale.as_deref().unwrap_or_default()];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    })
}

/// Whether implementations disagree with nothing to say which is wrong, so that this one may well be right.
pub(super) fn is_tie(validation: &Validation) -> bool {
    validation.status == ValidationStatus::Invalid
        && validation
            .reason
            .as_ref()
            .is_some_and(|it| it.ends_with(vote::TIE))
}

/// How to settle a tie.
pub(super) const TIE_ADVICE: &str =
    "add an `#[oracle]` to say which is right, or `compare` if both are";

/// Who did what: `the fixture timed out`.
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

fn cut(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((at, _)) => format!(
            "{}… ({} in the record)",
            &text[..at],
            units::bytes(text.len() as f64)
        ),
        None => text.to_owned(),
    }
}

/// The lines of `text`, less the middle where there are many. A panic's message comes before its backtrace.
fn excerpt(text: &str, head: usize) -> Vec<String> {
    let lines: Vec<&str> = text.trim_matches(['\n', '\r']).lines().collect();
    let shown = |lines: &[&str]| {
        lines
            .iter()
            .map(|line| cut(&line.replace('\t', "    ")))
            .collect::<Vec<_>>()
    };
    match lines.len().checked_sub(MAX_LINES) {
        Some(left_out @ 2..) => {
            let mark = vec![format!("… {left_out} lines are only in the record")];
            [
                shown(&lines[..head]),
                mark,
                shown(&lines[head + left_out..]),
            ]
            .concat()
        }
        _ => shown(&lines),
    }
}

fn outcome(value: &Option<String>, flags: &[String]) -> Option<String> {
    let value = value.as_ref()?;
    Some(if flags.is_empty() {
        value.clone()
    } else {
        format!("{value} with flags {}", flags.join(", "))
    })
}

/// A heading, then a labelled line for each thing that is known. Every line ends with a newline.
pub fn failure_text(failure: &ValidationFailure, color: bool) -> String {
    let validation = &failure.validation;
    let mut text = format!(
        "{} {}: {}\n",
        Tone::Alarm.paint("FAILED", color),
        Tone::Strong.paint(&failure_name(failure), color),
        plain(&headline(validation))
    );
    let mut field = |label: &str, lines: Vec<String>, tone: Tone| {
        for (at, line) in lines.iter().enumerate() {
            let label =
                Tone::Quiet.paint(&layout::padded(if at == 0 { label } else { "" }, 13), color);
            text += format!("  {label}  {}", tone.paint(line, color)).trim_end();
            text.push('\n');
        }
    };
    let lines = |text: &Option<String>, head| {
        text.as_ref()
            .map(|text| excerpt(text, head))
            .unwrap_or_default()
    };
    field(
        "cause",
        lines(&validation.reason, MAX_LINES / 2),
        Tone::Normal,
    );
    let [(theirs, good), (ours, bad)] = if is_tie(validation) {
        field("to settle it", vec![TIE_ADVICE.to_owned()], Tone::Normal);
        [("the other", Tone::Normal), ("this one", Tone::Normal)]
    } else {
        field(
            "judged by",
            validation.oracle.iter().cloned().collect(),
            Tone::Normal,
        );
        [("expected", Tone::Good), ("actual", Tone::Bad)]
    };
    field(
        "minimal input",
        failure
            .minimal_input
            .iter()
            .map(|input| cut(input))
            .collect(),
        Tone::Strong,
    );
    let step = validation
        .step_id
        .filter(|step| *step > 0)
        .map(|step| format!("{} on one state", u64::from(step) + 1));
    field("call", step.into_iter().collect(), Tone::Normal);

    let expected = outcome(&validation.expected, &validation.expected_flags);
    let actual = outcome(&validation.actual, &validation.actual_flags);
    match expected
        .as_ref()
        .zip(actual.as_ref())
        .and_then(|(expected, actual)| first_difference(expected, actual))
    {
        Some(difference) => {
            let shared = difference
                .expected
                .chars()
                .zip(difference.actual.chars())
                .take_while(|(a, b)| a == b);
            let indent = layout::width(&shared.map(|(character, _)| character).collect::<String>());
            let pointer = format!(
                "{}^ first difference, at character {}",
                " ".repeat(indent),
                difference.offset + 1
            );
            field(theirs, vec![difference.expected], good);
            field(ours, vec![difference.actual], bad);
            field("", vec![pointer], Tone::Quiet);
        }
        None => {
            field(
                theirs,
                expected.iter().map(|text| cut(text)).collect(),
                good,
            );
            field(ours, actual.iter().map(|text| cut(text)).collect(), bad);
        }
    }
    field("trap", lines(&validation.trap, 1), Tone::Normal);
    field(
        "exit code",
        validation
            .exit_code
            .iter()
            .filter(|code| **code != 0)
            .map(i32::to_string)
            .collect(),
        Tone::Normal,
    );
    field("stdout", lines(&validation.stdout, 0), Tone::Normal);
    field("stderr", lines(&validation.stderr, 3), Tone::Normal);
    let words = |program: &String| {
        shell_words(&[std::slice::from_ref(program), &failure.replay_arguments].concat())
    };
    field(
        "replay",
        failure.replay_command.iter().map(words).collect(),
        Tone::Normal,
    );
    text
}
