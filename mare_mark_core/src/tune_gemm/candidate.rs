//! Defines a candidate, which is one way to compute the product, and checks that it can run.

use super::kernel::{Kernel, Microkernel};
use super::operand::{Operand, Storage};
use super::packing::Buffer;
use super::scale::Scale;
use std::fmt;

/// Which operands are copied into the order that the microkernel reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Neither is packed. Both are read from the original matrices.
    None,
    /// Only A is packed.
    A,
    /// Only B is packed.
    B,
    /// Both are packed.
    Both,
}

/// How the loops over blocks are nested. Each name lists the dimensions from the outermost loop to
/// the innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoopOrder {
    /// A block of B is multiplied by each block of A before the next block of B is loaded.
    Nkm,
    /// A block of A is multiplied by each block of B before the next block of A is loaded.
    Mkn,
    /// A block of C is finished before the next one is started.
    Mnk,
}

/// What is kept from one use to the next, where a *use* is one multiplication of the whole batch.
/// Each use allocates or packs again whatever is not kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allocation {
    /// Nothing is kept.
    Fresh,
    /// The output is kept.
    ReusedOutput,
    /// The output and the packing buffers are kept.
    ReusedWorkspace,
    /// The output and the packing buffers are kept, and all of A stays packed.
    PrepackedA,
    /// The output and the packing buffers are kept, and all of B stays packed.
    PrepackedB,
    /// The output is kept, and all of both operands stays packed.
    PrepackedBoth,
}

/// What one call of [`Prepared::run`](super::Prepared::run) includes. Compare only candidates that
/// have the same scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimingScope {
    /// A call does only the arithmetic of one use. All allocating and packing is done beforehand,
    /// whatever the allocation mode.
    ComputeOnly,
    /// A call sets up what the allocation mode keeps, does one use, and frees what it set up.
    EndToEnd,
    /// A call sets up what the allocation mode keeps, does
    /// [`Scale::reuse`](Scale#structfield.reuse) uses, and frees what it set up.
    Amortised,
    /// A call does one use. What the allocation mode keeps is set up beforehand.
    SteadyState,
}

/// The parameters of a blocked multiplication. Its `Display` text serves as its id.
///
/// ```
/// use mare_mark::tune_gemm::Candidate;
///
/// let mut candidate = Candidate::default();
/// candidate.kc = 128;
/// assert_eq!(candidate.to_string(), "portable-4x4-m64n256k128-packab-nkm-workspace-steady");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Candidate {
    /// The rows of a block, rounded up to whole tiles.
    pub mc: usize,
    /// The columns of a block, rounded up to whole tiles.
    pub nc: usize,
    /// The depth of a block, which is its size along k.
    pub kc: usize,
    /// The rows of a tile.
    pub mr: usize,
    /// The columns of a tile.
    pub nr: usize,
    /// Which operands are packed.
    pub packing: Packing,
    /// The order in which blocks are visited.
    pub order: LoopOrder,
    /// The routine that computes a tile.
    pub microkernel: Microkernel,
    /// What is kept between uses.
    pub allocation: Allocation,
    /// What a timed call includes.
    pub timing: TimingScope,
}

/// Why a candidate cannot run.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum InvalidCandidate {
    /// One of the block sizes is zero.
    EmptyBlock,
    /// This processor lacks the instructions that the microkernel needs.
    Unavailable(Microkernel),
    /// The microkernel has no tile with these numbers of rows and columns.
    Tile(Microkernel, usize, usize),
    /// The allocation mode keeps an operand prepacked, but the candidate does not pack it.
    NotPacked,
}

impl fmt::Display for InvalidCandidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyBlock => f.write_str("mc, nc and kc must each be at least 1"),
            Self::Unavailable(microkernel) => {
                write!(f, "this processor cannot run the {microkernel} microkernel")
            }
            Self::Tile(microkernel, rows, columns) => write!(
                f,
                "the {microkernel} microkernel has no {rows}x{columns} tile; it has {:?}",
                microkernel.tiles()
            ),
            Self::NotPacked => {
                f.write_str("an operand can be prepacked only if the candidate packs it")
            }
        }
    }
}

impl std::error::Error for InvalidCandidate {}

impl Default for Candidate {
    /// A candidate with small tiles, which runs on any processor.
    fn default() -> Self {
        Self {
            mc: 64,
            nc: 256,
            kc: 256,
            mr: 4,
            nr: 4,
            packing: Packing::Both,
            order: LoopOrder::Nkm,
            microkernel: Microkernel::Portable,
            allocation: Allocation::ReusedWorkspace,
            timing: TimingScope::SteadyState,
        }
    }
}

impl Candidate {
    /// Checks that the candidate can run on this processor.
    pub fn validate(&self) -> Result<(), InvalidCandidate> {
        self.kernel().map(drop)
    }

