//! Divides the samples of two builds' profiles among functions.
//!
//! A sample counts for the innermost changed function on its stack, because an edit is responsible for
//! the unchanged code that it calls. If no function on the stack has changed, the sample counts for the
//! one that was running.

use super::build::BuildCode;
use crate::model::{Code, CompactSort, FunctionSamples};

/// Counts the samples in `stacks`, which has those of the current build and then those of the baseline.
/// Each is in the form of [`Metrics::stacks`](crate::model::Metrics::stacks).
///
/// `changed` names the functions that differ. It is `None` if the code could not be compared.
pub(crate) fn attribute(
    builds: [&BuildCode<'_>; 2],
    stacks: [&[(Vec<String>, u64)]; 2],
    changed: Option<&[String]>,
) -> Vec<FunctionSamples> {
    let mut all: Vec<FunctionSamples> = Vec::new();
    for side in 0..2 {
        for (stack, count) in stacks[side] {
            let mut entry = FunctionSamples::default();
            for frame in stack {
                let (name, code) = describe(frame, builds[side], builds[1 - side], changed);
                if code == Code::Changed || entry.code != Code::Changed {
                    (entry.function, entry.code, entry.callee) = (name.to_owned(), code, None);
                } else {
                    entry.callee.get_or_insert_with(|| name.to_owned());
                }
            }
            *[&mut entry.samples, &mut entry.baseline_samples][side] = *count;
            all.push(entry);
        }
    }
    all.compact_sort_by(|a, b| (&a.function, &a.callee).cmp(&(&b.function, &b.callee)));
    all.dedup_by(|next, kept| {
        let is_same = next.function == kept.function && next.callee == kept.callee;
        if is_same {
            kept.samples += next.samples;
            kept.baseline_samples += next.baseline_samples;
        }
        is_same
    });
    all
}

/// Returns the name of a frame's function in the build `own`, and whether it differs in `other`.
fn describe<'n>(
    frame: &'n str,
    own: &'n BuildCode<'_>,
    other: &BuildCode<'_>,
    changed: Option<&[String]>,
) -> (&'n str, Code) {
    let address = frame
        .strip_prefix("0x")
        .and_then(|it| u64::from_str_radix(it, 16).ok());
    let name = match address.map(|it| own.function_at(it)) {
        Some(Some(function)) => own.name(function),
        Some(None) => "calls to shared libraries",
        None => frame,
    };
    let is_own_function = address.is_some() && !own.functions_named(name).is_empty();
    let code = match changed {
        _ if is_own_function && other.functions_named(name).is_empty() => Code::Changed,
        Some(changed) if changed.iter().any(|it| it == name) => Code::Changed,
        Some(_) => Code::Same,
        None => Code::Unknown,
    };
    (name, code)
}
