//! Names each bench executable, and says where it is kept.

use crate::context::Context;
use crate::real::suites::Suite;
use std::path::PathBuf;

/// How a build differs from the base build. `suites/variant.rs` implements the differences.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Base,
    /// It has extra code that never runs. The number, from 1 to 4, sets how much.
    Edit(u32),
    /// It allocates this many bytes at start-up.
    Allocation(u32),
    /// The linker shuffles its sections with this seed.
    LinkOrder(u32),
    /// Its multiply chain has this many percent more steps, and its repeated kernels have this many
    /// percent more repetitions.
    MoreWork(u32),
    /// Its mean time is this many percent higher, and all the extra time is in every 5,000th call.
    RareCost(u32),
}

/// One of the executables of a real suite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RealBuild {
    /// The bench under mare_mark.
    Base,
    /// The same, with a function that never runs added to the bench's file.
    Edited,
    /// The same bench under mare_mark, with the previous version of the crate.
    Previous,
    /// The bench under Criterion.
    Criterion,
    /// The bench under mare_mark, built from the copy of the crate that takes the seeded edits.
    Seeded,
}

/// A bench executable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Build {
    /// The kernels under mare_mark.
    MareMark(Variant),
    /// The kernels under mare_mark, with each one repeated several times in a call.
    Repeated(Variant),
    /// The kernels in a hand-written timing loop, with no harness.
    ByHand,
    Criterion,
    Divan,
    Tango(Variant),
    Real(&'static Suite, RealBuild),
}

impl Build {
    /// These `builds` of each real suite that the options choose.
    pub fn of_real_suites(cx: &Context, builds: &[RealBuild]) -> Vec<Self> {
        let of_suite = |&suite| builds.iter().map(move |&build| Self::Real(suite, build));
        cx.options.suites.iter().flat_map(of_suite).collect()
    }

    /// Whether it runs another harness than mare_mark.
    pub fn is_peer(self) -> bool {
        matches!(
            self,
            Self::Criterion | Self::Divan | Self::Tango(_) | Self::Real(_, RealBuild::Criterion)
        )
    }

    pub fn variant(self) -> Variant {
        match self {
            Self::MareMark(variant) | Self::Repeated(variant) | Self::Tango(variant) => variant,
            Self::ByHand | Self::Criterion | Self::Divan | Self::Real(..) => Variant::Base,
        }
    }

    /// The name of its executable.
    pub fn name(self) -> String {
        let name = match self {
            Self::Real(suite, build) => format!("{}-{build:?}", suite.id()),
            _ => format!("{self:?}"),
        };
        name.to_lowercase().replace('(', "-").replace(')', "")
    }

    /// Where the executable is kept, in the work folder.
    pub fn path(self, cx: &Context) -> PathBuf {
        let folder = if self.is_peer() {
            cx.peers_folder()
        } else {
            cx.own_folder()
        };
        folder
            .join("builds")
            .join(self.name() + std::env::consts::EXE_SUFFIX)
    }

    /// The name of its bench target, which no other package in the generated workspace has.
    pub(super) fn target(self) -> String {
        match self {
            Self::MareMark(_) => "kernels_mare_mark".to_owned(),
            Self::Repeated(_) => "kernels_repeated".to_owned(),
            Self::ByHand => "kernels_by_hand".to_owned(),
            Self::Criterion => "kernels_criterion".to_owned(),
            Self::Divan => "kernels_divan".to_owned(),
            Self::Tango(_) => "kernels_tango".to_owned(),
            Self::Real(suite, build) => {
                let ending = match build {
                    RealBuild::Base | RealBuild::Edited => "mare_mark",
                    RealBuild::Previous => "previous",
                    RealBuild::Criterion => "criterion",
                    RealBuild::Seeded => "seeded",
                };
                format!("{}_{ending}", suite.name.replace('-', "_"))
            }
        }
    }
}
