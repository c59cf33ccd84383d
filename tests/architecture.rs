//! The library's modules import only what the documented graph allows, and only adapters reach outside the process.

use std::fs;
use std::path::{Path, PathBuf};

const PURE: &str = "generator experiment event stats policy analysis";

/// Each module that is no adapter, and what it may import besides `model`.
fn graph() -> Vec<(&'static str, String)> {
    let runner = format!("{PURE} fixture");
    vec![
        ("model", String::new()),
        ("generator", String::new()),
        ("fixture", "generator".into()),
        ("experiment", String::new()),
        ("event", String::new()),
        ("stats", "generator".into()),
        ("policy", String::new()),
        ("analysis", "stats policy experiment".into()),
        ("runner", runner.clone()),
        ("tune", format!("{runner} runner")),
        ("tune_gemm", format!("{runner} runner tune")),
        ("plot", "generator stats policy analysis".into()),
        ("report", "generator experiment stats policy analysis plot".into()),
        ("registry", format!("{runner} runner tune")),
    ]
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files
        .filter(|path| path.extension().is_some_and(|e| e == "rs") && !path.to_string_lossy().ends_with("tests.rs"))
        .collect()
}

#[test]
fn modules_keep_to_the_graph() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("mare_mark/src");
    let mut imports = 0;
    for (module, allowed) in graph() {
        for path in sources(&root.join(module)) {
            let text = fs::read_to_string(&path).unwrap();
            if text.contains("\n#[test]") {
                continue;
            }
            let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code: Vec<&str> = before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let code = code.join("\n");
            for after in code.split("crate::").skip(1) {
                let name = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                let is_allowed =
                    name == "model" || name == module || allowed.split_whitespace().any(|other| other == name);
                assert!(is_allowed, "{} imports `crate::{name}`", path.display());
                imports += 1;
            }
            for outside in ["std::fs", "std::process", "std::env", "std::net", "println!"] {
                assert!(!code.contains(outside), "{} uses `{outside}`", path.display());
            }
        }
    }
    assert!(imports > 100, "the sources were not found");
}
