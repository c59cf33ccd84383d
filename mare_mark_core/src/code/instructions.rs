//! Decodes machine code, to find the address that each instruction refers to.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction as Decoded, Mnemonic, OpKind};
use std::ops::Range;

/// The widest value that an instruction can load, for the few whose width the decoder does not know.
const MAX_LOAD_BYTES: u64 = 64;

/// What an instruction does with an address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// It jumps to the address, calls it, or keeps it. Anything near the address may then be read.
    Address,
    /// It reads or writes this many bytes there.
    Bytes(u64),
}

/// An address that an instruction holds, as a distance from itself.
pub(super) struct Reference {
    /// Which of the instruction's bytes hold the distance.
    pub field: Range<usize>,
    pub target: u64,
    pub access: Access,
}

pub(super) struct Instruction<'e> {
    pub bytes: &'e [u8],
    pub reference: Option<Reference>,
    pub flow: Flow,
    /// The address of the next instruction.
    pub end: u64,
}

/// Which instruction runs after one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    /// The next one, and this one does nothing.
    Padding,
    /// Another function, and then the next one.
    Call,
    /// Its target if this condition holds, and otherwise the next one.
    Branch(Mnemonic),
    Jump,
    /// None of this function's.
    End,
}

impl Flow {
    fn of(decoded: &Decoded) -> Self {
        match decoded.flow_control() {
            FlowControl::Next if decoded.mnemonic() == Mnemonic::Nop => Self::Padding,
            FlowControl::Next => Self::Next,
            FlowControl::Call | FlowControl::IndirectCall | FlowControl::Interrupt => Self::Call,
            FlowControl::ConditionalBranch | FlowControl::XbeginXabortXend => {
                Self::Branch(decoded.mnemonic())
            }
            FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Self::Jump,
            FlowControl::Return | FlowControl::Exception => Self::End,
        }
    }
}

/// The instructions in some bytes of code.
pub(super) struct Instructions<'e> {
    code: &'e [u8],
    decoder: Decoder<'e>,
}

impl<'e> Instructions<'e> {
    pub fn new(code: &'e [u8], address: u64) -> Self {
        let decoder = Decoder::with_ip(64, code, address, DecoderOptions::NONE);
        Self { code, decoder }
    }

    fn reference(&self, decoded: &Decoded) -> Option<Reference> {
        if decoded.is_ip_rel_memory_operand() {
            let start = self
                .decoder
                .get_constant_offsets(decoded)
                .displacement_offset();
            let access = match decoded.memory_size().size() as u64 {
                _ if decoded.mnemonic() == Mnemonic::Lea => Access::Address,
                0 => Access::Bytes(MAX_LOAD_BYTES),
                size => Access::Bytes(size),
            };
            return Some(Reference {
                field: start..start + 4,
                target: decoded.ip_rel_memory_address(),
                access,
            });
        }
        (decoded.op0_kind() == OpKind::NearBranch64).then(|| {
            let offsets = self.decoder.get_constant_offsets(decoded);
            let start = offsets.immediate_offset();
            Reference {
                field: start..start + offsets.immediate_size(),
                target: decoded.near_branch64(),
                access: Access::Address,
            }
        })
    }
}

impl<'e> Iterator for Instructions<'e> {
    type Item = Instruction<'e>;

    #[inline(never)]
    fn next(&mut self) -> Option<Instruction<'e>> {
        let start = self.decoder.position();
        let decoded = self.decoder.can_decode().then(|| self.decoder.decode())?;
        Some(Instruction {
            bytes: &self.code[start..self.decoder.position()],
            reference: self.reference(&decoded),
            flow: Flow::of(&decoded),
            end: decoded.next_ip(),
        })
    }
}
