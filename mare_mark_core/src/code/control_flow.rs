//! Pairs up the instructions of two functions along their jumps, leaving out blocks that never ran.
//!
//! An unrelated edit often makes the compiler reorder the blocks of a function, above all those that
//! panic. That can change the function's speed but not what it does, so it does not matter in setup.

use super::executable::{Executable, Target, symbol_at};
use super::instructions::{Access, Flow, Instruction, Instructions};
use std::collections::HashSet;
use std::ops::Range;

/// Returns the pairs of instructions that must be equal for two functions to have done the same, or
/// `None` if their jumps differ. The jumps within the functions are not among the pairs.
///
/// `has_run` tells for each function of the first executable whether it ran. Nothing may have
/// panicked, because no jump leads to the code that cleans up after a panic.
pub(super) fn paired_instructions<'e>(
    executables: [&Executable<'e>; 2],
    ranges: [&Range<u64>; 2],
    has_run: &[bool],
) -> Option<Vec<[Instruction<'e>; 2]>> {
    let block = |side: usize, start: u64| {
        let code = executables[side].bytes(start..ranges[side].end);
        let mut block = Vec::new();
        for instruction in Instructions::new(code, start).filter(|it| it.flow != Flow::Padding) {
            let is_last = instruction.flow != Flow::Next;
            block.push(instruction);
            if is_last {
                break;
            }
        }
        block
    };
    let (mut pairs, mut visited) = (Vec::new(), HashSet::new());
    let mut pending = vec![ranges.map(|it| it.start)];
    while let Some(starts) = pending.pop() {
        if !visited.insert(starts) {
            continue;
        }
        let (mut ours, mut theirs) = (block(0, starts[0]), block(1, starts[1]));
        let our_last = ours.pop()?;
        if our_last.flow == Flow::Call
            && callee(executables[0], &our_last).is_some_and(|it| !has_run[it])
        {
            continue;
        }
        let last = [our_last, theirs.pop()?];
        if ours.len() != theirs.len() || last[0].flow != last[1].flow {
            return None;
        }
        pairs.extend(ours.into_iter().zip(theirs).map(<[_; 2]>::from));
        if matches!(last[0].flow, Flow::Call | Flow::Branch(_)) {
            pending.push([last[0].end, last[1].end]);
        }
        let inner_target = |side: usize| {
            let target = last[side].reference.as_ref()?.target;
            (last[side].flow != Flow::Call && ranges[side].contains(&target)).then_some(target)
        };
        match (inner_target(0), inner_target(1)) {
            (Some(ours), Some(theirs)) => pending.push([ours, theirs]),
            // A jump through a register may lead to any block, as that of a `match` does.
            (None, None) if last[0].flow != Flow::Jump || last[0].reference.is_some() => {
                pairs.push(last)
            }
            _ => return None,
        }
    }
    Some(pairs)
}

/// Returns the function that a call leads to, if the instruction alone tells.
fn callee(executable: &Executable<'_>, call: &Instruction<'_>) -> Option<usize> {
    let reference = call.reference.as_ref()?;
    let address = match reference.access {
        Access::Address => reference.target,
        Access::Bytes(_) if executable.section_at(reference.target)?.is_mutable => return None,
        Access::Bytes(_) => match executable.pointer_at(reference.target)? {
            Target::Address(address) => address,
            Target::Import(..) => return None,
        },
    };
    let function = symbol_at(&executable.functions, address)?;
    (executable.functions[function].range.start == address).then_some(function)
}
