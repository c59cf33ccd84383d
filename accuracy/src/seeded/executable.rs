//! Reads an executable, to check what an edit did to it.

use crate::error::Result;
use object::{File, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use std::fs;
use std::path::Path;

pub struct Executable(Vec<u8>);

impl Executable {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).map_err(|_| format!("run `prepare` for {}", path.display()))?;
        Ok(Self(bytes))
    }

    /// The bytes of a section.
    fn section(&self, name: &str) -> Result<&[u8]> {
        let file = File::parse(&*self.0)?;
        let section = file
            .section_by_name(name)
            .ok_or(format!("there is no section {name}"))?;
        Ok(section.data()?)
    }

    /// The address and the bytes of each section that holds machine code.
    fn code(&self) -> Result<Vec<(u64, &[u8])>> {
        let file = File::parse(&*self.0)?;
        let sections = file.sections().filter(|it| it.kind() == SectionKind::Text);
        sections.map(|it| Ok((it.address(), it.data()?))).collect()
    }

    /// Whether every byte of machine code is as in `other`.
    pub fn has_code_of(&self, other: &Self) -> Result<bool> {
        Ok(self.code()? == other.code()?)
    }

    /// Whether all constants, initial values and pointers in data are as in `other`.
    pub fn has_data_of(&self, other: &Self) -> Result<bool> {
        for name in [".rodata", ".data", ".data.rel.ro", ".tdata", ".rela.dyn"] {
            if self.section(name)? != other.section(name)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The names, without their hashes, of the functions whose instructions hold `marker`.
    pub fn functions_with(&self, marker: u64) -> Result<Vec<String>> {
        let mut addresses = Vec::new();
        for (start, code) in self.code()? {
            addresses.extend(offsets(code, marker).map(|it| start + it as u64));
        }
        let mut names = Vec::new();
        for symbol in File::parse(&*self.0)?.symbols() {
            let extent = symbol.address()..symbol.address() + symbol.size();
            if symbol.kind() == SymbolKind::Text && addresses.iter().any(|it| extent.contains(it)) {
                names.push(format!("{:#}", rustc_demangle::demangle(symbol.name()?)));
            }
        }
        names.sort();
        names.dedup();
        Ok(names)
    }
}

/// Overwrites the word after `marker` in the file at `path`, which must hold the marker once.
pub fn set_word_after(path: &Path, marker: u64, word: u64) -> Result<()> {
    let Executable(mut bytes) = Executable::read(path)?;
    let [offset] = offsets(&bytes, marker).collect::<Vec<_>>()[..] else {
        return Err(format!("{} does not hold {marker:#x} exactly once", path.display()).into());
    };
    bytes[offset + 8..offset + 16].copy_from_slice(&word.to_le_bytes());
    let partial = path.with_extension("partial");
    fs::write(&partial, bytes)?;
    fs::set_permissions(&partial, fs::metadata(path)?.permissions())?;
    Ok(fs::rename(partial, path)?)
}

/// The places in `bytes` that hold `word`.
fn offsets(bytes: &[u8], word: u64) -> impl Iterator<Item = usize> {
    let word = word.to_le_bytes();
    (0..bytes.len().saturating_sub(7))
        .filter(move |&offset| bytes[offset] == word[0] && bytes[offset..offset + 8] == word)
}
