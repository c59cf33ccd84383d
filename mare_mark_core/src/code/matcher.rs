//! Compares one function of the current build with one of the baseline, together with all the data
//! that it refers to, directly or through pointers.
//!
//! Arrays of two hold the current build's value first, and then the baseline's.

use super::build::BuildCode;
use super::control_flow::paired_instructions;
use super::executable::{Executable, POINTER_BYTES, Target, symbol_at};
use super::instructions::{Access, Instruction, Instructions};
use super::layout::{Start, offset_targets};
use super::names::{demangled, is_compared};
use super::neighbours::{has_edited_neighbour, without_padding};
use std::collections::HashSet;
use std::ops::Range;

/// The most bytes in the stub through which a function of a shared library is called.
const STUB_BYTES: u64 = 16;
/// Functions with different names are compared by their code, through this many levels of calls. The
/// optimiser merges equal functions, and an edit can change which name the result has.
const MAX_RENAMED_DEPTH: u32 = 3;

/// Says that two things are not the same.
pub(super) struct Differs;

/// What was found in two functions that do not differ.
#[derive(Default)]
pub(super) struct Match {
    /// The functions that they refer to, directly or through data. Those have not been compared.
    pub callees: Vec<Callee>,
    /// Whether some data that they may read could not be shown to be the same.
    pub has_doubt: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub functions: [usize; 2],
    /// Whether the reference is to the middle of the function, where a trace would not notice a call.
    pub is_interior: bool,
}

