//! Knows where Cargo puts what it compiles, in its usual layout and in the newer one.

use std::path::Path;

/// Returns the folder of Cargo's profile, such as `target/release`, if the compiler writes to `folder`.
///
/// That is `PROFILE/deps` or `PROFILE/examples` in the usual layout, and
/// `PROFILE/build/PACKAGE/HASH/out` in the newer one.
pub(crate) fn profile_folder_around(folder: &Path) -> Option<&Path> {
    match folder.ancestors().nth(3) {
        Some(build) if build.ends_with("build") && folder.ends_with("out") => build.parent(),
        _ if folder.ends_with("deps") || folder.ends_with("examples") => folder.parent(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_is_found_in_both_layouts() {
        let profile = Path::new("/build/target/fast");
        for inner in [
            "deps",
            "examples",
            "build/p/1f/out",
            "build/examples/1f/out",
        ] {
            assert_eq!(profile_folder_around(&profile.join(inner)), Some(profile));
        }
        assert_eq!(profile_folder_around(Path::new("/build/out")), None);
    }
}
