//! Tests that each build of a bench runs the binary, and loads the `cdylib`, that was built with it.
#![cfg(target_os = "linux")]

use mare_mark_workspace::bench::rows;
use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, write};
use mare_mark_workspace::tool::mare_mark;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Each case reports the time that the binary or the library gives it, so no verdict depends on the
/// machine.
const BENCH: &str = r#"
use std::{env, ffi::*, process::Command, sync::LazyLock, time::Duration};

mare_mark::main!();

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn() -> u64>;
}

#[mare_mark::case(manual)]
fn program(calls: u64) -> Duration {
    static COST: LazyLock<usize> = LazyLock::new(|| Command::new(env!("CARGO_BIN_EXE_own")).output().unwrap().stdout.len());
    Duration::from_micros(calls * *COST as u64)
}

#[mare_mark::case(manual)]
fn library(calls: u64) -> Duration {
    let path = env::current_exe().unwrap().with_file_name("libown.so");
    let path = CString::new(path.to_str().unwrap()).unwrap();
    let cost = unsafe { dlsym(dlopen(path.as_ptr(), 1), c"cost".as_ptr()) }.unwrap();
    Duration::from_micros(calls * cost())
}
"#;

#[test]
#[ignore = "builds a workspace"]
fn a_slower_binary_or_library_never_passes_for_the_same() {
    let top = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tool_package");
    let (folder, home) = (
        empty_folder(top.join("own")),
        empty_folder(top.join("own-home")),
    );
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    // The profile is that of `tool_package.rs`, so the two tests compile mare_mark once.
    let manifest = format!(
        "[package]\nname = \"own\"\nedition = \"2024\"\n[workspace]\n\
         [lib]\ncrate-type = [\"cdylib\", \"rlib\"]\n\
         [dev-dependencies]\nmare_mark = {{ path = {:?} }}\n\
         [[bench]]\nname = \"uses\"\nharness = false\n\
         [profile.release]\nopt-level = 0\n[profile.release.package.own]\nopt-level = 1\n\
         [profile.release.package.sha2]\nopt-level = 3\n",
        repository.join("mare_mark")
    );
    write(folder.join("Cargo.toml"), manifest);
    write(folder.join(".gitignore"), "Cargo.lock\n");
    write(folder.join("benches/uses.rs"), BENCH);
    fs::copy(repository.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let set_costs = |program: u32, library: u32| {
        let main = format!("fn main() {{ print!(\"{{:{program}}}\", 0) }}");
        let lib = format!("#[unsafe(no_mangle)] pub extern \"C\" fn cost() -> u64 {{ {library} }}");
        write(folder.join("src/main.rs"), main);
        write(folder.join("src/lib.rs"), lib);
    };
    let run = |command: &mut Command| {
        command
            .args([
                "--bench=uses",
                "--",
                "--output-format=json",
                "--budget=0.02",
                "--fewest-rounds=4",
            ])
            .current_dir(&folder)
            .env("CARGO_TARGET_DIR", top.join("target"))
            .env("MARE_MARK_HOME", &home);
        let rows = rows(&CommandResult::of(command).assert_code(0).stdout);
        ["program", "library"].map(|it| {
            rows[it]["vs_build"]["decision"]
                .as_str()
                .unwrap_or("")
                .to_owned()
        })
    };
    let bench = || run(Command::new(env!("CARGO")).arg("bench"));
    let mut unshare = Command::new("unshare");
    let has_namespaces = unshare
        .args(["-Urm", "true"])
        .status()
        .is_ok_and(|it| it.success());
    let expected = |decisions| {
        if has_namespaces {
            decisions
        } else {
            ["incomparable"; 2]
        }
    };

    set_costs(10, 10);
    commit_all(&folder);
    assert_eq!(bench(), ["", ""]);
    set_costs(20, 10);
    assert_eq!(bench(), expected(["slower", "equivalent"]));
    set_costs(20, 5);
    assert_eq!(bench(), expected(["equivalent", "faster"]));
    let compared = run(&mut mare_mark(&folder, &["compare", "HEAD"]));
    assert_eq!(compared, expected(["slower", "faster"]));

    // A kept build that has lost its folder is damaged. One that 0.1.0 kept never had one, and is like
    // any other executable without its files.
    let mut alone = None;
    for target in fs::read_dir(home.join("builds")).unwrap() {
        for file in fs::read_dir(target.unwrap().path()).unwrap() {
            let path = file.unwrap().path();
            let _ = fs::remove_dir_all(path.with_extension("files"));
            alone = alone.or(path.extension().is_none().then_some(path));
        }
    }
    // The next run may repair its own copy, so this one is moved away.
    fs::rename(alone.unwrap(), top.join("alone")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.env("MARE_MARK_BASELINE_EXE", top.join("alone"));
    assert_eq!(run(cargo.arg("bench")), ["incomparable"; 2]);
    assert_eq!(bench(), ["", ""]);
}
