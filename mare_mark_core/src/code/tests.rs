//! Compiles a small program before and after an edit, and compares the two.

use super::comparison::Difference;
use super::{BuildCode, Comparer, Unreadable, attribute};
use crate::model::Code;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::{env, fs, process};

/// Each function that `main` refers to is treated as a benchmark of its own.
const PROGRAM: &str = r#"
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const CONSTANT_TABLE: [u32; 12] = [101, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1012];
const DIVIDED_TABLE: [u64; 12] = [201, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 2012];
static STATIC_TABLE: [u16; 6] = [301, 2, 3, 4, 5, 306];
static WORDS: [&str; 2] = ["first word", "second word"];
static COUNTER: AtomicU64 = AtomicU64::new(401);
thread_local!(static LOCAL: Cell<u64> = const { Cell::new(501) });
trait Shape { fn area(&self) -> u64; }
impl Shape for u8 { fn area(&self) -> u64 { *self as u64 * 601 } }

#[inline(never)] fn arithmetic(n: usize) -> u64 { n as u64 * 701 }
#[inline(never)] fn float(n: usize) -> u64 { (n as f64 * 8.01) as u64 }
#[inline(never)] fn constant(n: usize) -> u64 { CONSTANT_TABLE[n].into() }
#[inline(never)] fn divided(n: usize) -> u64 { black_box(&DIVIDED_TABLE)[n] }
#[inline(never)] fn second_half(n: usize) -> u64 { black_box(&(&DIVIDED_TABLE)[6..])[n] }
#[inline(never)] fn table(n: usize) -> u64 { STATIC_TABLE[n].into() }
#[inline(never)] fn word(n: usize) -> u64 { WORDS[n].as_bytes()[n].into() }
#[inline(never)] fn counter(_: usize) -> u64 { COUNTER.fetch_add(1, Relaxed) }
#[inline(never)] fn local(n: usize) -> u64 { LOCAL.replace(n as u64) }
#[inline(never)] fn dynamic(_: usize) -> u64 { black_box(&3u8 as &dyn Shape).area() }
#[inline(never)] fn rarely(n: usize) -> u64 { if n == 12_345 { black_box(arithmetic(n)) } else { 9 } }
#[inline(never)] fn guarded(n: usize) -> u64 { if n == 54_321 { black_box(float(n + 11)) } else { black_box(table(n + 22)) } }
#[inline(never)] fn generic<const N: u64>(n: usize) -> u64 { n as u64 * N }
#[inline(never)] fn instance(n: usize) -> u64 { generic::<77>(n) - generic::<99>(n + 1) }
#[inline(never)] fn child(_: usize) -> u64 { unsafe extern "C" { fn fork() -> i32; } unsafe { fork() as u64 } }
#[inline(never)] fn branches(n: usize) -> u64 {
    match n { 0 | 5 => float(n), 1 | 6 => table(n) + 1, 2 => word(n) * 3, 3 => local(n) / 5, 4 => counter(n) ^ 7, _ => 0 }
}
#[inline(never)] fn names(n: usize) -> u64 {
    let name = match n { 0 => "lemon", 1 => "apricot", 2 => "fig", 3 => "pineapple", 4 => "plum", _ => "" };
    black_box(name).len() as u64
}

fn main() {
    let all: &[fn(usize) -> u64] = &[arithmetic, float, constant, divided, second_half, table, word, counter, local,
        dynamic, rarely, guarded, instance, child, branches, names];
    black_box(all);
}
"#;

/// Every function of the program that neither starts a process nor is meant to stay unreached.
const ALL: [&str; 15] = [
    "arithmetic",
    "float",
    "constant",
    "divided",
    "table",
    "word",
    "counter",
    "local",
    "dynamic",
    "area",
    "rarely",
    "instance",
    "generic",
    "branches",
    "names",
];

