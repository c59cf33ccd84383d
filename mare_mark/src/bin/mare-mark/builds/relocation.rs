//! Edits the manifests and links of a copy, so that they mean the same there as in the repository.

use super::file_tree::{FileTree, Source};
use regex_lite::{Captures, Regex};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// Edits `tree`, which is from the folder `original`, for the folder `copy`. `manifest` is the one that
/// Cargo starts from.
pub(super) fn relocate(tree: &mut FileTree, manifest: &Path, original: &Path, copy: &Path) {
    for (path, source) in &mut tree.files {
        if let Source::File(link) = source
            && let Ok(text) = fs::read_link(link)
        {
            let target = without_dots(&original.join(path).with_file_name(&text));
            match target.strip_prefix(original) {
                Err(_) => *source = Source::Link(target),
                Ok(inside) if text.is_absolute() => *source = Source::Link(copy.join(inside)),
                Ok(_) => {}
            }
        }
    }
    let manifests = tree.files.keys().filter(|it| it.ends_with("Cargo.toml"));
    for path in manifests.cloned().collect::<Vec<_>>() {
        // A manifest that is not text is skipped. Cargo will refuse it, if the build needs it.
        if let Some(text) = tree.text(&path) {
            let text = rewrite_outside_paths(&text, &original.join(&path), original);
            tree.set_text(path, text);
        }
    }
    // If the copy has no workspace of its own, Cargo would find the one around the folder, and
    // refuse the package for not being a member of it.
    let is_workspace = |text: Option<String>| {
        let text = text.unwrap_or_default();
        text.lines()
            .any(|it| it.trim_start().starts_with("[workspace"))
    };
    let mut inner = manifest.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
    let mut outer = copy.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
    if !inner.any(|it| is_workspace(tree.text(&it)))
        && outer.any(|it| is_workspace(fs::read_to_string(it).ok()))
    {
        let text = tree.text(manifest).unwrap_or_default();
        tree.set_text(manifest, format!("{text}\n[workspace]\n"));
    }
}

/// Resolves the `..` in an absolute path without looking at the disk, as Cargo does for a manifest's path.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            other => resolved.push(other),
        }
    }
    resolved
}

/// Returns the `text` of a manifest with each `path` that leaves the repository made absolute.
///
/// The checkout is in another folder than the repository, so such a path would lead nowhere from
/// there. `manifest` is the path of the original file, and `root` is the repository's root.
fn rewrite_outside_paths(text: &str, manifest: &Path, root: &Path) -> String {
    let pattern = Regex::new(r#"\bpath\s*=\s*["']([^"'\n]*)["']"#).expect("the pattern is valid");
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
            // The path is absolute, or leaves the repository and comes back in by its folder's name. It
            // would lead to today's files, so it is changed to stay inside.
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
        assert_eq!(rewritten("path = '/code/repo/lib'"), "path = \"./../lib\"");
        assert_eq!(
            rewritten("path = \"../../repo/lib\""),
            "path = \"./../lib\""
        );
    }
}
