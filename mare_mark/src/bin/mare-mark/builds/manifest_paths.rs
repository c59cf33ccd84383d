//! Rewrites the relative paths in a checked-out `Cargo.toml` that lead out of the repository.

use regex_lite::{Captures, Regex};
use std::path::{Component, Path};

/// Returns the `text` of a manifest with each `path` that leaves the repository made absolute.
///
/// The checkout is in another folder than the repository, so such a path would lead nowhere from
/// there. `manifest` is the path of the original file, and `root` is the repository's root.
pub(super) fn rewrite_outside_paths(text: &str, manifest: &Path, root: &Path) -> String {
    let pattern =
        Regex::new(r#"\bpath\s*=\s*["']([^"'\n]*\.\.[^"'\n]*)["']"#).expect("the pattern is valid");
    let rewrite = |found: &Captures<'_>| {
        let mut target = manifest.parent().unwrap_or(root).to_owned();
        let mut leaves_root = false;
        for component in Path::new(&found[1]).components() {
            match component {
                Component::ParentDir => drop(target.pop()),
                Component::CurDir => {}
                other => target.push(other),
            }
            leaves_root |= !target.starts_with(root);
        }
        match target.strip_prefix(root) {
            // A JSON string is also a TOML string.
            Err(_) => format!(
                "path = {}",
                serde_json::Value::from(target.to_string_lossy())
            ),
            // The path leaves the repository and comes back in by its folder's name. The checkout's
            // folder has another name, so the path is changed to stay inside.
            Ok(inside) if leaves_root => {
                let depth = manifest
                    .strip_prefix(root)
                    .map_or(0, |path| path.components().count() - 1);
                let path = format!("./{}{}", "../".repeat(depth), inside.to_string_lossy());
                format!("path = {}", serde_json::Value::from(path))
            }
            Ok(_) => found[0].to_owned(),
        }
    };
    pattern.replace_all(text, rewrite).into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_paths_that_leave_the_repository_are_changed() {
        let rewritten = |text| {
            rewrite_outside_paths(
                text,
                Path::new("/code/repo/app/Cargo.toml"),
                Path::new("/code/repo"),
            )
        };
        assert_eq!(
            rewritten("a = { path = \"../lib\" }"),
            "a = { path = \"../lib\" }"
        );
        assert_eq!(
            rewritten("a.path='./../../other/lib'"),
            "a.path = \"/code/other/lib\""
        );
        assert_eq!(
            rewritten("path = \"../../repo/lib\""),
            "path = \"./../lib\""
        );
    }
}
