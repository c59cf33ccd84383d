//! Reads the sections, the symbols and the pointers of a position-independent x86-64 ELF executable.
//!
//! An *address* is always one that the linker assigned, before the loader moved the executable.

use crate::model::CompactSort;
use elf::abi;
use elf::endian::LittleEndian;
use elf::{ElfBytes, ParseError};
use std::fmt;
use std::ops::Range;

/// The type of the section that holds pointers in a packed form.
const SHT_RELR: u32 = 19;
pub(super) const POINTER_BYTES: u64 = 8;

/// Why an executable's code cannot be read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unreadable {
    NotElf,
    Stripped,
    FixedAddresses,
    PackedPointers,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotElf => "is not an x86-64 ELF file",
            Self::Stripped => "has no symbols; set `strip = \"debuginfo\"` in `[profile.bench]`",
            Self::FixedAddresses => "is not position-independent",
            Self::PackedPointers => "was linked with packed relocations",
        })
    }
}

impl From<ParseError> for Unreadable {
    fn from(_: ParseError) -> Self {
        Self::NotElf
    }
}

/// A function or a static.
pub(super) struct Symbol<'e> {
    pub range: Range<u64>,
    /// The name as the linker knows it.
    pub name: &'e str,
}

/// A part of the executable that is loaded into memory.
#[derive(PartialEq)]
pub(super) struct Section<'e> {
    pub range: Range<u64>,
    /// Its contents. This is empty for a section that starts as zeros.
    bytes: &'e [u8],
    pub is_code: bool,
    /// Whether the program can change it. Only the loader writes to the sections of constant pointers.
    pub is_mutable: bool,
}

/// What a pointer in the data points to.
#[derive(Clone, Copy)]
pub(super) enum Target<'e> {
    Address(u64),
    /// A symbol of a shared library, and an offset from it.
    Import(&'e str, i64),
}

pub(super) struct Executable<'e> {
    pub sections: Vec<Section<'e>>,
    /// The functions by address. Where several symbols have one address, only the first is kept.
    pub functions: Vec<Symbol<'e>>,
    /// The statics, and the few constants that have a symbol, by address.
    pub objects: Vec<Symbol<'e>>,
    /// The thread-local statics. Their ranges are offsets into a thread's block of them.
    pub thread_locals: Vec<Symbol<'e>>,
    /// The first values of that block, with their address. The rest of it starts as zeros.
    pub thread_local_values: (u64, &'e [u8]),
    /// The size of the block, which ends where the thread's pointer points.
    pub thread_local_size: u64,
    /// Each address at which the loader writes a pointer, in order, with its target.
    pub pointers: Vec<(u64, Target<'e>)>,
    /// The shared libraries that it asks for, and the folders in which it has them looked for.
    pub libraries: Vec<&'e str>,
}

/// Calls `visit` with the address of each function in the executable `bytes`. It allocates nothing.
pub(crate) fn function_addresses(
    bytes: &[u8],
    visit: &mut dyn FnMut(u64),
) -> Result<(), Unreadable> {
    let (symbols, _) = parse(bytes)?.symbol_table()?.ok_or(Unreadable::Stripped)?;
    for symbol in symbols {
        if symbol.st_symtype() == abi::STT_FUNC && !symbol.is_undefined() {
            visit(symbol.st_value);
        }
    }
    Ok(())
}

fn parse(bytes: &[u8]) -> Result<ElfBytes<'_, LittleEndian>, Unreadable> {
    let file = ElfBytes::minimal_parse(bytes)?;
    match (file.ehdr.e_machine, file.ehdr.e_type) {
        (abi::EM_X86_64, abi::ET_DYN) => Ok(file),
        (abi::EM_X86_64, _) => Err(Unreadable::FixedAddresses),
        _ => Err(Unreadable::NotElf),
    }
}

impl<'e> Executable<'e> {
    pub fn read(bytes: &'e [u8]) -> Result<Self, Unreadable> {
        let file = parse(bytes)?;
        let mut executable = Self {
            sections: Vec::new(),
            functions: Vec::new(),
            objects: Vec::new(),
            thread_locals: Vec::new(),
            thread_local_values: (0, &[]),
            thread_local_size: 0,
            pointers: Vec::new(),
            libraries: Vec::new(),
        };
        executable.read_sections(&file)?;
        executable.read_symbols(&file)?;
        for segment in file.segments().ok_or(Unreadable::NotElf)? {
            if segment.p_type == abi::PT_TLS {
                executable.thread_local_values = (segment.p_vaddr, file.segment_data(&segment)?);
                executable.thread_local_size =
                    segment.p_memsz.next_multiple_of(segment.p_align.max(1));
            }
        }
        if let (Some(entries), Some((_, names))) = (file.dynamic()?, file.dynamic_symbol_table()?) {
            for entry in entries {
                if [abi::DT_NEEDED, abi::DT_RPATH, abi::DT_RUNPATH].contains(&entry.d_tag) {
                    executable
                        .libraries
                        .push(names.get(entry.d_val() as usize)?);
                }
            }
        }
        Ok(executable)
    }

