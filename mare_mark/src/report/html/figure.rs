//! A plot of the page, drawn and named.

use crate::generator::stable_fingerprint;
use crate::plot::Plot;

/// How many hexadecimal digits of a hash end a name.
const HASH_DIGITS: usize = 16;
const MAX_WORD_BYTES: usize = 80;

pub(crate) struct Figure {
    /// Safe as a file name on any system, and the same from run to run.
    pub name: String,
    pub plot: Plot,
    pub svg: String,
}

impl Figure {
    pub(super) fn new(plot: Plot) -> Self {
        // The words are for people. The hash tells apart what they do not, such as `a/b` and `A_b`.
        let identity = format!("{:?}", (&plot.suite, &plot.case, plot.kind, &plot.title));
        let text = format!("{} {}", plot.case, plot.title).to_ascii_lowercase();
        let words: Vec<&str> = text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let (mut name, hash) = (words.join("-"), stable_fingerprint(&identity));
        name.truncate(MAX_WORD_BYTES);
        Self {
            name: format!("{name}-{}", &hash[hash.len() - HASH_DIGITS..]),
            svg: plot.to_svg(),
            plot,
        }
    }

    /// Whether `name` has the form of a figure's.
    pub(crate) fn is_figure_name(name: &str) -> bool {
        name.rsplit_once('-').is_some_and(|(_, end)| {
            end.len() == HASH_DIGITS && end.bytes().all(|b| b.is_ascii_hexdigit())
        })
    }
}
