//! Removes the harness's frames from the backtraces that a worker printed.
//!
//! The harness's frames outnumber the user's ten to one. They also come last, and a failure report
//! shows only the end of a worker's output, so they would push the user's frames out of view.

/// The line with which the standard library begins a backtrace.
const HEADER: &str = "stack backtrace:\n";
/// The line with which the standard library ends a short backtrace. A full one has no such line.
const FOOTER: &str =
    "note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.\n";

/// Returns `stderr` with each short backtrace reduced to the user's frames. A full backtrace is
/// left as it is.
pub(super) fn trim_backtraces(stderr: &str) -> String {
    let mut trimmed = String::new();
    let mut rest = stderr;
    while let Some((section, after)) = rest.split_once(FOOTER) {
        if let Some((before, backtrace)) = section.rsplit_once(HEADER)
            && let Some(frames) = user_frames(backtrace)
        {
            trimmed.push_str(before);
            trimmed.push_str(HEADER);
            trimmed.push_str(&frames);
        } else {
            trimmed.push_str(section);
        }
        trimmed.push_str(FOOTER);
        rest = after;
    }
    trimmed + rest
}

/// The frames from the user's innermost one out to the one that the harness called. Returns `None`
/// if the harness called no code of the user's, or if `backtrace` holds anything other than frames.
fn user_frames(backtrace: &str) -> Option<String> {
    let frames = split_frames(backtrace)?;
    // The frames outside the harness's outermost one are the user's `main`, which is of no
    // interest.
    let outermost = frames.iter().rposition(|frame| is_harness_frame(frame))?;
    let called = &frames[..outermost];
    let innermost = called
        .iter()
        .position(|frame| !is_standard_library_frame(frame) && !is_harness_frame(frame))?;
    let mut kept = String::new();
    for frame in &called[innermost..] {
        if is_harness_frame(frame) {
            break;
        }
        kept.push_str(frame);
    }
    Some(kept)
}

/// Splits a backtrace into frames, innermost first. A frame is a line with a number and a symbol.
/// If the build has debug information, an indented line with the source location follows.
fn split_frames(backtrace: &str) -> Option<Vec<String>> {
    let mut frames: Vec<String> = Vec::new();
    for line in backtrace.split_inclusive('\n') {
        match line.trim_start().split_once(": ") {
            Some((number, _)) if number.parse::<u32>().is_ok() => frames.push(line.to_owned()),
            _ if line.starts_with("      ") => frames.last_mut()?.push_str(line),
            _ => return None,
        }
    }
    Some(frames)
}

/// Whether a frame is in this crate. The symbol of an inlined function has no module path, so the
/// source location is checked too.
fn is_harness_frame(frame: &str) -> bool {
    let (first_line, location) = frame.split_once('\n').unwrap_or((frame, ""));
    let symbol = first_line
        .split_once(": ")
        .map_or("", |(_, symbol)| symbol.trim_start_matches('<'));
    symbol.starts_with("mare_mark_core::")
        || option_env!("CARGO_MANIFEST_DIR")
            .is_some_and(|folder| location.contains(&format!("{folder}/src/")))
}

fn is_standard_library_frame(frame: &str) -> bool {
    [": __rustc::", ": core::", ": std::", "at /rustc/"]
        .iter()
        .any(|pattern| frame.contains(pattern))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stderr_with(symbols: &[(usize, &str)]) -> String {
        let frames: String = symbols
            .iter()
            .map(|(number, symbol)| format!("{number:4}: {symbol}\n"))
            .collect();
        format!("before\n{HEADER}{frames}{FOOTER}after\n")
    }

    #[test]
    fn frames_are_recognised_by_symbol_without_debug_information() {
        let symbols = [
            (0, "core::panicking::panic_fmt"),
            (1, "mare_mark_core::generator::Rng::range"),
            (2, "user::inner"),
            (3, "core::iter::Iterator::fold"),
            (4, "<user::Outer as mare_mark_core::Trait>::call"),
            (
                5,
                "<mare_mark_core::Lifecycle as mare_mark_core::Bound>::step",
            ),
            (6, "user::other_implementation"),
            (7, "mare_mark_core::main"),
            (8, "user::main"),
        ];
        assert_eq!(
            trim_backtraces(&stderr_with(&symbols).repeat(2)),
            stderr_with(&symbols[2..5]).repeat(2)
        );

        let harness_panic = stderr_with(&[&symbols[..2], &symbols[7..]].concat());
        let interleaved = stderr_with(&symbols).replace("   6:", "another thread\n   6:");
        for unchanged in [
            harness_panic,
            interleaved,
            stderr_with(&symbols).replace(FOOTER, ""),
        ] {
            assert_eq!(trim_backtraces(&unchanged), unchanged);
        }
    }
}
