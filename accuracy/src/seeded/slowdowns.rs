//! Plans the slowdowns of library functions, and brings each to its intended size.
//!
//! A slowdown is a loop. Its number of steps is a `static`, which is set in the executable, so one
//! build serves for any size.

use super::executable::{Executable, set_word_after};
use super::plants::block;
use super::probe::{self, Reached};
use super::random::Random;
use super::subjects::{Benchmark, Subject};
use super::version::Version;
use crate::builds::editable::{Patch, published_text};
use crate::context::Context;
use crate::error::Result;

/// A constant in the instructions of the loop, which shows where the compiler put it.
const CODE_MARKER: u64 = 0x6d2b_79f5_a3c1_e847;
/// The word before the number of steps.
const STEPS_MARKER: u64 = 0x3f84_d5b5_b547_09d1;

/// The intended sizes, in percent. The slowdowns go through them in turn.
const SIZES_PCT: [f64; 7] = [14.0, 40.0, 20.0, 100.0, 16.0, 28.0, 60.0];

/// What a step of the loop does.
struct Work {
    description: &'static str,
    /// Roughly how long it takes.
    ns: f64,
    /// The statements, in which `word` is a variable.
    step: &'static str,
}

const WORKS: [Work; 4] = [
    Work {
        description: "arithmetic",
        ns: 1.5,
        step: "word = (word ^ (word >> 7)).wrapping_mul(word);",
    },
    Work {
        description: "an allocation",
        ns: 12.0,
        step: "bb(crate::seeded::std::vec::Vec::<u8>::with_capacity(bb(48)));",
    },
    Work {
        description: "a copy",
        ns: 4.0,
        step: "let mut to = [::core::mem::MaybeUninit::<u8>::uninit(); 128];
               let from = bb(const { &[::core::mem::MaybeUninit::new(1u8); 128] }.as_slice());
               to[..from.len()].copy_from_slice(from); bb(&to);",
    },
    Work {
        description: "a call into the standard library",
        ns: 6.0,
        step: r#"bb(::core::str::from_utf8(bb(&b"seeded"[..])).is_ok());"#,
    },
];

/// Roughly how long a repeated call takes.
const CALL_NS: f64 = 8.0;

pub struct Slowdown {
    pub subject: &'static Subject,
    /// The kind of work that it adds.
    pub work: &'static str,
    /// The edited function, and where it is.
    pub site: String,
    pub benchmark: &'static Benchmark,
    pub baseline: Version,
    pub version: Version,
    intended_pct: f64,
    /// A guess at the percent by which one step slows the benchmark.
    step_pct: f64,
}

/// A place for a slowdown, and the work that is done there.
struct Candidate<'r> {
    at: &'r Reached,
    offset: usize,
    work: &'static str,
    step: String,
    step_pct: f64,
}

/// The first `count` slowdowns of `subject`. No two have the same work at the same place, unless
/// there are too few places.
pub fn plan(cx: &Context, subject: &'static Subject, count: usize) -> Result<Vec<Slowdown>> {
    let mut reached = probe::load(cx, subject)?;
    reached.retain(|it| it.calls > 0 && it.site.is_in_library());
    let baseline = Version::with_module(cx, subject.suite(), "")?;
    let mut random = Random::new(cx.options.first_seed, subject.name);
    let first_size = random.below(SIZES_PCT.len());
    let (mut candidates, mut slowdowns) = (Vec::new(), Vec::new());
    for index in 0..count {
        if candidates.is_empty() {
            candidates = all_candidates(cx, subject, &reached)?;
        }
        let intended_pct = SIZES_PCT[(first_size + index) % SIZES_PCT.len()];
        let Candidate {
            at,
            offset,
            work,
            step,
            step_pct,
        } = take(&mut candidates, index, intended_pct, &mut random)
            .ok_or(format!("{} has no site for a slowdown", subject.name))?;
        // The comment gives each slowdown an executable of its own.
        let text = block(&format!(
            "/* {index} */ let mut word = bb({CODE_MARKER}u64);
             for _ in 0..bb(&crate::seeded::STEPS)[1] {{ {step} }} bb(word);"
        ));
        let steps = format!("pub static STEPS: [u64; 2] = [{STEPS_MARKER}, 1];");
        let version = Version::with_module(cx, subject.suite(), &steps)?;
        slowdowns.push(Slowdown {
            subject,
            work,
            site: at.site.to_string(),
            benchmark: at.benchmark(subject),
            baseline: baseline.clone(),
            version: version.and([Patch::insert(&at.site.file, offset, text)]),
            intended_pct,
            step_pct,
        });
    }
    Ok(slowdowns)
}

