//! Shows the policy that tuning chose for a case.

use super::append::put;
use super::escape::plain;
use crate::analysis::CaseResults;

/// The policy of a tuned case and the evidence for it, after an empty line. Any other case gives an
/// empty string.
pub fn policy_text(case: &CaseResults) -> String {
    let mut text = String::new();
    if let Some(tuning) = &case.tuning {
        for line in tuning.to_string().lines() {
            put!(&mut text, "\n{}", plain(line));
        }
        put!(&mut text, "\n");
    }
    text
}
