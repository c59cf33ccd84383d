//! Everything that is worked out once about the executable of one build.

use super::executable::{Executable, Unreadable, symbol_at};
use super::layout::{Layout, Start};
use super::names::demangled;
use crate::model::CompactSort;
use std::cell::OnceCell;

/// The code and the data of one build. A function is known by its index in `executable.functions`.
pub(crate) struct BuildCode<'e> {
    pub(super) executable: Executable<'e>,
    layout: OnceCell<Layout>,
    /// The demangled name of each function, and the functions in the order of their names.
    names: OnceCell<(Vec<String>, Vec<usize>)>,
}

impl<'e> BuildCode<'e> {
    /// Reads the contents of an executable file.
    pub fn read(bytes: &'e [u8]) -> Result<Self, Unreadable> {
        Ok(Self {
            executable: Executable::read(bytes)?,
            layout: OnceCell::new(),
            names: OnceCell::new(),
        })
    }

    fn names(&self) -> &(Vec<String>, Vec<usize>) {
        self.names.get_or_init(|| {
            let (mut names, mut by_name) = (Vec::new(), Vec::new());
            for function in &self.executable.functions {
                by_name.push(names.len());
                names.push(demangled(function.name));
            }
            by_name.compact_sort_by_key(|&function| &names[function]);
            (names, by_name)
        })
    }

    pub(super) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::of(&self.executable))
    }

    /// Returns the bytes of the piece of data with this index, unless it holds addresses or offsets,
    /// which differ without any edit.
    pub(super) fn plain_bytes(&self, index: usize) -> Option<&'e [u8]> {
        let layout = self.layout();
        let piece = layout.piece(index)?;
        let is_plain = layout.starts[index].1 != Start::Offsets
            && self.executable.pointers_in(piece.clone()).is_empty();
        is_plain.then(|| self.executable.bytes(piece))
    }

    /// Returns those bytes for the piece at `address`, or none.
    pub(super) fn plain_bytes_at(&self, address: u64) -> &'e [u8] {
        let section = self.executable.section_at(address);
        let bytes = section.and_then(|_| self.plain_bytes(self.layout().index_at(address)));
        bytes.unwrap_or_default()
    }

    pub(super) fn name(&self, function: usize) -> &str {
        &self.names().0[function]
    }

    pub(super) fn function_at(&self, address: u64) -> Option<usize> {
        symbol_at(&self.executable.functions, address)
    }

    /// Returns the functions with this name. All the instances of a generic function have the same.
    pub(super) fn functions_named(&self, name: &str) -> &[usize] {
        let (_, by_name) = self.names();
        let start = by_name.partition_point(|&it| self.name(it) < name);
        let rest = &by_name[start..];
        &rest[..rest.partition_point(|&it| self.name(it) == name)]
    }
}
