//! Reads the symbol table of an executable, with `objdump`.

use super::frame::without_hash;
use super::tool;
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// A function or a static.
pub(super) struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
}

/// The symbols of one executable.
#[derive(Default)]
pub(super) struct Symbols {
    /// They are sorted by address.
    all: Vec<Symbol>,
    /// The name that each slot of the global offset table points to. Many calls go through one.
    slots: HashMap<u64, String>,
}

impl Symbols {
    pub fn read(executable: &Path) -> Result<Self, String> {
        let dump = |option| {
            let mut objdump = Command::new("objdump");
            tool::output(objdump.args(["--demangle", option]).arg(executable), "", 0)
        };
        // A static executable has no dynamic relocations, and asking for them fails.
        Ok(Self::parse(&dump("-t")?, &dump("-R").unwrap_or_default()))
    }

    /// Parses objdump's listings of symbols and of dynamic relocations.
    pub fn parse(table: &str, relocations: &str) -> Self {
        let mut symbols = Self {
            all: table.lines().filter_map(parse_symbol).collect(),
            slots: HashMap::new(),
        };
        (symbols.all).sort_by(|a, b| (a.address, &a.name).cmp(&(b.address, &b.name)));
        symbols.slots = (relocations.lines())
            .filter_map(|line| symbols.parse_relocation(line))
            .collect();
        symbols
    }

    /// Parses a line such as `0000000000054f10 R_X86_64_RELATIVE  *ABS*+0x0000000000015a80`.
    fn parse_relocation(&self, line: &str) -> Option<(u64, String)> {
        let (slot, rest) = line.split_once(' ')?;
        let target = rest.split_once(' ')?.1.trim();
        let name = match target.strip_prefix("*ABS*+0x") {
            Some(address) => &self.at(hexadecimal(address)?)?.name,
            None => target.split('@').next()?,
        };
        Some((hexadecimal(slot)?, name.to_owned()))
    }

    /// Returns the symbol that contains `address`. Of several names for it, this is the last.
    pub fn at(&self, address: u64) -> Option<&Symbol> {
        let after = self.all.partition_point(|it| it.address <= address);
        let symbol = self.all[..after].last()?;
        (address - symbol.address < symbol.size).then_some(symbol)
    }

    /// Returns the name of what an instruction that refers to `address` gets there.
    pub fn name_of_target(&self, address: u64) -> Option<&str> {
        let symbol = self.at(address).map(|symbol| &symbol.name);
        symbol.or(self.slots.get(&address)).map(String::as_str)
    }

    /// Returns the symbols that have this name. A generic function has one for each instance.
    pub fn named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Symbol> {
        self.all.iter().filter(move |symbol| symbol.name == name)
    }
}

pub(super) fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text, 16).ok()
}

/// Parses a line such as `0000000000015a80 l     F .text⇥0000000000000045   .hidden name`.
fn parse_symbol(line: &str) -> Option<Symbol> {
    let (start, rest) = line.split_once('\t')?;
    let (size, name) = rest.split_once(' ')?;
    let name = name.trim().trim_start_matches(".hidden ");
    let size = hexadecimal(size).filter(|size| *size > 0)?;
    // The name of an anonymous constant differs in each build. The address of a thread-local is an
    // offset into another block of memory.
    let is_anonymous = name.starts_with("anon.") || name.starts_with(".L");
    if is_anonymous || start.ends_with(".tbss") || start.ends_with(".tdata") {
        return None;
    }
    Some(Symbol {
        name: without_hash(name).to_owned(),
        address: hexadecimal(start.split(' ').next()?)?,
        size,
    })
}
