//! Tests that a bench's crate is compiled as one codegen unit.

use mare_mark_workspace::files::{empty_folder, write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// A program that instantiates enough of the standard library to fill several units.
const PROGRAM: &str = r#"
use std::collections::{BTreeMap, HashMap};
fn main() {
    #[cfg(asks)]
    harness::codegen_units::use_one_codegen_unit::<()>();
    let sorted: BTreeMap<String, usize> = std::env::args().zip(0..).collect();
    let hashed: HashMap<String, usize> = sorted.clone().into_iter().collect();
    println!("{sorted:?} {hashed:?}");
}"#;

fn contains(file: &Path, text: &str) -> bool {
    memchr::memmem::find(&fs::read(file).unwrap(), text.as_bytes()).is_some()
}

fn rustc(folder: &Path, source: &str, arguments: &[&str]) {
    let status = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "-Copt-level=3", "--cap-lints=allow"])
        .arg(source)
        .args(arguments)
        .current_dir(folder)
        .status();
    assert!(status.unwrap().success());
}

/// Builds the program, and counts the object files that have real code, which always drops something.
fn units_with_code(cfg: &str) -> usize {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("codegen_units");
    let folder = empty_folder(folder.join(cfg));
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("mare_mark_core/src/codegen_units.rs");
    let library = format!("#[path = {module:?}] pub mod codegen_units;");
    write(folder.join("harness.rs"), library);
    rustc(&folder, "harness.rs", &["--crate-type=rlib"]);
    write(folder.join("main.rs"), PROGRAM);
    let arguments = [
        "--extern=harness=libharness.rlib",
        "-Csave-temps",
        "--cfg",
        cfg,
    ];
    rustc(&folder, "main.rs", &arguments);
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    files
        .filter(|it| it.extension().is_some_and(|it| it == "o") && contains(it, "drop_in_place"))
        .count()
}

#[test]
fn a_crate_that_asks_has_its_code_in_one_unit() {
    assert!(units_with_code("does_not_ask") > 1);
    assert_eq!(units_with_code("asks"), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn every_style_of_bench_asks() {
    for name in [
        "versions",
        "criterion_suite",
        "criterion_by_hand",
        "bencher_suite",
        "libtest_suite",
    ] {
        let has_large_units = contains(
            mare_mark_workspace::bench::executable(name),
            "codegen_units3m15",
        );
        assert!(has_large_units, "{name}");
    }
}
