//! Tunes matrix multiplication, then measures the winner beside the reference and the
//! `matrixmultiply` crate.
//!
//! `cargo bench --bench gemm --features gemm`

use mare_mark::policy::Tuning;
use mare_mark::tune::{Budget, CandidateSpace, Strategy};
use mare_mark::tune_gemm::{Candidate, Grid, Prepared, Problem, Product, Scale, reference};
use mare_mark::{
    Context, ExecutionOutcome, analysis::analyze, case, event::Reader, fixture, generator, oracle,
};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The matrix sizes. `cargo test` makes an unoptimised build that only validates. That would take
/// minutes at the full sizes, so it gets small ones.
const SCALES: [Scale; 2] = if cfg!(debug_assertions) {
    [Scale::square(16), Scale::square(33)]
} else {
    [Scale::square(256), Scale::square(512)]
};

#[generator(id = "matrices", version = 1)]
fn matrices(cx: &mut Context<Scale>) -> Problem {
    Problem::seeded(cx.scale(), cx.seed())
}

fn space() -> CandidateSpace<Candidate, Scale> {
    let budget = Budget::default().seconds(55.0).exploration_samples(3);
    Grid::default()
        .space()
        .strategy(Strategy::Neighbourhood)
        .budget(budget)
}

/// Holds the candidate's prepared buffers. A fixture cannot see the candidate, so this starts empty
/// and the first call fills it. That call is never timed.
#[fixture(id = "prepared", version = 1, setup = per_dataset)]
fn slot(_: &Problem) -> Option<Prepared> {
    None
}

#[case(
    id = "tune",
    input = matrices,
    scales = SCALES,
    pool = 1,
    candidates = space(),
    fixture = slot,
    map = |product| -> Product { product.clone() }
)]
fn blocked<'s>(
    candidate: &Candidate,
    slot: &'s mut Option<Prepared>,
    problem: &Problem,
) -> &'s Product {
    slot.get_or_insert_with(|| {
        Prepared::new(candidate, problem).expect("a grid lists only what can run")
    })
    .run()
}

#[oracle(of = blocked)]
fn three_loops(problem: &Problem) -> Product {
    reference(problem)
}

#[fixture(id = "output", version = 1, setup = per_dataset)]
fn output(problem: &Problem) -> Product {
    Product::zeros(problem.scale())
}

#[case(
    id = "gemm",
    input = matrices,
    scales = SCALES,
    pool = 1,
    budget = 2,
    fixture = output,
    elements = |problem| problem.scale().flops(),
    map = |product| -> Product { product.clone() }
)]
#[allow(unsafe_code, reason = "the crate's interface is raw pointers")]
fn matrixmultiply<'p>(product: &'p mut Product, problem: &Problem) -> &'p Product {
    let Scale { m, n, k, .. } = problem.scale();
    let (a, b, c) = (
        &problem.a()[..m * k],
        &problem.b()[..k * n],
        &mut product.values_mut()[..m * n],
    );
    let (n_stride, k_stride) = (n as isize, k as isize);
    // SAFETY: the slices hold row-major matrices of m × k, k × n and m × n entries, and `c`
    // overlaps neither `a` nor `b`.
    unsafe {
        matrixmultiply::dgemm(
            m,
            k,
            n,
            1.0,
            a.as_ptr(),
            k_stride,
            1,
            b.as_ptr(),
            n_stride,
            1,
            0.0,
            c.as_mut_ptr(),
            n_stride,
            1,
        )
    };
    product
}

/// Prepares the candidate that the saved policy chooses. It reads the policy as a program that
/// ships with it would.
#[fixture(id = "winner", version = 1, setup = per_dataset)]
fn winner(problem: &Problem) -> Option<Prepared> {
    let file = File::open(
        home()
            .join("policies")
            .join(env!("CARGO_PKG_NAME"))
            .join("gemm/tune.json"),
    )
    .ok()?;
    let tuning = Tuning::load(file).expect("the saved policy is whole");
    let choice = tuning.choice(problem.scale())?;
    Prepared::new(
        &Grid::default()
            .candidates()
            .find(|candidate| candidate.to_string() == choice)?,
        problem,
    )
    .ok()
}

#[case(against = matrixmultiply, fixture = winner, map = |product| product.clone())]
fn tuned(winner: &mut Option<Prepared>) -> ExecutionOutcome<&Product> {
    match winner {
        Some(prepared) => ExecutionOutcome::Value(prepared.run()),
        None => ExecutionOutcome::Unsupported(
            "there is no policy yet; run the case `tune` first".into(),
        ),
    }
}

#[case(against = matrixmultiply, name = "reference")]
fn plain(problem: &Problem) -> Product {
    reference(problem)
}

/// Returns the harness's output folder.
fn home() -> PathBuf {
    let usual = || Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("mare_mark");
    std::env::var_os("MARE_MARK_HOME").map_or_else(usual, PathBuf::from)
}

fn latest_record() -> Option<PathBuf> {
    fs::read_dir(home().join("runs"))
        .ok()?
        .filter_map(|entry| Some(entry.ok()?.path()))
        .max()
}

mod harness {
    mare_mark::main!();

    pub fn run() -> std::process::ExitCode {
        main()
    }
}

/// Runs the benchmarks like any other bench target, and then prints their throughput in GFLOP/s.
fn main() -> ExitCode {
    let before = latest_record();
    let exit = harness::run();
    let Some(record) = latest_record().filter(|path| Some(path) != before.as_ref()) else {
        return exit;
    };
    let events = Reader::new(BufReader::new(
        File::open(record).expect("the run just wrote it"),
    ));
    let runs = analyze(&events.map_while(Result::ok).collect::<Vec<_>>());
    for row in runs.iter().flat_map(|run| run.benchmarks()) {
        if let Some(flops) = row.throughput.and_then(|rates| rates.elements_per_second) {
            eprintln!("{:<34} {:>6.1} GFLOP/s", row.name, flops / 1e9);
        }
    }
    exit
}
