//! Finds the source lines and the inlined functions at some addresses, with `addr2line`.

use super::frame::{Frame, without_hash};
use super::symbols::hexadecimal;
use super::tool;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;

/// The frames at each address, outermost first. All but the first are inlined.
pub(super) type FramesByAddress = HashMap<u64, Vec<Frame>>;

pub(super) fn read(
    executable: &Path,
    addresses: &BTreeSet<u64>,
) -> Result<FramesByAddress, String> {
    let input: String = addresses.iter().map(|it| format!("{it:#x}\n")).collect();
    let mut command = Command::new("addr2line");
    command.args([
        "--addresses",
        "--functions",
        "--inlines",
        "--demangle",
        "-e",
    ]);
    Ok(parse(&tool::output(command.arg(executable), &input, 0)?))
}

/// Parses addr2line's output. Each address is followed by two lines for each frame, innermost
/// first: the function, and then its file and line.
fn parse(output: &str) -> FramesByAddress {
    let (mut all, mut address) = (FramesByAddress::new(), 0);
    let mut lines = output.lines();
    while let Some(line) = lines.next() {
        if let Some(next) = line.strip_prefix("0x").and_then(hexadecimal) {
            address = next;
            continue;
        }
        let location = lines.next().unwrap_or_default();
        if line == "??" {
            continue;
        }
        let location = location.split(" (discriminator").next().unwrap_or_default();
        let (file, number) = location.rsplit_once(':').unwrap_or_default();
        let frames = all.entry(address).or_default();
        if let Some(callee) = frames.first_mut() {
            callee.is_inlined = true;
        }
        let frame = Frame {
            function: without_hash(line).to_owned(),
            // Without debug information, this is `??` or the name of an object file.
            file: if file.contains('/') { file } else { "" }.to_owned(),
            line: number.parse().unwrap_or(0),
            ..Frame::default()
        };
        frames.insert(0, frame);
    }
    correct_files(&mut all);
    all
}

/// Gives each frame that has no line the file that its function has elsewhere. The file of such a
/// frame is only that of an earlier instruction, which may belong to another function.
fn correct_files(all: &mut FramesByAddress) {
    let mut files = HashMap::new();
    for frame in all.values().flatten().filter(|frame| frame.line > 0) {
        files.insert(frame.function.clone(), frame.file.clone());
    }
    for frame in all.values_mut().flatten().filter(|frame| frame.line == 0) {
        if let Some(file) = files.get(&frame.function) {
            frame.file.clone_from(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_outermost_first_and_unknown_parts_stay_empty() {
        let all = parse(
            "0x10\ninner\n/a:b/c.rs:7 (discriminator 2)\nk::outer::h0123456789abcdef.llvm.1\n/d.rs:?\n\
             0x20\n??\n??:0\n0x30\nbare\nk.1f-cgu.0:?\n0x40\ninner\n/other.rs:?\n",
        );
        let summary = |address| -> Vec<_> {
            let frames: &Vec<Frame> = &all[&address];
            (frames.iter())
                .map(|it| (&*it.function, &*it.file, it.line, it.is_inlined))
                .collect()
        };
        assert_eq!(
            summary(0x10),
            [
                ("k::outer", "/d.rs", 0, false),
                ("inner", "/a:b/c.rs", 7, true)
            ]
        );
        assert_eq!(summary(0x40), [("inner", "/a:b/c.rs", 0, false)]);
        assert!(!all.contains_key(&0x20));
        assert_eq!(summary(0x30), [("bare", "", 0, false)]);
    }
}
