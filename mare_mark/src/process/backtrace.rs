//! Leaving the harness's frames out of the backtraces that a worker printed.
//!
//! They outnumber the user's ten to one, and come last, where an excerpt looks.

const START: &str = "stack backtrace:\n";
/// How the standard library ends the short form. The full one is left whole.
const END: &str =
    "note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.\n";

/// A frame is a numbered symbol, and its place if the build has debug information. Inlined symbols have no path.
fn is_ours(frame: &str) -> bool {
    let (symbol, place) = frame.split_once('\n').unwrap_or((frame, ""));
    let symbol = symbol
        .split_once(": ")
        .map_or("", |(_, symbol)| symbol.trim_start_matches('<'));
    symbol.starts_with("mare_mark::")
        || place.contains(concat!(env!("CARGO_MANIFEST_DIR"), "/src/"))
}

fn is_standard(frame: &str) -> bool {
    [": __rustc::", ": core::", ": std::", "at /rustc/"]
        .iter()
        .any(|mark| frame.contains(mark))
}

/// The frames from the innermost of the user's up to the harness's call of it; `None` if `text` is not just frames.
fn users_frames(text: &str) -> Option<String> {
    let mut frames: Vec<String> = Vec::new();
    for line in text.split_inclusive('\n') {
        match line.trim_start().split_once(": ") {
            Some((number, _)) if number.parse::<u32>().is_ok() => frames.push(line.to_owned()),
            _ if line.starts_with("      ") => frames.last_mut()?.push_str(line),
            _ => return None,
        }
    }
    // The outermost frames are the user's `main`, so a panic of the harness's own has nothing before them.
    let called = &frames[..frames.iter().rposition(|frame| is_ours(frame))?];
    let first = called
        .iter()
        .position(|frame| !is_standard(frame) && !is_ours(frame))?;
    Some(
        called[first..]
            .iter()
            .take_while(|frame| !is_ours(frame))
            .map(String::as_str)
            .collect(),
    )
}

/// `stderr`, with each short backtrace reduced to the user's frames.
pub(super) fn trimmed(stderr: &str) -> String {
    let trim = |piece: &str| {
        let (before, frames) = piece.strip_suffix(END)?.rsplit_once(START)?;
        Some(format!("{before}{START}{}{END}", users_frames(frames)?))
    };
    stderr
        .split_inclusive(END)
        .map(|piece| trim(piece).unwrap_or_else(|| piece.to_owned()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(symbols: &[(usize, &str)]) -> String {
        let frames: String = symbols
            .iter()
            .map(|(number, symbol)| format!("{number:4}: {symbol}\n"))
            .collect();
        format!("before\n{START}{frames}{END}after\n")
    }

    #[test]
    fn without_debug_information_symbols_decide() {
        let symbols = [
            (0, "core::panicking::panic_fmt"),
            (1, "mare_mark::generator::Rng::range"),
            (2, "user::inner"),
            (3, "core::iter::Iterator::fold"),
            (4, "<user::Outer as mare_mark::Trait>::call"),
            (5, "<mare_mark::Lifecycle as mare_mark::Bound>::step"),
            (6, "user::other_implementation"),
            (7, "mare_mark::main"),
            (8, "user::main"),
        ];
        assert_eq!(
            trimmed(&printed(&symbols).repeat(2)),
            printed(&symbols[2..5]).repeat(2)
        );

        let own_panic = printed(&[&symbols[..2], &symbols[7..]].concat());
        let interleaved = printed(&symbols).replace("   6:", "another thread\n   6:");
        for whole in [own_panic, interleaved, printed(&symbols).replace(END, "")] {
            assert_eq!(trimmed(&whole), whole);
        }
    }
}