/// Compares two functions, instruction by instruction.
///
/// `has_run` tells for each function of the current build whether it ran. If it is given, only what
/// the two functions did is compared, and not the order of their blocks or those that never ran.
pub(super) fn match_functions(
    builds: [&BuildCode<'_>; 2],
    functions: [usize; 2],
    has_run: Option<&[bool]>,
) -> Result<Match, Differs> {
    Matcher::run(builds, functions, has_run, 0)
}

struct Matcher<'m, 'e> {
    builds: [&'m BuildCode<'e>; 2],
    executables: [&'m Executable<'e>; 2],
    /// The references that have yet to be compared.
    pending: Vec<([u64; 2], Access)>,
    /// The pairs of addresses that have been followed. Pointers can lead in a circle.
    followed: HashSet<[u64; 2]>,
    renamed_depth: u32,
    found: Match,
}

fn require(is_same: bool) -> Result<(), Differs> {
    if is_same { Ok(()) } else { Err(Differs) }
}

impl<'m, 'e> Matcher<'m, 'e> {
    fn run(
        builds: [&'m BuildCode<'e>; 2],
        functions: [usize; 2],
        has_run: Option<&[bool]>,
        renamed_depth: u32,
    ) -> Result<Match, Differs> {
        let executables = [&builds[0].executable, &builds[1].executable];
        let mut matcher = Self {
            builds,
            executables,
            pending: Vec::new(),
            followed: HashSet::new(),
            renamed_depth,
            found: Match::default(),
        };
        let range = |side: usize| &executables[side].functions[functions[side]].range;
        if let Some(has_run) = has_run {
            let pairs = paired_instructions(executables, [range(0), range(1)], has_run);
            for [our, their] in pairs.ok_or(Differs)? {
                matcher.compare_instructions(&our, &their, range(0))?;
            }
        } else {
            matcher.compare_code(range(0), range(1))?;
        }
        while let Some((addresses, access)) = matcher.pending.pop() {
            if access != Access::Address || matcher.followed.insert(addresses) {
                matcher.compare_targets(addresses, access)?;
            }
        }
        Ok(matcher.found)
    }

    fn compare_code(&mut self, ours: &Range<u64>, theirs: &Range<u64>) -> Result<(), Differs> {
        require(ours.end - ours.start == theirs.end - theirs.start)?;
        let decode = |side: usize, range: &Range<u64>| {
            Instructions::new(self.executables[side].bytes(range.clone()), range.start)
        };
        let mut their_code = decode(1, theirs);
        for our in decode(0, ours) {
            self.compare_instructions(&our, &their_code.next().ok_or(Differs)?, ours)?;
        }
        Ok(())
    }

    /// Compares two instructions, of which the first is in the function at `range`.
    fn compare_instructions(
        &mut self,
        our: &Instruction<'_>,
        their: &Instruction<'_>,
        range: &Range<u64>,
    ) -> Result<(), Differs> {
        require(our.bytes.len() == their.bytes.len())?;
        match (&our.reference, &their.reference) {
            (Some(reference), Some(other)) if !range.contains(&reference.target) => {
                self.pending
                    .push(([reference.target, other.target], reference.access));
                require(differ_only_in(our.bytes, their.bytes, &reference.field))
            }
            _ => require(our.bytes == their.bytes || self.name_same_thread_local(our, their)),
        }
    }

    /// Returns whether two instructions differ only in the position of one thread-local static. That
    /// is a negative 32-bit number, which changes when another such static is added.
    fn name_same_thread_local(&self, our: &Instruction<'_>, their: &Instruction<'_>) -> bool {
        let thread_local = |side: usize, field: &[u8]| {
            let executable = self.executables[side];
            let distance = i32::from_le_bytes(field.try_into().ok()?);
            let offset = executable
                .thread_local_size
                .checked_add_signed(distance.into())?;
            let symbol = &executable.thread_locals[symbol_at(&executable.thread_locals, offset)?];
            Some((demangled(symbol.name), offset - symbol.range.start))
        };
        (4..=our.bytes.len()).any(|end| {
            let field = end - 4..end;
            differ_only_in(our.bytes, their.bytes, &field)
                && thread_local(0, &our.bytes[field.clone()])
                    .is_some_and(|it| thread_local(1, &their.bytes[field]) == Some(it))
        })
    }

    fn compare_targets(&mut self, addresses: [u64; 2], access: Access) -> Result<(), Differs> {
        let section = |side: usize| self.executables[side].section_at(addresses[side]);
        match (section(0), section(1)) {
            (Some(ours), Some(theirs)) => {
                require(ours.is_code == theirs.is_code && ours.is_mutable == theirs.is_mutable)?;
                if ours.is_code {
                    self.compare_callees(addresses)
                } else {
                    self.compare_data(addresses, access, ours.is_mutable)
                }
            }
            // These are the file's header or the end of a section, which nothing is read from.
            (None, None) => Ok(()),
            // An empty section may have the address of the next one in only one of the builds.
            _ => require((0..2).all(|it| self.executables[it].has_empty_section(addresses[it]))),
        }
    }

    fn compare_callees(&mut self, addresses: [u64; 2]) -> Result<(), Differs> {
        let function = |side: usize| self.builds[side].function_at(addresses[side]);
        let (Some(ours), Some(theirs)) = (function(0), function(1)) else {
            let slot = |side: usize| slot_of_stub(self.executables[side], addresses[side]);
            match (slot(0), slot(1)) {
                (Some(ours), Some(theirs)) => {
                    self.pending
                        .push(([ours, theirs], Access::Bytes(POINTER_BYTES)));
                }
                _ => self.found.has_doubt = true,
            }
            return Ok(());
        };
        let functions = [ours, theirs];
        let offset = |side: usize| {
            addresses[side]
                - self.executables[side].functions[functions[side]]
                    .range
                    .start
        };
        require(offset(0) == offset(1))?;
        if self.builds[0].name(ours) != self.builds[1].name(theirs) {
            require(self.renamed_depth < MAX_RENAMED_DEPTH)?;
            Self::run(self.builds, functions, None, self.renamed_depth + 1)?;
        }
        let is_interior = offset(0) > 0;
        self.found.callees.push(Callee {
            functions,
            is_interior,
        });
        Ok(())
    }

    fn compare_data(
        &mut self,
        addresses: [u64; 2],
        access: Access,
        is_mutable: bool,
    ) -> Result<(), Differs> {
        let object = |side: usize| {
            let objects = &self.executables[side].objects;
            let symbol = &objects[symbol_at(objects, addresses[side])?];
            let Range { start, end } = symbol.range;
            Some((symbol.name, addresses[side] - start, end - start))
        };
        // A constant may have a symbol in only one build, and that tells its size in both.
        if let Some((name, offset, size)) = object(0).or(object(1)) {
            if !is_compared(name) {
                return Ok(());
            }
            if let (Some(_), Some((their_name, their_offset, their_size))) = (object(0), object(1))
            {
                require((offset, size) == (their_offset, their_size))?;
                // Two variables that start with the same value need not keep the same value.
                require(!is_mutable || demangled(name) == demangled(their_name))?;
            }
            let starts = [
                addresses[0].wrapping_sub(offset),
                addresses[1].wrapping_sub(offset),
            ];
            return self.compare_bytes(starts, size);
        }
        match access {
            Access::Bytes(size) => self.compare_bytes(addresses, size),
            Access::Address => self.compare_constants(addresses),
        }
    }

    /// Compares two constants that have no symbol.
    fn compare_constants(&mut self, addresses: [u64; 2]) -> Result<(), Differs> {
        let is_location = |side: usize| is_panic_location(self.executables[side], addresses[side]);
        if is_location(0) && is_location(1) {
            return Ok(());
        }
        let piece = |side: usize| {
            let layout = self.builds[side].layout();
            let index = layout.index_at(addresses[side]);
            let end = layout.starts[index + 1].0;
            (addresses[side]..end, layout.starts[index])
        };
        let ((ours, our_start), (theirs, their_start)) = (piece(0), piece(1));
        if our_start.0 != ours.start || their_start.0 != theirs.start {
            // The address is within a jump table, so what is read through it lies somewhere beyond.
            self.found.has_doubt = true;
            return Ok(());
        }
        if our_start.1 == Start::Offsets && their_start.1 == Start::Offsets {
            return self.compare_offset_tables([ours, theirs]);
        }
        let sizes = [ours.end - ours.start, theirs.end - theirs.start];
        let (shorter, longer) = (
            usize::from(sizes[1] < sizes[0]),
            usize::from(sizes[1] >= sizes[0]),
        );
        self.compare_bytes(addresses, sizes[shorter])?;
        // The rest of the longer piece is padding, or more of the constant, or unused data.
        let rest = addresses[longer] + sizes[shorter]..addresses[longer] + sizes[longer];
        let executable = self.executables[longer];
        if !without_padding(executable.bytes(rest.clone())).is_empty()
            || !executable.pointers_in(rest).is_empty()
        {
            self.found.has_doubt |= self.compare_bytes(addresses, sizes[longer]).is_err();
        }
        self.found.has_doubt |= has_edited_neighbour(self.builds, addresses);
        Ok(())
    }

    fn compare_offset_tables(&mut self, pieces: [Range<u64>; 2]) -> Result<(), Differs> {
        let targets = |side: usize| offset_targets(self.executables[side], pieces[side].clone());
        let (ours, theirs) = (targets(0), targets(1));
        require(ours.len() == theirs.len())?;
        // A jump table's first entry leads into the function that it belongs to.
        let function_start = |side: usize, first: Option<&u64>| {
            let function = self.builds[side].function_at(first?.wrapping_sub(1))?;
            Some(self.executables[side].functions[function].range.start)
        };
        let starts = function_start(0, ours.first()).zip(function_start(1, theirs.first()));
        for (&our, &their) in ours.iter().zip(&theirs) {
            match starts {
                Some(starts) => {
                    require(our.wrapping_sub(starts.0) == their.wrapping_sub(starts.1))?
                }
                None => self.pending.push(([our, their], Access::Address)),
            }
        }
        Ok(())
    }

    /// Compares `size` bytes of data, and queues what the pointers among them point to.
    fn compare_bytes(&mut self, starts: [u64; 2], size: u64) -> Result<(), Differs> {
        let executables = self.executables;
        let range = |side: usize, from: u64, to: u64| {
            starts[side].saturating_add(from)..starts[side].saturating_add(to)
        };
        let require_same_bytes = |from: u64, to: u64| {
            let bytes =
                |side: usize| without_padding(executables[side].bytes(range(side, from, to)));
            require(from >= to || bytes(0) == bytes(1))
        };
        let pointers = |side: usize| executables[side].pointers_in(range(side, 0, size));
        require(pointers(0).len() == pointers(1).len())?;
        let mut compared = 0;
        for (&(our_address, ours), &(their_address, theirs)) in pointers(0).iter().zip(pointers(1))
        {
            let offset = our_address - starts[0];
            require(offset == their_address - starts[1])?;
            require_same_bytes(compared, offset)?;
            compared = offset + POINTER_BYTES;
            match (ours, theirs) {
                (Target::Address(ours), Target::Address(theirs)) => {
                    self.pending.push(([ours, theirs], Access::Address));
                }
                (Target::Import(ours, our_offset), Target::Import(theirs, their_offset)) => {
                    require(ours == theirs && our_offset == their_offset)?;
                }
                _ => return Err(Differs),
            }
        }
        require_same_bytes(compared, size)
    }
}

/// Returns whether two instructions of the same length are equal outside `field`.
fn differ_only_in(ours: &[u8], theirs: &[u8], field: &Range<usize>) -> bool {
    ours[..field.start] == theirs[..field.start] && ours[field.end..] == theirs[field.end..]
}

/// Returns where the stub at `address` finds the function of a shared library that it jumps to.
pub(super) fn slot_of_stub(executable: &Executable<'_>, address: u64) -> Option<u64> {
    let code = executable.bytes(address..address + STUB_BYTES);
    let reference = Instructions::new(code, address)
        .take(2)
        .find_map(|it| it.reference)?;
    executable
        .pointer_at(reference.target)
        .map(|_| reference.target)
}

/// Returns whether `address` holds the file, the line and the column that a panic would report. They
/// change when a line is added above, and affect nothing but the message.
fn is_panic_location(executable: &Executable<'_>, address: u64) -> bool {
    let after_file = address + 2 * POINTER_BYTES;
    executable
        .text_at(address)
        .is_some_and(|file| file.ends_with(".rs"))
        && executable.pointer_at(after_file).is_none()
        && executable.number_at(after_file, 4) > 0
        && executable.number_at(after_file + 4, 4) > 0
}
