//! Tests that an executable gets aligned functions if, and only if, it asks for them and its linker
//! can give them.
//!
//! The tests build a small package from the library's build script and its module `alignment`.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]

use mare_mark_workspace::bench::executable;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, write};
use mare_mark_workspace::tool::mare_mark;
use std::path::Path;
use std::process::Command;

// What this expands to must pass the lints above.
mare_mark::__align!();

const GNU_LD: &str = "-Clink-arg=-fuse-ld=bfd";

/// The programs of the package, each with the item by which it asks for alignment.
const PROGRAMS: [(&str, &str); 3] = [
    ("asks", "linking::__align!();"),
    ("uses_a_library_that_asks", "extern crate dependent;"),
    ("does_not_ask", ""),
];

/// Builds the package with `rustflags`, and returns the names of the programs that are aligned.
fn aligned_programs(test: &str, rustflags: &str, switch: &str) -> Vec<&'static str> {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("mare_mark_core");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("it's $aligned");
    let root = empty_folder(folder.join(test));
    let manifest = |name, rest: &str| {
        let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{rest}");
        write(root.join(name).join("Cargo.toml"), package);
    };
    let [script, module] = ["build/main.rs", "src/alignment.rs"].map(|it| library.join(it));
    let [script, module] = [&script, &module].map(|it| it.to_str().unwrap());
    let features = "[features]\ndefault = [\"harness\"]\nharness = []\n";
    manifest("linking", &format!("build = {script:?}\n{features}"));
    write(
        root.join("linking/src/lib.rs"),
        format!(
            "#[path = {module:?}] mod alignment;
            pub fn print() {{ print!(\"{{}}\", alignment::is_aligned()) }}"
        ),
    );
    let dependencies = "[dependencies]\nlinking.path = \"../linking\"\n";
    manifest("dependent", dependencies);
    let source = "linking::__align_dependents!();";
    write(root.join("dependent/src/lib.rs"), source);
    let dependencies = format!("{dependencies}dependent.path = \"../dependent\"\n");
    manifest("programs", &dependencies);
    for (name, item) in PROGRAMS {
        let source = format!("{item} fn main() {{ linking::print() }}");
        write(root.join(format!("programs/src/bin/{name}.rs")), source);
    }
    write(
        root.join("Cargo.toml"),
        "[workspace]\nmembers = [\"programs\"]\nresolver = \"3\"\n",
    );

    let status = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--offline", "--target-dir=target"])
        .current_dir(&root)
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags)
        .env("MARE_MARK_ALIGN", switch)
        .status();
    assert!(status.unwrap().success());
    let is_aligned = |name: &&str| {
        let output = Command::new(root.join("target/debug").join(name)).output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        printed.parse().unwrap()
    };
    PROGRAMS
        .map(|it| it.0)
        .into_iter()
        .filter(is_aligned)
        .collect()
}

#[test]
fn the_default_linker_aligns_the_programs_that_ask() {
    let aligned = aligned_programs("default", "", "");
    assert_eq!(aligned, ["asks", "uses_a_library_that_asks"]);
}

#[test]
fn gnu_ld_aligns_the_programs_that_ask() {
    let aligned = aligned_programs("gnu", GNU_LD, "");
    assert_eq!(aligned, ["asks", "uses_a_library_that_asks"]);
}

#[test]
fn nothing_is_aligned_if_the_variable_turns_it_off() {
    assert_eq!(aligned_programs("off", GNU_LD, "off"), [""; 0]);
}

#[test]
fn timed_loops_start_on_pages_of_their_own() {
    for (name, function) in [
        ("editable_cases", "window::Window<I,S>::shared"),
        ("editable_criterion", "bencher::time_calls"),
    ] {
        let mut command = Command::new("nm");
        let symbols = CommandResult::of(command.arg("-C").arg(executable(name))).stdout;
        let loops: Vec<&str> = symbols
            .lines()
            .filter(|it| it.ends_with(function))
            .collect();
        assert!(loops.len() > 1, "{name}");
        for line in loops {
            assert!(line.split(' ').next().unwrap().ends_with("000"), "{line}");
        }
    }
}

/// A bench that stands in for one of `mare_mark`. Its build script finds the flags that it is built
/// with, and it prints its own and its baseline's.
const BENCH: &str = r#"
fn main() {
    std::hint::black_box("mare-mark-worker-protocol");
    println!("flags: {}", env!("FLAGS"));
    if let Some(baseline) = std::env::args().skip_while(|it| it != "--baseline-exe").nth(1) {
        std::process::Command::new(baseline).status().unwrap();
    }
}"#;

const BUILD_SCRIPT: &str = r#"
fn main() {
    let flags = std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap().replace('\x1f', " ");
    println!("cargo::rustc-env=FLAGS={flags}");
}"#;

#[test]
fn compare_has_the_compiler_align_both_builds_only_if_the_linker_cannot() {
    let root = empty_folder(Path::new(env!("CARGO_TARGET_TMPDIR")).join("aligned by compare"));
    let manifest = "[workspace]\n[package]\nname = \"one\"\nedition = \"2024\"\n\
        [[bench]]\nname = \"flags\"\nharness = false\n";
    write(root.join("Cargo.toml"), manifest);
    write(root.join("build.rs"), BUILD_SCRIPT);
    write(root.join("benches/flags.rs"), BENCH);
    write(root.join(".gitignore"), "target\nCargo.lock\n");
    commit_all(&root);

    // The script is not given to a linker that the user has chosen with `-B`.
    let chosen = format!("{GNU_LD} -Clink-arg=-B/usr/bin");
    for (own, added) in [
        (GNU_LD, ""),
        (&chosen, " -Cllvm-args=-align-all-functions=6"),
    ] {
        let configuration = format!("build.rustflags = {own:?}");
        write(root.join(".cargo/config.toml"), configuration);
        let mut command = mare_mark(&root, &["compare", "HEAD"]);
        let result = CommandResult::of(command.env_remove("RUSTFLAGS"));
        let lines = result.stdout.lines();
        let flags: Vec<&str> = lines.filter_map(|it| it.strip_prefix("flags: ")).collect();
        let expected = format!("{own}{added}");
        assert_eq!(flags, [&expected, &expected], "{}", result.stderr);
    }
}