fn compile(source: &str, options: &[&str]) -> Vec<u8> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let name = format!(
        "mare-mark-code-{}-{}",
        process::id(),
        COUNT.fetch_add(1, SeqCst)
    );
    let path = env::temp_dir().join(name);
    let source_path = path.with_extension("rs");
    fs::write(&source_path, source).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--crate-name=program",
        "--edition=2024",
        "-O",
        "-Ccodegen-units=1",
        "-Cstrip=debuginfo",
    ]);
    // The file's name is in the executable, where it would be an edit beside other functions' texts.
    rustc.arg(format!(
        "--remap-path-prefix={}=program.rs",
        source_path.display()
    ));
    rustc.args(options).arg(&source_path).arg("-o").arg(&path);
    assert!(rustc.status().unwrap().success());
    let bytes = fs::read(&path).unwrap();
    fs::remove_file(path)
        .and(fs::remove_file(source_path))
        .unwrap();
    bytes
}

static BASELINE: LazyLock<Vec<u8>> = LazyLock::new(|| compile(PROGRAM, &[]));

fn edited(edits: &[(&str, &str)], options: &[&str]) -> Vec<u8> {
    let mut source = PROGRAM.to_owned();
    for (old, new) in edits {
        assert_eq!(source.matches(old).count(), 1, "{old}");
        source = source.replace(old, new);
    }
    compile(&source, options)
}

fn addresses(build: &BuildCode<'_>, name: &str) -> Vec<u64> {
    let functions = build.executable.functions.iter().enumerate();
    let is_named = |it: &str| it.contains("program::") && it.ends_with(&format!("::{name}"));
    let found: Vec<u64> = functions
        .filter(|it| is_named(build.name(it.0)))
        .map(|it| it.1.range.start)
        .collect();
    assert!(!found.is_empty(), "{name}");
    found
}

/// Compares a benchmark that ran the functions with these names in its timed calls.
fn compare(current: &[u8], names: &[&str], inputs_vary: bool) -> Difference {
    compare_in_phase(current, names, true, inputs_vary)
}

fn compare_in_phase(
    current: &[u8],
    names: &[&str],
    is_timed: bool,
    inputs_vary: bool,
) -> Difference {
    let builds = [current, &BASELINE].map(|it| BuildCode::read(it).unwrap());
    let ran: Vec<_> = names
        .iter()
        .flat_map(|it| addresses(&builds[0], it))
        .map(|it| (it, is_timed))
        .collect();
    Comparer::default().compare([&builds[0], &builds[1]], &ran, inputs_vary)
}

fn is_same(difference: &Difference) -> bool {
    difference.changed_functions.is_empty()
        && difference.doubt.is_none()
        && !difference.runs_outside_code
}

#[test]
fn moved_lines_other_hashes_and_more_code_and_data_change_nothing() {
    let more = r#"

        thread_local!(static MORE: Cell<[u64; 5]> = const { Cell::new([7; 5]) });
        #[inline(never)] fn more(n: usize) -> u64 { println!("{n:>5} more"); MORE.replace([n as u64; 5])[n] + [9, 8, 71][n] }
        const CONSTANT_TABLE"#;
    let current = edited(
        &[
            ("const CONSTANT_TABLE", more),
            ("&[arithmetic,", "&[more, arithmetic,"),
        ],
        &["-Cmetadata=other"],
    );
    let difference = compare(&current, &ALL, true);
    assert!(
        is_same(&difference),
        "{:?} {:?}",
        difference.changed_functions,
        difference.doubt
    );
}

#[test]
fn an_edit_to_code_or_data_names_just_the_function_that_has_it() {
    for (old, new, function) in [
        ("701", "703", "program::arithmetic"),
        ("8.01", "8.02", "program::float"),
        ("1012", "1013", "program::constant"),
        ("306", "0", "program::table"),
        ("second word", "second wort", "program::word"),
        ("401", "402", "program::counter"),
        ("601", "603", "<u8 as program::Shape>::area"),
        (
            "0 | 5 => float(n), 1 | 6",
            "0 | 6 => float(n), 1 | 5",
            "program::branches",
        ),
        ("pineapple", "pineappel", "program::names"),
        (
            "<77>(n) - generic::<99>",
            "<99>(n) - generic::<77>",
            "program::generic",
        ),
    ] {
        let difference = compare(&edited(&[(old, new)], &[]), &ALL, false);
        assert_eq!(difference.changed_functions, [function], "{old}");
    }
}

