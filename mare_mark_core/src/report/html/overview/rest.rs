//! Folds the benchmarks that did not change, or have no verdict, into one count for each reason.

use super::latest::Latest;
use crate::model::NoticeKind;
use crate::report::answer::{Group, Item};
use crate::report::append::put;
use crate::report::html::markup::{Escaped, Prose, shortened, write_deferred};
use crate::report::{cells, units};

/// The reason for a missing verdict is cut to this many characters.
const MAX_REASON_LENGTH: usize = 300;

/// Each group that is folded, with its CSS class, the words after its count, and what they mean.
const FOLDS: [(Group, &str, &str, &str); 4] = [
    (
        Group::Inconclusive,
        "inconclusive",
        "too noisy to tell",
        "The verdict is <i>inconclusive</i>. A larger <code>--budget</code> or a quieter machine \
         may settle it.",
    ),
    (
        Group::Incomparable,
        "incomparable",
        "could not be compared",
        "The verdict is <i>incomparable</i>.",
    ),
    (
        Group::Unchanged,
        "equivalent",
        "unchanged",
        "The verdict is <i>equivalent</i>: the code is the same, or the difference is too small \
         to matter.",
    ),
    (
        Group::NotCompared,
        "quiet",
        "new",
        "The baseline lacks these.",
    ),
];

/// Appends the card, unless it would be empty.
pub(super) fn write_card(out: &mut String, latest: &Latest<'_>) {
    let mut folds = String::new();
    for &(group, class, words, meaning) in &FOLDS {
        let (mut items, mut count, mut is_open) = (String::new(), 0, false);
        for item in latest.answer.group(group) {
            let is_new = || {
                item.row
                    .warnings
                    .iter()
                    .any(|it| it.kind == NoticeKind::Added)
            };
            if group != Group::NotCompared || is_new() {
                write_item(&mut items, latest, item);
                count += 1;
                is_open |= item.is_uncleared();
            }
        }
        let fold = Fold {
            class,
            words,
            meaning,
            is_open,
        };
        fold.write(&mut folds, count, &items);
    }

    let mut items = String::new();
    for name in &latest.merged.removed {
        put!(&mut items, "<li>{}</li>", Escaped(name));
    }
    let fold = Fold {
        class: "quiet",
        words: "removed",
        meaning: "Only the baseline has these.",
        is_open: false,
    };
    fold.write(&mut folds, latest.merged.removed.len(), &items);
    if !folds.is_empty() {
        put!(out, "<div class=card id=rest>{folds}</div>");
    }
}

/// A count that opens into the list of what it counts.
struct Fold {
    class: &'static str,
    words: &'static str,
    meaning: &'static str,
    is_open: bool,
}

impl Fold {
    /// A longer list starts collapsed in any event.
    const MAX_OPEN_ITEMS: usize = 20;

    #[inline(never)]
    fn write(&self, out: &mut String, count: usize, items: &str) {
        if count == 0 {
            return;
        }
        let is_open = self.is_open && count <= Self::MAX_OPEN_ITEMS;
        put!(
            out,
            "<details class={}{}><summary><b>{} {}</b> <small>{}</small></summary>",
            self.class,
            if is_open { " open" } else { "" },
            units::count(count as f64),
            self.words,
            self.meaning
        );
        write_deferred(out, &format_args!("<ul class=items>{items}</ul>"));
        put!(out, "</details>");
    }
}

/// Appends a benchmark's name, its time, how it compares, and the reason if it has no verdict.
fn write_item(out: &mut String, latest: &Latest<'_>, item: &Item<'_>) {
    put!(
        out,
        "<li><span>{}</span><span>{} <span class=faint>{}</span></span>",
        latest.name(item),
        Escaped(&cells::time(item.row).text),
        Escaped(&cells::vs_build(item.row).number.text),
    );
    if let Some(reason) = item.row.vs_build.as_ref().and_then(|it| it.reason.as_ref()) {
        let reason = shortened(reason, MAX_REASON_LENGTH);
        put!(out, "<small>{}</small>", Prose(&reason));
    }
    put!(out, "</li>");
}
