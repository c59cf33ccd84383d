//! Tests every microkernel, in every mode, against the reference product.

use super::{Allocation::*, Layout::*, TimingScope::*, *};
use crate::generator::Rng;
use std::collections::HashSet;

const PACKINGS: [Packing; 4] = [Packing::None, Packing::A, Packing::B, Packing::Both];

fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.next_u64() as usize % values.len()]
}

/// Returns one candidate for each combination of microkernel, tile size and packing.
fn kernels() -> Vec<Candidate> {
    let mut all = Vec::new();
    for microkernel in Microkernel::available() {
        for (mr, nr) in microkernel.tiles() {
            all.extend(PACKINGS.map(|packing| Candidate {
                microkernel,
                mr,
                nr,
                packing,
                ..Candidate::default()
            }));
        }
    }
    all
}

/// Checks two consecutive calls of `candidate` against the reference, on a random problem.
fn assert_right(candidate: &Candidate, scale: Scale, seed: u64) {
    let problem = Problem::seeded(scale, seed);
    let expected = reference(&problem);
    let mut prepared = Prepared::new(candidate, &problem).unwrap();
    for call in 0..2 {
        assert!(
            prepared.run().agrees_with(&expected),
            "{candidate} on {problem:?}, call {call}"
        );
    }
}

#[test]
fn every_kernel_is_right_on_random_shapes_layouts_and_modes() {
    let mut rng = Rng::new(6);
    for kernel in kernels() {
        let mut tried = 0;
        while tried < 8 {
            let mut up_to = |max: usize| 1 + rng.next_u64() as usize % max;
            let (mc, nc, kc) = (up_to(2 * kernel.mr), up_to(2 * kernel.nr), up_to(9));
            let scale = Scale::new(up_to(3 * kernel.mr), up_to(3 * kernel.nr), up_to(16))
                .batch(up_to(2))
                .reuse(up_to(2));
            let [a, b, c] = [(); 3].map(|()| pick(&mut rng, &[RowMajor, ColumnMajor]));
            let order = pick(&mut rng, &[LoopOrder::Nkm, LoopOrder::Mkn, LoopOrder::Mnk]);
            let allocation = pick(
                &mut rng,
                &[
                    Fresh,
                    ReusedOutput,
                    ReusedWorkspace,
                    PrepackedA,
                    PrepackedB,
                    PrepackedBoth,
                ],
            );
            let timing = pick(&mut rng, &[ComputeOnly, EndToEnd, Amortised, SteadyState]);
            let candidate = Candidate {
                mc,
                nc,
                kc,
                order,
                allocation,
                timing,
                ..kernel
            };
            if candidate.validate().is_ok() {
                assert_right(&candidate, scale.layouts(a, b, c), rng.next_u64());
                tried += 1;
            }
        }
    }
}

#[test]
fn every_kernel_is_right_on_its_boundary_shapes() {
    for kernel in kernels() {
        let candidate = Candidate {
            mc: 2 * kernel.mr,
            nc: 2 * kernel.nr,
            kc: 4,
            ..kernel
        };
        candidate
            .boundary_shapes()
            .into_iter()
            .for_each(|shape| assert_right(&candidate, shape, 1));
    }
}

#[test]
fn boundary_shapes_leave_a_tail_in_each_dimension() {
    let shapes = Candidate::default().boundary_shapes();
    for (m, n, k) in [
        (65, 4, 2),
        (4, 257, 2),
        (4, 4, 257),
        (63, 255, 255),
        (1, 1, 1),
    ] {
        assert!(shapes.contains(&Scale::new(m, n, k)), "{m}x{n}x{k}");
    }
}

#[test]
fn empty_matrices_and_oversized_blocks_work() {
    for timing in [ComputeOnly, SteadyState] {
        let candidate = Candidate {
            mc: usize::MAX,
            nc: usize::MAX,
            kc: usize::MAX,
            timing,
            ..Candidate::default()
        };
        for (m, n, k, batch) in [
            (0, 3, 3, 1),
            (3, 0, 3, 1),
            (3, 3, 0, 1),
            (3, 3, 3, 0),
            (5, 5, 5, 1),
        ] {
            assert_right(&candidate, Scale::new(m, n, k).batch(batch), 1);
        }
    }
}

#[test]
fn an_invalid_candidate_is_refused_with_its_cause() {
    let problem = Problem::seeded(Scale::square(2), 0);
    let refusal = |candidate| multiply(&candidate, &problem).unwrap_err();
    let valid = Candidate::default();
    assert!(
        multiply(&valid, &problem)
            .unwrap()
            .agrees_with(&reference(&problem))
    );
    assert_eq!(
        refusal(Candidate { kc: 0, ..valid }),
        InvalidCandidate::EmptyBlock
    );
    assert_eq!(
        refusal(Candidate {
            packing: Packing::A,
            allocation: PrepackedB,
            ..valid
        }),
        InvalidCandidate::NotPacked
    );
    assert!(
        refusal(Candidate { mr: 3, ..valid })
            .to_string()
            .contains("no 3x4 tile; it has [(2, 2)")
    );
}

#[test]
fn neighbours_are_mutual_and_connect_a_grid_of_distinct_ids() {
    let grid = Grid {
        kc: vec![32, 64, 128],
        ..Grid::default()
    };
    let all: Vec<_> = grid.candidates().collect();
    assert_eq!(
        all.iter()
            .map(Candidate::to_string)
            .collect::<HashSet<_>>()
            .len(),
        all.len()
    );
    let (mut reached, mut open) = (HashSet::from([all[0]]), vec![all[0]]);
    while let Some(candidate) = open.pop() {
        open.extend(
            grid.neighbours(&candidate)
                .into_iter()
                .filter(|&next| reached.insert(next)),
        );
    }
    assert_eq!(reached, all.iter().copied().collect());
    for next in grid.neighbours(&all[0]) {
        assert!(
            next.kc != 128 && grid.neighbours(&next).contains(&all[0]),
            "{next}"
        );
    }
    assert_eq!(
        Grid {
            mc: Vec::new(),
            ..grid
        }
        .candidates()
        .count(),
        0
    );
}
