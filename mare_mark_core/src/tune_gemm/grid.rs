//! Lists the candidates to search, as every combination of a few values for each parameter.

use super::candidate::{Allocation, Candidate, LoopOrder, Packing, TimingScope};
use super::kernel::Microkernel;
use super::scale::Scale;
use crate::tune::CandidateSpace;

/// The values to try for each parameter. The first values of all the lists make up the candidate
/// that the others are compared with.
///
/// ```
/// use mare_mark::tune_gemm::{Grid, Microkernel};
///
/// let mut grid = Grid::default();
/// grid.microkernels = vec![Microkernel::Portable];
/// grid.tiles = vec![(4, 4), (2, 8)];
/// grid.kc = vec![64];
/// assert_eq!(grid.candidates().count(), 32);
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Grid {
    /// The microkernels. By default, these are all that this processor can run.
    pub microkernels: Vec<Microkernel>,
    /// The tile sizes, as `(mr, nr)`. Each is tried with the microkernels that have it.
    pub tiles: Vec<(usize, usize)>,
    /// The values to try for the rows of a block.
    pub mc: Vec<usize>,
    /// The values to try for the columns of a block.
    pub nc: Vec<usize>,
    /// The values to try for the depth of a block.
    pub kc: Vec<usize>,
    /// The choices of which operands to pack.
    pub packings: Vec<Packing>,
    /// The loop orders.
    pub orders: Vec<LoopOrder>,
    /// The allocation modes.
    pub allocations: Vec<Allocation>,
    /// The timing scope of every candidate. There is only one, because times from different scopes
    /// cannot be compared.
    pub timing: TimingScope,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            microkernels: Microkernel::available(),
            tiles: vec![
                (8, 8),
                (8, 16),
                (8, 24),
                (4, 32),
                (6, 32),
                (4, 4),
                (6, 8),
                (4, 12),
            ],
            mc: vec![64, 256],
            nc: vec![128, 512],
            kc: vec![128, 256],
            packings: vec![Packing::Both, Packing::B],
            orders: vec![LoopOrder::Nkm, LoopOrder::Mkn],
            allocations: vec![Allocation::ReusedWorkspace],
            timing: TimingScope::SteadyState,
        }
    }
}

/// An index into each of the grid's lists, in the order of its fields.
type Position = [usize; 8];

impl Grid {
    /// Iterates over the combinations that can run on this processor.
    pub fn candidates(&self) -> impl Iterator<Item = Candidate> + use<> {
        let (grid, sizes) = (self.clone(), self.sizes());
        let next = move |&position: &Position| {
            let axis = (0..sizes.len()).rfind(|&axis| position[axis] + 1 < sizes[axis])?;
            let mut next = position;
            next[axis] += 1;
            next[axis + 1..].fill(0);
            Some(next)
        };
        std::iter::successors(Some([0; 8]), next)
            .filter_map(move |position| grid.candidate_at(position))
    }

    /// The candidates that are one step away from `candidate`. A step changes one block size to the
    /// next in its list, or changes the packing, the loop order, the allocation mode, or the pair
    /// of microkernel and tile. A candidate that is not in the grid has no neighbours.
    pub fn neighbours(&self, candidate: &Candidate) -> Vec<Candidate> {
        let Some(here) = self.position(candidate) else {
            return Vec::new();
        };
        let sizes = self.sizes();
        let mut positions = Vec::new();
        for (microkernel, tile) in
            (0..sizes[0]).flat_map(|first| (0..sizes[1]).map(move |second| (first, second)))
        {
            let mut there = here;
            (there[0], there[1]) = (microkernel, tile);
            positions.push(there);
        }
        for axis in 2..sizes.len() {
            let is_block_size = axis < 5;
            for index in
                (0..sizes[axis]).filter(|index| !is_block_size || index.abs_diff(here[axis]) == 1)
            {
                let mut there = here;
                there[axis] = index;
                positions.push(there);
            }
        }
        positions
            .into_iter()
            .filter(|&there| there != here)
            .filter_map(|there| self.candidate_at(there))
            .collect()
    }

    /// The grid as a space for the tuner to search. Of two equally fast candidates, the tuner
    /// prefers the one with the smaller workspace.
    pub fn space(&self) -> CandidateSpace<Candidate, Scale> {
        let grid = self.clone();
        CandidateSpace::new(self.candidates())
            .neighbours(move |candidate| grid.neighbours(candidate))
            .workspace(|candidate, scale| candidate.workspace_bytes(scale).unwrap_or(u64::MAX))
    }

    /// The length of each of the grid's lists.
    fn sizes(&self) -> Position {
        [
            self.microkernels.len(),
            self.tiles.len(),
            self.mc.len(),
            self.nc.len(),
            self.kc.len(),
            self.packings.len(),
            self.orders.len(),
            self.allocations.len(),
        ]
    }

    /// The candidate at a position, if it can run on this processor.
    fn candidate_at(
        &self,
        [microkernel, tile, mc, nc, kc, packing, order, allocation]: Position,
    ) -> Option<Candidate> {
        let &(mr, nr) = self.tiles.get(tile)?;
        let candidate = Candidate {
            mc: *self.mc.get(mc)?,
            nc: *self.nc.get(nc)?,
            kc: *self.kc.get(kc)?,
            mr,
            nr,
            packing: *self.packings.get(packing)?,
            order: *self.orders.get(order)?,
            microkernel: *self.microkernels.get(microkernel)?,
            allocation: *self.allocations.get(allocation)?,
            timing: self.timing,
        };
        candidate.validate().is_ok().then_some(candidate)
    }

    /// The position of `candidate`, if it is in the grid.
    fn position(&self, candidate: &Candidate) -> Option<Position> {
        fn index<T: PartialEq>(values: &[T], value: T) -> Option<usize> {
            values.iter().position(|other| *other == value)
        }
        let position = [
            index(&self.microkernels, candidate.microkernel)?,
            index(&self.tiles, (candidate.mr, candidate.nr))?,
            index(&self.mc, candidate.mc)?,
            index(&self.nc, candidate.nc)?,
            index(&self.kc, candidate.kc)?,
            index(&self.packings, candidate.packing)?,
            index(&self.orders, candidate.order)?,
            index(&self.allocations, candidate.allocation)?,
        ];
        (candidate.timing == self.timing).then_some(position)
    }
}
