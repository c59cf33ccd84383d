//! The samples of one build, with their addresses turned into frames.

use super::debug_info::FramesByAddress;
use super::frame::Frame;
use super::measure::Stacks;
use super::symbols::{Symbols, hexadecimal};
use std::collections::BTreeSet;

/// What a frame is called if nothing gives its name.
const UNKNOWN_FUNCTION: &str = "(unknown)";

/// One stack, and the part of a call's time that had it.
pub(super) struct Sample {
    /// The frames, from the timed loop to the function that was running.
    pub frames: Vec<Frame>,
    pub ns: f64,
}

impl Sample {
    /// Returns the frames of the payload. They leave out the harness, and the code of the standard
    /// library through which its timed loop calls the payload.
    pub fn payload(&self) -> impl Iterator<Item = &Frame> {
        let frames = self.frames.iter().filter(|frame| !frame.is_harness());
        frames.skip_while(|frame| frame.is_inlined && frame.is_std())
    }
}

/// The samples that the current build is compared with.
#[derive(Clone, Copy)]
pub(super) enum Baseline<'s> {
    None,
    /// They have no inlined frames and no lines.
    Symbols(&'s [Sample]),
    /// They have all that the current build's have.
    Full(&'s [Sample]),
}

impl<'s> Baseline<'s> {
    pub fn samples(self) -> Option<&'s [Sample]> {
        match self {
            Self::None => None,
            Self::Symbols(samples) | Self::Full(samples) => Some(samples),
        }
    }
}

fn parse_address(frame: &str) -> Option<u64> {
    hexadecimal(frame.strip_prefix("0x")?)
}

/// Returns the addresses in `stacks`.
pub(super) fn addresses(stacks: &Stacks) -> BTreeSet<u64> {
    let frames = stacks.iter().flat_map(|(stack, _)| stack);
    frames.filter_map(|frame| parse_address(frame)).collect()
}

/// Turns `stacks` into samples, and divides `call_ns`, the time of one call, among them.
pub(super) fn resolve(
    stacks: &Stacks,
    call_ns: f64,
    symbols: &Symbols,
    debug_info: &FramesByAddress,
) -> Vec<Sample> {
    let named = |name: &str| Frame {
        function: name.to_owned(),
        ..Frame::default()
    };
    let total: u64 = stacks.iter().map(|(_, count)| count).sum();
    let mut samples = Vec::new();
    for (stack, count) in stacks {
        let mut frames = Vec::new();
        for text in stack {
            let Some(address) = parse_address(text) else {
                frames.push(named(text));
                continue;
            };
            let outermost = frames.len();
            match debug_info.get(&address) {
                Some(found) => frames.extend_from_slice(found),
                None => frames.push(named(UNKNOWN_FUNCTION)),
            }
            frames[outermost].address = Some(address);
            // Where the linker has merged equal functions, only the symbol table gives the same
            // name in a build without debug information.
            if let Some(symbol) = symbols.at(address) {
                frames[outermost].function.clone_from(&symbol.name);
            }
        }
        let ns = call_ns * *count as f64 / total as f64;
        samples.push(Sample { frames, ns });
    }
    samples
}

/// Whether the name of any function of the executable is known.
pub(super) fn has_names(samples: &[Sample]) -> bool {
    let mut frames = samples.iter().flat_map(|sample| &sample.frames);
    frames.any(|frame| frame.address.is_some() && frame.function != UNKNOWN_FUNCTION)
}

/// Makes a sample of a stack such as `a ~b@/file.rs:7`, in which `~` marks an inlined frame.
#[cfg(test)]
pub(super) fn sample(stack: &str, ns: f64) -> Sample {
    let frame = |text: &str| {
        let (name, location) = text.split_once('@').unwrap_or((text, ":0"));
        let (file, line) = location.split_once(':').unwrap();
        Frame {
            function: name.trim_start_matches('~').to_owned(),
            file: file.to_owned(),
            line: line.parse().unwrap(),
            is_inlined: name.starts_with('~'),
            address: None,
        }
    };
    let frames = stack.split(' ').map(frame).collect();
    Sample { frames, ns }
}
