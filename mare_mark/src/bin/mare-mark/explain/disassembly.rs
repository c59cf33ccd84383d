//! Disassembles one function with `objdump`, and leaves out everything that depends on addresses.

use super::frame::without_hash;
use super::symbols::{Symbol, Symbols, hexadecimal};
use super::tool;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

/// The text of a label. It also ends the text of a jump, in place of the target's address.
pub(super) const LABEL: &str = ".L";

/// An instruction, or a label that a jump leads to.
#[cfg_attr(test, derive(Debug))]
pub(super) struct Line {
    pub address: u64,
    pub text: String,
    /// For a label, its own address. For a jump within the function, that of its label.
    pub label: Option<u64>,
}

pub(super) fn read(
    executable: &Path,
    function: &Symbol,
    symbols: &Symbols,
) -> Result<Vec<Line>, String> {
    let mut objdump = Command::new("objdump");
    objdump
        .args(["--disassemble", "--demangle", "--no-show-raw-insn"])
        .args(cfg!(target_arch = "x86_64").then_some("-Mintel"))
        .arg(format!("--start-address={}", function.address))
        .arg(format!(
            "--stop-address={}",
            function.address + function.size
        ))
        .arg(executable);
    Ok(parse(
        &tool::output(&mut objdump, "", 0)?,
        function,
        symbols,
    ))
}

/// Parses lines such as `   15a84:⇥jne    15a90 <name+0x10>`.
pub(super) fn parse(listing: &str, function: &Symbol, symbols: &Symbols) -> Vec<Line> {
    let mut instructions = Vec::new();
    for line in listing.lines() {
        if let Some((address, text)) = line.split_once(":\t")
            && let Some(address) = hexadecimal(address.trim())
            && !is_padding(text)
        {
            let (text, label) = without_addresses(text.trim(), function, symbols);
            instructions.push(Line {
                address,
                text,
                label,
            });
        }
    }
    let mut targets: BTreeSet<u64> = instructions.iter().filter_map(|it| it.label).collect();
    let mut lines = Vec::new();
    for instruction in instructions {
        // A jump may lead to padding, so a label need not have the address of an instruction.
        while let Some(&address) = targets.first().filter(|it| **it <= instruction.address) {
            targets.remove(&address);
            lines.push(Line {
                address,
                text: LABEL.to_owned(),
                label: Some(address),
            });
        }
        lines.push(instruction);
    }
    lines
}

/// Whether an instruction only aligns the next one, and so depends on its address.
fn is_padding(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let mnemonic = words.find(|word| !matches!(*word, "data16" | "cs"));
    matches!(
        (mnemonic, words.next()),
        (Some("nop" | "int3"), _) | (Some("xchg"), Some("ax,ax"))
    )
}

/// Returns the text of an instruction, and the target if it jumps within `function`.
fn without_addresses(text: &str, function: &Symbol, symbols: &Symbols) -> (String, Option<u64>) {
    // An address is followed by the nearest symbol in angle brackets, which may be unrelated to it.
    let parts = text.split_once(" <").and_then(|(head, nearest)| {
        let (head, address) = head.rsplit_once(' ')?;
        Some((head, hexadecimal(address)?, nearest.strip_suffix('>')?))
    });
    let Some((head, target, nearest)) = parts else {
        return (text.to_owned(), None);
    };
    let name = symbols.name_of_target(target);
    // A reference to memory has its address in a comment.
    if let Some((before, rest)) = head.split_once("[rip")
        && let Some((_, after)) = rest.split_once(']')
    {
        let after = after.trim_end_matches([' ', '#']);
        return (format!("{before}[{}]{after}", name.unwrap_or("data")), None);
    }
    let is_inside = (function.address..function.address + function.size).contains(&target);
    if is_inside && !head.starts_with("call") {
        return (format!("{head} {LABEL}"), Some(target));
    }
    let nearest = without_hash(nearest.split("+0x").next().unwrap_or(nearest));
    (format!("{head} {}", name.unwrap_or(nearest)), None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_hashes_and_padding_are_left_out() {
        let symbols = Symbols::parse(
            "0100 l     F .text\t0040      k::f\n\
             0200 g     F .text\t0010      .hidden <k::A as k::B>::g::h0123456789abcdef\n\
             0300 l     O .rodata\t0010    anon.5f.1.llvm.77\n\
             0400 l     O .bss\t0008       k::COUNT\n",
            "0500 R_X86_64_RELATIVE  *ABS*+0x0200\n0508 R_X86_64_GLOB_DAT  memcpy@GLIBC_2.14\n",
        );
        let listing = "0100 <k::f>:\n\
            100:\tlea    rax,[rip+0x1f9]        # 300 <anon.5f.1.llvm.77>\n\
            107:\tdata16 cs nop WORD PTR [rax+rax*1+0x0]\n\
            110:\tcmp    QWORD PTR [rip+0x2e9],0x0        # 400 <k::COUNT>\n\
            118:\tcall   QWORD PTR [rip+0x3e2]        # 500 <_DYNAMIC+0x10>\n\
            11e:\tcall   QWORD PTR [rip+0x3e4]        # 508 <memcpy@GLIBC_2.14>\n\
            124:\tcall   100 <k::f>\n\
            129:\tjne    107 <k::f+0x7>\n\
            12b:\tjmp    200 <<k::A as k::B>::g>\n";
        let lines = parse(listing, symbols.at(0x100).unwrap(), &symbols);
        assert_eq!(
            lines.iter().map(|line| &line.text).collect::<Vec<_>>(),
            [
                "lea    rax,[data]",
                ".L",
                "cmp    QWORD PTR [k::COUNT],0x0",
                "call   QWORD PTR [<k::A as k::B>::g]",
                "call   QWORD PTR [memcpy]",
                "call   k::f",
                "jne    .L",
                "jmp    <k::A as k::B>::g"
            ]
        );
        assert_eq!([lines[1].label, lines[6].label], [Some(0x107); 2]);
    }
}
