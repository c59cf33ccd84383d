//! A plot of the page, drawn as SVG and given a name under which it can be saved.

use crate::generator::stable_fingerprint;
use crate::plot::Plot;
use crate::report::append::Joined;

/// A figure's name starts with words from its case and title, which are cut to this length.
const MAX_WORDS_LENGTH: usize = 80;
/// A figure's name ends with this many hexadecimal digits of a hash.
const HASH_DIGITS: usize = 16;

/// A plot, with its drawing and its name.
pub(crate) struct Figure {
    /// A name that is safe as a file name on any system, and is the same in every run.
    pub name: String,
    pub plot: Plot,
    pub svg: String,
}

impl Figure {
    pub(super) fn new(plot: Plot) -> Self {
        let text = format!("{} {}", plot.case, plot.title);
        let mut words = Joined::new("-");
        for word in text.split(|character: char| !character.is_ascii_alphanumeric()) {
            if !word.is_empty() {
                words.push(&word);
            }
        }
        let mut words = words.text;
        words.make_ascii_lowercase();
        words.truncate(MAX_WORDS_LENGTH);
        // The words are for people. The hash keeps apart plots whose words are the same, such as
        // those of the cases `a/b` and `A_b`.
        let identity = format!("{:?}", (&plot.suite, &plot.case, plot.kind, &plot.title));
        let hash = stable_fingerprint(&identity);
        Self {
            name: format!("{words}-{}", &hash[hash.len() - HASH_DIGITS..]),
            svg: plot.to_svg(),
            plot,
        }
    }

    /// Whether `name` has the form of a figure's name.
    pub(crate) fn is_figure_name(name: &str) -> bool {
        name.rsplit_once('-').is_some_and(|(_, hash)| {
            hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    }
}