    fn read_sections(&mut self, file: &ElfBytes<'e, LittleEndian>) -> Result<(), Unreadable> {
        let (Some(headers), Some(names)) = file.section_headers_with_strtab()? else {
            return Err(Unreadable::Stripped);
        };
        let imports = file.dynamic_symbol_table()?;
        for header in headers {
            let has_flag = |flag: u32| header.sh_flags & u64::from(flag) != 0;
            if !has_flag(abi::SHF_ALLOC) || has_flag(abi::SHF_TLS) {
                continue;
            }
            if header.sh_type == SHT_RELR {
                return Err(Unreadable::PackedPointers);
            }
            let name = names.get(header.sh_name as usize)?;
            self.sections.push(Section {
                range: header.sh_addr..header.sh_addr.saturating_add(header.sh_size),
                bytes: file.section_data(&header)?.0,
                is_code: has_flag(abi::SHF_EXECINSTR),
                is_mutable: has_flag(abi::SHF_WRITE)
                    && !name.starts_with(".data.rel.ro")
                    && !name.starts_with(".got"),
            });
            if header.sh_type != abi::SHT_RELA {
                continue;
            }
            for entry in file.section_data_as_relas(&header)? {
                let mut target = Target::Address(entry.r_addend.cast_unsigned());
                if let Some((symbols, names)) = imports.as_ref().filter(|_| entry.r_sym != 0) {
                    let symbol = symbols.get(entry.r_sym as usize)?;
                    target = if symbol.is_undefined() {
                        Target::Import(names.get(symbol.st_name as usize)?, entry.r_addend)
                    } else {
                        Target::Address(symbol.st_value.wrapping_add_signed(entry.r_addend))
                    };
                }
                self.pointers.push((entry.r_offset, target));
            }
        }
        self.pointers.compact_sort_by_key(|pointer| pointer.0);
        Ok(())
    }

    fn read_symbols(&mut self, file: &ElfBytes<'e, LittleEndian>) -> Result<(), Unreadable> {
        let (symbols, names) = file.symbol_table()?.ok_or(Unreadable::Stripped)?;
        for symbol in symbols {
            let list = match symbol.st_symtype() {
                _ if symbol.is_undefined() => continue,
                abi::STT_FUNC => &mut self.functions,
                abi::STT_OBJECT if symbol.st_size > 0 => &mut self.objects,
                abi::STT_TLS => &mut self.thread_locals,
                _ => continue,
            };
            list.push(Symbol {
                range: symbol.st_value..symbol.st_value.saturating_add(symbol.st_size),
                name: names.get(symbol.st_name as usize)?,
            });
        }
        for list in [
            &mut self.functions,
            &mut self.objects,
            &mut self.thread_locals,
        ] {
            list.compact_sort_by_key(|symbol| (symbol.range.start, symbol.name));
            list.dedup_by_key(|symbol| symbol.range.start);
        }
        // A function that was written in assembly may lack a size. It then reaches to the next one.
        for index in 0..self.functions.len() {
            let range = &self.functions[index].range;
            if range.is_empty()
                && let Some(section) = self.section_at(range.start)
            {
                let next = self
                    .functions
                    .get(index + 1)
                    .map_or(u64::MAX, |it| it.range.start);
                self.functions[index].range.end = next.min(section.range.end);
            }
        }
        Ok(())
    }

    /// Returns whether the two executables load exactly the same bytes at the same addresses.
    pub fn loads_same_as(&self, other: &Self) -> bool {
        self.sections == other.sections && self.thread_local_values == other.thread_local_values
    }

    pub fn section_at(&self, address: u64) -> Option<&Section<'e>> {
        self.sections.iter().find(|it| it.range.contains(&address))
    }

    pub fn has_empty_section(&self, address: u64) -> bool {
        let mut sections = self.sections.iter();
        sections.any(|it| it.range == (address..address))
    }

    /// Returns the bytes of `range`, as far as the file holds them. Any others start as zeros.
    pub fn bytes(&self, range: Range<u64>) -> &'e [u8] {
        let Some(section) = self.section_at(range.start) else {
            return &[];
        };
        let offset =
            |address: u64| ((address - section.range.start) as usize).min(section.bytes.len());
        &section.bytes[offset(range.start)..offset(range.end)]
    }

    /// Returns the little-endian number in the `size` bytes at `address`.
    pub fn number_at(&self, address: u64, size: u64) -> u64 {
        let bytes = self.bytes(address..address.saturating_add(size)).iter();
        bytes.rfold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    /// Returns the pointers that begin within `range`.
    pub fn pointers_in(&self, range: Range<u64>) -> &[(u64, Target<'e>)] {
        let before = |address| self.pointers.partition_point(|pointer| pointer.0 < address);
        &self.pointers[before(range.start)..before(range.end)]
    }

    pub fn pointer_at(&self, address: u64) -> Option<Target<'e>> {
        Some(
            self.pointers_in(address..address.saturating_add(1))
                .first()?
                .1,
        )
    }

    /// Returns the text of the `&str` that is stored at `address`, if there is one.
    pub fn text_at(&self, address: u64) -> Option<&'e str> {
        let Target::Address(start) = self.pointer_at(address)? else {
            return None;
        };
        let length = self.number_at(address + POINTER_BYTES, 8);
        let bytes = self.bytes(start..start.checked_add(length)?);
        let is_whole = length > 0 && bytes.len() as u64 == length;
        str::from_utf8(bytes).ok().filter(|_| is_whole)
    }
}

/// Returns the index of the symbol that covers `address`, among symbols that are sorted by address.
pub(super) fn symbol_at(symbols: &[Symbol<'_>], address: u64) -> Option<usize> {
    let index = symbols
        .partition_point(|it| it.range.start <= address)
        .checked_sub(1)?;
    symbols[index].range.contains(&address).then_some(index)
}
