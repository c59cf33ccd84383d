//! One way to compute the product.

use super::{Microkernel, Scale, blocked::Plan, kernel::Kernel};
use std::fmt;

/// Which operands are copied into the order that the microkernel reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Both are read where they lie.
    None,
    /// Only A is packed.
    A,
    /// Only B is packed.
    B,
    /// Both are packed.
    Both,
}

/// The nesting of the loops over blocks, outermost first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoopOrder {
    /// A block of B stays while the blocks of A pass it.
    Nkm,
    /// A block of A stays while the blocks of B pass it.
    Mkn,
    /// A block of C stays until it is finished.
    Mnk,
}

/// What is kept from one use to the next. Whatever is not kept, each use allocates or packs again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allocation {
    /// Nothing.
    Fresh,
    /// The output.
    ReusedOutput,
    /// The output and the packing buffers.
    ReusedWorkspace,
    /// Those, and all of A in packed form.
    PrepackedA,
    /// Those, and all of B in packed form.
    PrepackedB,
    /// The output, and all of both operands in packed form.
    PrepackedBoth,
}

/// What one call of [`Prepared::run`](super::Prepared::run) covers. Compare candidates only within one scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimingScope {
    /// The arithmetic of one use. All allocating and packing is done beforehand, whatever the allocation mode.
    ComputeOnly,
    /// Making what is kept, one use, and freeing it.
    EndToEnd,
    /// Making what is kept, [`Scale::reuse`](Scale#structfield.reuse) uses, and freeing it.
    Amortised,
    /// One use, with what is kept made beforehand.
    SteadyState,
}

/// The parameters of a blocked multiplication. Its text is its id.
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
    /// The depth of a block.
    pub kc: usize,
    /// The rows of a tile.
    pub mr: usize,
    /// The columns of a tile.
    pub nr: usize,
    /// Which operands are packed.
    pub packing: Packing,
    /// How the blocks are visited.
    pub order: LoopOrder,
    /// What computes a tile.
    pub microkernel: Microkernel,
    /// What is kept between uses.
    pub allocation: Allocation,
    /// What a call covers.
    pub timing: TimingScope,
}

/// Why a candidate cannot run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidCandidate {
    /// A side of its block is zero.
    #[error("mc, nc and kc must each be at least 1")]
    EmptyBlock,
    /// This processor lacks the instructions.
    #[error("this processor cannot run the {0} microkernel")]
    Unavailable(Microkernel),
    /// Its microkernel has no tile of these rows and columns.
    #[error("the {0} microkernel has no {1}x{2} tile; it has {tiles:?}", tiles = .0.tiles())]
    Tile(Microkernel, usize, usize),
    /// It keeps an operand prepacked that it does not pack.
    #[error("an operand can be prepacked only if the candidate packs it")]
    NotPacked,
}

impl Default for Candidate {
    /// A modest candidate that runs on any processor.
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
    /// Checks that it can run on this processor.
    pub fn validate(&self) -> Result<(), InvalidCandidate> {
        self.kernel().map(drop)
    }

    /// The bytes that it allocates at `scale` besides the output.
    pub fn workspace_bytes(&self, scale: &Scale) -> Result<u64, InvalidCandidate> {
        Ok(Plan::new(self, *scale)?.workspace_bytes())
    }

    /// The floating-point operations in one call of [`Prepared::run`](super::Prepared::run).
    pub fn flops_per_call(&self, scale: &Scale) -> f64 {
        scale.flops() * self.uses_per_call(scale) as f64
    }

    /// Shapes that end just before, at and just after the edge of a tile and of a block, in each of m, n and k alone
    /// and in all three at once.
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
        Kernel::find(self.microkernel, self.mr, self.nr)
    }

    pub(super) fn uses_per_call(&self, scale: &Scale) -> usize {
        if self.timing == TimingScope::Amortised {
            scale.reuse.max(1)
        } else {
            1
        }
    }

    /// Whether A and B are packed.
    pub(super) fn packs(&self) -> [bool; 2] {
        [Packing::A, Packing::B].map(|one| self.packing == one || self.packing == Packing::Both)
    }

    /// Whether the allocation mode keeps all of A and all of B packed.
    pub(super) fn prepacks(&self) -> [bool; 2] {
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