    /// How many bytes the candidate allocates at `scale`, apart from the output.
    pub fn workspace_bytes(&self, scale: &Scale) -> Result<u64, InvalidCandidate> {
        self.validate()?;
        let bytes =
            |operand: &Operand| Buffer::bytes(operand.buffer_entries(scale, self.kc)) as u64;
        Ok(self.operands(scale).iter().map(bytes).sum())
    }

    /// The floating-point operations in one call of [`Prepared::run`](super::Prepared::run).
    pub fn flops_per_call(&self, scale: &Scale) -> f64 {
        scale.flops() * self.uses_per_call(scale) as f64
    }

    /// Shapes with which to test the candidate's edge cases. They end just before, at and just
    /// after the edge of a tile and of a block. They do so in each of m, n and k alone, and in all
    /// three at once.
    pub fn boundary_shapes(&self) -> Vec<Scale> {
        let edges = |tile: usize, block: usize| {
            let block = block.next_multiple_of(tile.max(1));
            [
                1,
                tile.saturating_sub(1),
                tile,
                tile + 1,
                block.saturating_sub(1),
                block,
                block + 1,
            ]
        };
        let (ms, ns, ks) = (
            edges(self.mr, self.mc),
            edges(self.nr, self.nc),
            edges(1, self.kc),
        );
        let mut shapes = Vec::new();
        for ((m, n), k) in ms.into_iter().zip(ns).zip(ks) {
            for (m, n, k) in [
                (m, self.nr, 2),
                (self.mr, n, 2),
                (self.mr, self.nr, k),
                (m, n, k),
            ] {
                let shape = Scale::new(m.max(1), n.max(1), k.max(1));
                if !shapes.contains(&shape) {
                    shapes.push(shape);
                }
            }
        }
        shapes
    }

    /// Validates the candidate, and returns the function that computes its tiles.
    pub(super) fn kernel(&self) -> Result<Kernel, InvalidCandidate> {
        if [self.mc, self.nc, self.kc].contains(&0) {
            return Err(InvalidCandidate::EmptyBlock);
        }
        if self
            .prepacks()
            .into_iter()
            .zip(self.packs())
            .any(|(prepacked, packed)| prepacked && !packed)
        {
            return Err(InvalidCandidate::NotPacked);
        }
        Kernel::find(self.microkernel, self.mr, self.nr).ok_or_else(|| {
            if self.microkernel.tiles().is_empty() {
                InvalidCandidate::Unavailable(self.microkernel)
            } else {
                InvalidCandidate::Tile(self.microkernel, self.mr, self.nr)
            }
        })
    }

    /// How A and B are cut up and stored at `scale`. The candidate must be valid.
    pub(super) fn operands(&self, scale: &Scale) -> [Operand; 2] {
        let storage = |a_or_b: usize| {
            if !self.packs()[a_or_b] {
                Storage::InPlace
            } else if self.prepacks()[a_or_b] || self.timing == TimingScope::ComputeOnly {
                Storage::Whole
            } else {
                Storage::Block
            }
        };
        [
            Operand::new(scale.m, self.mc, self.mr, storage(0)),
            Operand::new(scale.n, self.nc, self.nr, storage(1)),
        ]
    }

    /// How many times one timed call multiplies the whole batch.
    pub(super) fn uses_per_call(&self, scale: &Scale) -> usize {
        if self.timing == TimingScope::Amortised {
            scale.reuse.max(1)
        } else {
            1
        }
    }

    /// Whether A is packed, and whether B is.
    fn packs(&self) -> [bool; 2] {
        [Packing::A, Packing::B].map(|one| self.packing == one || self.packing == Packing::Both)
    }

    /// Whether the allocation mode keeps all of A packed, and whether it keeps all of B packed.
    fn prepacks(&self) -> [bool; 2] {
        [Allocation::PrepackedA, Allocation::PrepackedB]
            .map(|one| self.allocation == one || self.allocation == Allocation::PrepackedBoth)
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            mc,
            nc,
            kc,
            mr,
            nr,
            microkernel,
            ..
        } = self;
        let packing = match self.packing {
            Packing::None => "nopack",
            Packing::A => "packa",
            Packing::B => "packb",
            Packing::Both => "packab",
        };
        let order = match self.order {
            LoopOrder::Nkm => "nkm",
            LoopOrder::Mkn => "mkn",
            LoopOrder::Mnk => "mnk",
        };
        let allocation = match self.allocation {
            Allocation::Fresh => "fresh",
            Allocation::ReusedOutput => "output",
            Allocation::ReusedWorkspace => "workspace",
            Allocation::PrepackedA => "prea",
            Allocation::PrepackedB => "preb",
            Allocation::PrepackedBoth => "preab",
        };
        let timing = match self.timing {
            TimingScope::ComputeOnly => "compute",
            TimingScope::EndToEnd => "total",
            TimingScope::Amortised => "amortised",
            TimingScope::SteadyState => "steady",
        };
        write!(
            f,
            "{microkernel}-{mr}x{nr}-m{mc}n{nc}k{kc}-{packing}-{order}-{allocation}-{timing}"
        )
    }
}