fn all_candidates<'r>(
    cx: &Context,
    subject: &Subject,
    reached: &'r [Reached],
) -> Result<Vec<Candidate<'r>>> {
    let mut candidates = Vec::new();
    for at in reached {
        let candidate = |offset, work, step, ns: f64| {
            let step_pct = 100.0 * ns * at.calls as f64 / at.benchmark(subject).ns;
            Candidate {
                at,
                offset,
                work,
                step,
                step_pct,
            }
        };
        let body = &at.site.body;
        for work in &WORKS {
            candidates.push(candidate(
                body.start,
                work.description,
                work.step.to_owned(),
                work.ns,
            ));
        }
        for (_, callee, arguments) in subject.calls.iter().filter(|it| it.0 == at.site.function) {
            let source = published_text(cx, subject.suite(), &at.site.file)?;
            let call = source[body.clone()].find(&format!(" {callee}({})", arguments.join(", ")));
            let Some(line_end) = call.and_then(|call| source[..body.start + call].rfind('\n'))
            else {
                continue;
            };
            let step = format!("let _ = bb({callee}(bb({})));", arguments.join("), bb("));
            candidates.push(candidate(line_end + 1, REPEATED_CALL, step, CALL_NS));
        }
    }
    Ok(candidates)
}

const REPEATED_CALL: &str = "a repeated call";

/// Removes and returns a candidate. The kinds of work take turns by `index`, and a candidate whose
/// single step is not far over the intended size is preferred.
fn take<'r>(
    candidates: &mut Vec<Candidate<'r>>,
    index: usize,
    intended_pct: f64,
    random: &mut Random,
) -> Option<Candidate<'r>> {
    let work = WORKS
        .get(index % (WORKS.len() + 1))
        .map_or(REPEATED_CALL, |it| it.description);
    let mut pick = |is_suitable: &dyn Fn(&Candidate) -> bool| {
        random.pick((0..candidates.len()).filter(|&it| is_suitable(&candidates[it])))
    };
    let chosen = pick(&|it| it.work == work && it.step_pct <= intended_pct)
        .or_else(|| pick(&|it| it.work == work && it.step_pct <= 3.0 * intended_pct))
        .or_else(|| pick(&|it| it.step_pct <= intended_pct))
        .or_else(|| pick(&|_| true))?;
    let chosen = candidates.swap_remove(chosen);
    candidates.retain(|it| {
        (&it.at.site.file, it.offset, it.work) != (&chosen.at.site.file, chosen.offset, chosen.work)
    });
    Some(chosen)
}

impl Slowdown {
    /// The edited function, or those that it was inlined into.
    pub fn edited_functions(&self, cx: &Context) -> Result<Vec<String>> {
        Executable::read(&self.version.path(cx))?.functions_with(CODE_MARKER)
    }

    /// Sets the number of steps in the executable, so that the slowdown is near its intended size.
    /// It makes up to four short comparisons, which do not look for causes.
    pub fn calibrate(&self, cx: &Context) -> Result<()> {
        let set = |steps: f64| set_word_after(&self.version.path(cx), STEPS_MARKER, steps as u64);
        let mut steps = (self.intended_pct / self.step_pct).round().max(1.0);
        let (options, folder) = (
            ["--budget=0.15", "--no-explain"],
            cx.work.join("calibration"),
        );
        for _ in 0..4 {
            set(steps)?;
            let benchmarks = [self.benchmark.name];
            let mut run =
                self.version
                    .compare(cx, &self.baseline, &benchmarks, &options, &folder)?;
            let verdict = run.outcomes.remove(0).verdict;
            let verdict =
                verdict.map_err(|reason| format!("{reason}; see {}", folder.display()))?;
            match next_steps(steps, verdict.delta_pct / self.intended_pct) {
                Some(next) => steps = next,
                None => return Ok(()),
            }
        }
        set(steps)
    }
}

/// The number of steps to try after `steps` gave this `share` of the intended size. It is `None` if
/// that is near enough, or if no lower number would do better.
fn next_steps(steps: f64, share: f64) -> Option<f64> {
    let next = (steps / share.max(0.3)).ceil();
    (!(0.85..1.5).contains(&share) && next != steps).then_some(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_steps_move_towards_the_intended_size_and_never_reach_zero() {
        assert_eq!(next_steps(4.0, 0.5), Some(8.0));
        assert_eq!(next_steps(1.0, -0.2), Some(4.0));
        assert_eq!(next_steps(8.0, 2.0), Some(4.0));
        assert_eq!(next_steps(4.0, 1.1), None);
        assert_eq!(next_steps(1.0, 9.0), None);
    }
}