#[test]
fn an_edit_that_no_function_can_be_named_for_is_a_doubt() {
    for (old, new) in [("501", "502"), ("2012", "2013")] {
        assert!(
            !is_same(&compare(&edited(&[(old, new)], &[]), &ALL, false)),
            "{old}"
        );
    }
}

#[test]
fn a_function_that_did_not_run_counts_only_if_inputs_vary() {
    let current = edited(&[("701", "703")], &[]);
    assert!(is_same(&compare(&current, &["rarely"], false)));
    assert!(is_same(&compare(&current, &["table"], true)));
    let doubt = compare(&current, &["rarely"], true).doubt.unwrap();
    assert!(
        doubt.starts_with("`program::arithmetic` differs"),
        "{doubt}"
    );
}

#[test]
fn in_setup_only_the_blocks_that_can_have_run_count() {
    let is_same_as_setup = |current: &[u8], names: &[&str], inputs_vary| {
        is_same(&compare_in_phase(current, names, false, inputs_vary))
    };
    let current = edited(&[("float(n + 11)", "float(n * n + 11)")], &[]);
    assert!(is_same_as_setup(&current, &["guarded", "table"], false));
    assert!(!is_same_as_setup(&current, &["guarded", "float"], false));
    assert!(!is_same_as_setup(&current, &["guarded", "table"], true));
    assert!(!is_same(&compare(&current, &["guarded", "table"], false)));
    for edit in [
        ("54_321", "54_322"),
        ("n == 54_321", "n != 54_321"),
        ("n + 22", "n + 23"),
        ("306", "0"),
    ] {
        assert!(
            !is_same_as_setup(&edited(&[edit], &[]), &["guarded", "table"], false),
            "{edit:?}"
        );
    }
}

#[test]
fn starting_a_process_is_noticed() {
    assert!(compare(&BASELINE, &["child"], false).runs_outside_code);
}

#[test]
fn an_executable_that_cannot_be_compared_is_refused() {
    for (option, why) in [
        ("-Cstrip=symbols", Unreadable::Stripped),
        ("-Crelocation-model=static", Unreadable::FixedAddresses),
    ] {
        assert_eq!(
            BuildCode::read(&compile("fn main() {}", &[option])).err(),
            Some(why)
        );
    }
    assert_eq!(
        BuildCode::read(&BASELINE[..1_000]).err(),
        Some(Unreadable::NotElf)
    );
}

#[test]
fn a_sample_counts_for_the_innermost_changed_function() {
    let build = BuildCode::read(&BASELINE).unwrap();
    let frame = |name: &str| format!("{:#x}", addresses(&build, name)[0] + 1);
    let current = [
        (
            vec![
                frame("branches"),
                frame("word"),
                frame("table"),
                "malloc".to_owned(),
            ],
            5,
        ),
        (vec![frame("branches"), frame("word")], 2),
        (vec![frame("rarely"), frame("float")], 3),
    ];
    let baseline = [(vec![frame("float")], 4)];
    let changed = ["program::branches".to_owned(), "program::word".to_owned()];
    let found = attribute([&build, &build], [&current, &baseline], Some(&changed));
    let found: Vec<_> = found
        .iter()
        .map(|it| {
            (
                &*it.function,
                it.callee.as_deref(),
                it.code,
                it.samples,
                it.baseline_samples,
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            ("program::float", None, Code::Same, 3, 4),
            ("program::word", None, Code::Changed, 2, 0),
            ("program::word", Some("program::table"), Code::Changed, 5, 0),
        ]
    );
}
