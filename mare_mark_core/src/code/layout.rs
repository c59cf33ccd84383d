//! Divides the data of an executable into *pieces*, because most constants have no symbol that would
//! give their size. A piece reaches from one address that something refers to until the next.

use super::executable::{Executable, Target, symbol_at};
use super::instructions::{Access, Instructions};
use crate::model::CompactSort;
use std::ops::Range;

/// The size of an entry in a table of offsets.
pub(super) const OFFSET_BYTES: u64 = 4;
/// A table of numbers is taken for one of offsets only if one of them is at least this far from zero.
const MIN_TEXT_OFFSET: u64 = 16;

/// What is known about the start of a piece. A later variant says more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Start {
    /// An instruction loads a value from it. It may be in the middle of a constant.
    Load,
    /// Something holds its address. It is usually the start of a constant.
    Address,
    /// It is known not to be in the middle of a constant.
    Object,
    /// It is a table of offsets from its own start to texts or to code. The compiler makes such
    /// tables of a `match`.
    Offsets,
}

/// The pieces of an executable's data.
pub(super) struct Layout {
    /// Sorted by address, with one entry for each.
    pub starts: Vec<(u64, Start)>,
}

impl Layout {
    pub fn of(executable: &Executable<'_>) -> Self {
        let mut layout = Self { starts: Vec::new() };
        for section in &executable.sections {
            layout.add_object(&section.range);
        }
        for object in &executable.objects {
            layout.add_object(&object.range);
        }
        for &(address, target) in &executable.pointers {
            if let Target::Address(target) = target {
                let is_text = executable.text_at(address).is_some();
                layout.add(
                    executable,
                    target,
                    if is_text {
                        Start::Object
                    } else {
                        Start::Address
                    },
                );
            }
        }
        for function in &executable.functions {
            layout.add_references(executable, &function.range);
        }
        layout.sort();
        layout.find_tables_of_texts(executable);
        layout.sort();
        layout.keep_jump_tables_whole(executable);
        layout
    }

    fn add_object(&mut self, range: &Range<u64>) {
        self.starts.push((range.start, Start::Object));
        self.starts.push((range.end, Start::Object));
    }

    fn add(&mut self, executable: &Executable<'_>, address: u64, start: Start) {
        let is_data = executable.section_at(address).is_some_and(|it| !it.is_code);
        if is_data && symbol_at(&executable.objects, address).is_none() {
            self.starts.push((address, start));
        }
    }

    fn add_references(&mut self, executable: &Executable<'_>, function: &Range<u64>) {
        for instruction in Instructions::new(executable.bytes(function.clone()), function.start) {
            let Some(reference) = instruction.reference else {
                continue;
            };
            let target = reference.target;
            let start = match reference.access {
                _ if function.contains(&target) => continue,
                // Most calls load the address of their function, which needs no piece.
                Access::Bytes(_) if executable.pointer_at(target).is_some() => continue,
                Access::Bytes(_) => Start::Load,
                Access::Address => {
                    // An entry for a case that cannot happen points just past the function.
                    let first = offset_target(executable, target, target);
                    let is_jump_table = (function.start..=function.end).contains(&first);
                    if is_jump_table {
                        Start::Offsets
                    } else {
                        Start::Address
                    }
                }
            };
            self.add(executable, target, start);
        }
    }

    /// Marks the pieces whose entries all lead to text, and starts a piece at each of those texts.
    fn find_tables_of_texts(&mut self, executable: &Executable<'_>) {
        for index in 0..self.starts.len() - 1 {
            let ((table, start), (end, _)) = (self.starts[index], self.starts[index + 1]);
            if start != Start::Address || table % OFFSET_BYTES != 0 {
                continue;
            }
            let texts = offset_targets(executable, table..end);
            let is_text = |&address: &u64| {
                let byte = executable.number_at(address, 1) as u8;
                (byte == b' ' || byte.is_ascii_graphic())
                    && !(table..end).contains(&address)
                    && executable
                        .section_at(address)
                        .is_some_and(|it| it.range.contains(&table))
            };
            let is_far = |address: &u64| address.abs_diff(table) >= MIN_TEXT_OFFSET;
            if texts.len() > 1 && texts.iter().all(is_text) && texts.iter().any(is_far) {
                self.starts[index].1 = Start::Offsets;
                for text in texts {
                    self.add(executable, text, Start::Address);
                }
            }
        }
    }

    /// Removes the starts that would divide a jump table. They come from numbers that were mistaken
    /// for offsets to texts, or from code that holds an address before the constant that it indexes.
    fn keep_jump_tables_whole(&mut self, executable: &Executable<'_>) {
        let mut table_end = 0;
        self.starts.retain(|&(address, start)| {
            if start == Start::Offsets {
                table_end = end_of_jump_table(executable, address);
            }
            start >= Start::Object || address >= table_end
        });
    }

    /// Sorts the starts, and keeps the one that says most about each address.
    fn sort(&mut self) {
        self.starts
            .compact_sort_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        self.starts.dedup_by_key(|start| start.0);
    }

    /// Returns the index of the piece that holds `address`, which must be in a section.
    pub fn index_at(&self, address: u64) -> usize {
        self.starts.partition_point(|start| start.0 <= address) - 1
    }

    /// Returns the addresses of the piece with this index.
    pub fn piece(&self, index: usize) -> Option<Range<u64>> {
        Some(self.starts.get(index)?.0..self.starts.get(index + 1)?.0)
    }
}

/// Returns the address that the entry at `entry` of the table at `table` leads to.
fn offset_target(executable: &Executable<'_>, table: u64, entry: u64) -> u64 {
    let offset = executable.number_at(entry, OFFSET_BYTES) as i32;
    table.wrapping_add_signed(offset.into())
}

/// Returns the first entry of `table` that does not lead into the same function as its first one.
fn end_of_jump_table(executable: &Executable<'_>, table: u64) -> u64 {
    // An entry for a case that cannot happen points just past the function.
    let function_of = |entry: u64| {
        let target = offset_target(executable, table, entry);
        symbol_at(&executable.functions, target.wrapping_sub(1))
    };
    let (function, mut end) = (function_of(table), table);
    while function.is_some() && function_of(end) == function {
        end += OFFSET_BYTES;
    }
    end
}

/// Reads `piece` as a table of offsets, and returns the addresses that they lead to. The table ends at
/// the padding after it, or with the first entry that leads out of the executable.
pub(super) fn offset_targets(executable: &Executable<'_>, piece: Range<u64>) -> Vec<u64> {
    let mut targets = Vec::new();
    for index in 0..(piece.end - piece.start) / OFFSET_BYTES {
        let target = offset_target(executable, piece.start, piece.start + index * OFFSET_BYTES);
        if target == piece.start {
            break;
        }
        targets.push(target);
        if executable.section_at(target).is_none() {
            break;
        }
    }
    targets
}
