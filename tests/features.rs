//! Holds the list of features that adding mare_mark turns on in other crates.
//!
//! Cargo builds one copy of a crate for the harness and for the code under test, with the features of
//! both. A feature that changes what the crate does would change what is measured.

use mare_mark_workspace::command::CommandResult;
use std::collections::BTreeSet;
use std::process::Command;

/// Each crate that has features on, with those features. Read what a feature does before adding it.
const FEATURES: &[&str] = &[
    // These only add items to their crates.
    "anstyle default,std",
    "digest block-api,default",
    "iced-x86 decoder,instr_info,lazy_static,std",
    "libc default,std",
    "regex-lite default,std,string",
    "serde default,derive,serde_derive,std",
    "serde_core result,std",
    "typenum const-generics",
    // No tokio runtime exists without `rt`. Version 0.1.0 turned on the rest, so a bench may use them
    // without naming them. With them, `enable_all` gives a runtime a timer and an I/O driver.
    "tokio bytes,default,io-util,libc,mio,net,process,rt,signal,signal-hook-registry,socket2,time",
    "bytes default,std",
    "errno default,std",
    "mio net,os-ext,os-poll",
    "socket2 all",
    // serde_json's default turns on memchr's, with which memchr picks its instructions at run time.
    "memchr alloc,std",
    "serde_json default,std",
    // plotters has no way to leave these off. With `std`, num-traits computes with the standard
    // library's float functions even for a user who asked for those of `libm`.
    "num-traits default,std",
    "plotters plotters-svg,svg_backend",
];

/// Returns the crates that a user of `package` links on `target`, each with the features that are on.
fn linked_crates(package: &str, target: &str) -> Vec<(String, String)> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--locked", "--package", package, "--target", target])
        .args([
            "--edges=normal,no-proc-macro",
            "--prefix=none",
            "--format={p}|{f}|",
        ])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let read = |line: &str| {
        let name = line.split(' ').next().unwrap();
        (name.to_owned(), line.split('|').nth(1).unwrap().to_owned())
    };
    let listing = CommandResult::of(&mut tree).assert_code(0).stdout;
    listing.lines().map(read).collect()
}

#[test]
fn only_the_listed_features_are_turned_on_in_other_crates() {
    let mut found = BTreeSet::new();
    for package in ["mare_mark", "mare_mark_criterion"] {
        for target in [
            "x86_64-unknown-linux-gnu",
            "aarch64-apple-darwin",
            "x86_64-pc-windows-msvc",
        ] {
            for (name, features) in linked_crates(package, target) {
                // Each feature of windows-sys declares some of the system's functions.
                if !(features.is_empty() || name.starts_with("mare_mark") || name == "windows-sys")
                {
                    found.insert(format!("{name} {features}"));
                }
            }
        }
    }
    assert_eq!(
        found,
        FEATURES.iter().map(|&line| line.to_owned()).collect()
    );
}
