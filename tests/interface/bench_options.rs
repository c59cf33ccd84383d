//! The options, variables and exit codes of a bench executable, with `#[case]` or with Criterion's
//! API.

use crate::harness::{
    CASE, CRITERION, FORMATS, HARNESSES, Harness, assert_format, has_color, record_lines, run_start,
};
use crate::spelling::{SPELLINGS, Spelling};
use mare_mark_workspace::bench::{Bench, rows};
use mare_mark_workspace::command::CommandResult;
use serde_json::{Value, json};
use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Runs the executable as `cargo test` does, with `options` in the form of [`Spelling::apply`].
fn run(bench: &Bench, spelling: Spelling, options: &str) -> CommandResult {
    CommandResult::of(&mut spelling.apply(bench.command(&[]), options))
}

/// Runs the executable as `cargo bench` does.
fn measure(bench: &Bench, spelling: Spelling, options: &str) -> CommandResult {
    CommandResult::of(&mut spelling.apply(bench.measuring(&[]), options))
}

#[track_caller]
fn listed(result: CommandResult) -> Vec<String> {
    let stdout = result.assert_code(0).stdout;
    let names = stdout.lines().map(|line| line.strip_suffix(": benchmark"));
    names.map(|name| name.unwrap().to_owned()).collect()
}

#[test]
fn filters_and_shards_select_benchmarks() {
    for harness in HARNESSES {
        let bench = harness.bench("selection");
        let (first, second) = (harness.slowed, harness.sibling);
        let stem = first.strip_suffix("/1").unwrap();
        for spelling in SPELLINGS {
            let list = |options: &str| listed(run(&bench, spelling, &format!("list {options}")));
            assert_eq!(list(&format!("filter=^{stem}/.$")), [first, second]);
            assert_eq!(list(&format!("filter={stem} skip=1$")), [second]);
            assert_eq!(list(&format!("filter={first} exact")), [first]);
            assert_eq!(list(&format!("filter={stem} exact")), [""; 0]);
            let (mut all, shards) = (list(""), [list("shard=1/2"), list("shard=2/2")]);
            assert!(shards.iter().all(|shard| !shard.is_empty()));
            let mut together = shards.concat();
            together.sort();
            all.sort();
            assert_eq!(together, all);
        }
        let list =
            |words: &[&str]| listed(CommandResult::of(bench.command(&["--list"]).args(words)));
        assert_eq!(list(&[first, "--exact", second]), [first, second]);
        assert_eq!(list(&["--exact", "--", first, "--seed"]), [first]);
        assert_eq!(list(&[stem, "--skip", "1$", "--skip=2$"]), [""; 0]);
        assert!(!bench.home.exists());
    }
}

#[test]
fn ignored_benchmarks_run_on_request() {
    let bench = CASE.bench("ignored");
    for spelling in SPELLINGS {
        for (option, expected) in [
            ("", [true, false]),
            ("ignored", [false, true]),
            ("include-ignored", [true, true]),
        ] {
            let options = format!("filter=steady|uneven {option}");
            let stdout = run(&bench, spelling, &options).assert_code(0).stdout;
            let result = ["steady", "uneven"].map(|name| stdout.contains(name));
            assert_eq!(result, expected, "{spelling:?} {option}");
        }
    }
}

#[test]
fn each_mode_is_chosen_by_its_option() {
    for harness in HARNESSES {
        for spelling in SPELLINGS {
            let (bench, name) = (harness.bench("modes"), harness.slowed);
            let stdout = |options: &str| {
                let options = format!("filter={name} budget=0.02 {options}");
                run(&bench, spelling, &options).assert_code(0).stdout
            };
            let passed = format!("test {name} ... ok\n");
            for options in ["", "bench test", "format=pretty test-threads=2"] {
                assert!(stdout(options).contains(&passed), "{spelling:?} {options}");
            }
            for options in ["format=terse", "quiet"] {
                assert!(stdout(options).contains("\n.\n"), "{spelling:?} {options}");
            }
            assert!(stdout("profile-time=0.01").contains(&format!("profile {name} ... ")));
            assert!(!bench.home.exists());
            stdout("bench");
            assert!(bench.results().benchmark(name).unwrap().time_ns.is_some());
        }
    }
}

#[test]
fn a_failure_exits_with_1_and_can_be_replayed() {
    for harness in HARNESSES {
        let bench = harness.bench("replay");
        let options = format!("filter={} include-ignored", harness.panicking);
        run(&bench, Spelling::OneWord, &options).assert_code(1);
        measure(&bench, Spelling::OneWord, &options).assert_code(1);
        let lines = record_lines(&bench);
        let arguments = lines
            .iter()
            .find_map(|line| line["replay_arguments"].as_array());
        let token = arguments.unwrap().last().unwrap().as_str().unwrap();
        for spelling in SPELLINGS {
            let result = run(&bench, spelling, &format!("replay={token}")).assert_code(1);
            assert!(result.stdout.contains("still fails"), "{}", result.stdout);
        }
    }
}

#[test]
fn every_protocol_option_reaches_the_record() {
    let protocols = [
        (
            "preset=quick design=fixed-dataset coverage=confirmatory-only order=fixed-order \
             batch=per-implementation outliers=tukey-fence budget=0.03 threshold=3.5 timeout=400 \
             fewest-rounds=2 seed=18446744073709551615",
            "18446744073709551615",
            json!({
                "preset": "quick", "design": "fixed_dataset", "coverage": "confirmatory_only",
                "order": "fixed_order", "batch": "per_implementation", "outliers": "tukey_fence",
                "overrides": {"budget_secs": 0.03, "threshold_pct": 3.5, "timeout_secs": 400.0},
                "fewest_rounds": 2,
            }),
        ),
        (
            "preset=gate design=multiple-datasets coverage=every-measurement batch=shared-size \
             outliers=mad-trim fewest-rounds=1",
            "0",
            json!({
                "preset": "gate", "design": "multiple_datasets", "coverage": "every_measurement",
                "batch": "shared_size", "outliers": "mad_trim",
            }),
        ),
        (
            "preset=development design=hierarchical coverage=every-dataset order=balanced-blocks \
             batch=similar-cost outliers=report-only",
            "0",
            default_protocol(),
        ),
        ("", "0", default_protocol()),
    ];
    for harness in HARNESSES {
        let bench = harness.bench("protocol");
        for spelling in SPELLINGS {
            for (options, seed, expected) in &protocols {
                let options = format!("filter={} {options}", harness.slowed);
                measure(&bench, spelling, &options).assert_code(0);
                let start = run_start(&bench);
                assert_eq!(start["seed"], *seed);
                for (field, value) in expected.as_object().unwrap() {
                    assert_eq!(start["protocol"][field], *value, "{spelling:?} {field}");
                }
            }
        }
    }
}

#[test]
fn the_schedule_can_be_chosen_and_is_shown_in_each_row() {
    for harness in HARNESSES {
        let (bench, name) = (harness.bench("schedule"), harness.slowed);
        for spelling in SPELLINGS {
            for schedule in ["interleaved", "exclusive"] {
                let options = format!("filter={name} output-format=json schedule={schedule}");
                let stdout = measure(&bench, spelling, &options).assert_code(0).stdout;
                assert_eq!(rows(&stdout)[name]["schedule"], schedule);
                assert_eq!(run_start(&bench)["protocol"]["schedule"], schedule);
            }
            // Whether a benchmark can run concurrently depends on the benchmark and on the system.
            let options = format!("filter={name} schedule=concurrent");
            measure(&bench, spelling, &options).assert_code(0);
            assert_eq!(run_start(&bench)["protocol"]["schedule"], "concurrent");
            measure(&bench, spelling, &format!("filter={name} schedule=auto")).assert_code(0);
            assert!(run_start(&bench)["protocol"]["schedule"].is_null());
        }
    }
}

#[test]
fn a_case_asks_for_the_exclusive_schedule_unless_the_option_names_another() {
    let bench = CASE.bench("exclusive");
    for (option, schedule) in [("auto", "exclusive"), ("interleaved", "interleaved")] {
        let rows = bench.rows(&["solitary", "--ignored", "--schedule", option], 0);
        assert_eq!(rows["solitary"]["schedule"], schedule);
    }
}

fn default_protocol() -> Value {
    json!({
        "preset": "development", "design": "hierarchical", "coverage": "every_dataset",
        "order": "balanced_blocks", "batch": "similar_cost", "outliers": "report_only",
    })
}

#[cfg(target_os = "linux")]
#[test]
fn workers_can_be_pinned_to_a_core() {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let cores = status
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:\t"));
    let core = cores.unwrap().rsplit([',', '-']).next().unwrap();
    for harness in HARNESSES {
        let bench = harness.bench("pin");
        for spelling in SPELLINGS {
            let options = format!("filter={} pin={core}", harness.slowed);
            measure(&bench, spelling, &options).assert_code(0);
            let start = run_start(&bench);
            assert_eq!(start["environment"]["performance"]["concurrency"], 1);
        }
    }
}

#[test]
fn baselines_of_cases_are_saved_chosen_and_gated() {
    save_choose_and_gate_baselines(&CASE);
}

#[test]
fn baselines_of_criterion_benches_are_saved_chosen_and_gated() {
    save_choose_and_gate_baselines(&CRITERION);
}

fn save_choose_and_gate_baselines(harness: &Harness) {
    for spelling in SPELLINGS {
        let (mut bench, name) = (harness.bench("baselines"), harness.slowed);
        let comparison = |bench: &Bench, options: &str, code| {
            let options = format!("filter={name} output-format=json fewest-rounds=8 {options}");
            let stdout = measure(bench, spelling, &options).assert_code(code).stdout;
            rows(&stdout)[name]["vs_build"].clone()
        };
        assert!(comparison(&bench, "save-baseline=main", 0).is_null());
        harness.slow_down(&mut bench);
        assert!(comparison(&bench, "no-baseline", 0).is_null());
        for (options, baseline, gate, code) in [
            ("", "previous", None, 0),
            ("baseline=main fail-on-regression", "main", Some(5.0), 3),
            (
                "baseline-exe=original fail-on-regression=90",
                "original",
                Some(90.0),
                0,
            ),
        ] {
            let found = comparison(&bench, options, code);
            assert_eq!(
                [&found["baseline"], &found["decision"]],
                [baseline, "slower"]
            );
            assert_eq!(run_start(&bench)["protocol"]["gate_pct"].as_f64(), gate);
        }
    }
}

#[test]
fn a_strict_gate_exits_with_4_if_it_cannot_clear_a_benchmark() {
    for harness in HARNESSES {
        let mut bench = harness.bench("strict");
        harness.slow_down(&mut bench);
        for spelling in [Spelling::OneWord, Spelling::Variable] {
            // One round gives no interval, and so rules nothing out.
            let options = format!(
                "filter={} baseline-exe=original fail-on-regression=90 budget=1e-6 fewest-rounds=1",
                harness.slowed
            );
            for (strict, code) in [("", 0), ("strict", 4)] {
                run(&bench, spelling, &format!("bench {options} {strict}"))
                    .assert_code(code)
                    .assert_stderr("could not clear 1 of 1");
            }
        }
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_change_is_profiled_unless_that_is_turned_off() {
    let mut bench = CASE.bench("no-explain");
    CASE.slow_down(&mut bench);
    let is_profiled = |spelling, option: &str| {
        let options = format!("filter={} baseline-exe=original {option}", CASE.slowed);
        measure(&bench, spelling, &options).assert_code(0);
        record_lines(&bench)
            .iter()
            .any(|line| line["type"] == "profile")
    };
    assert!(is_profiled(Spelling::OneWord, ""));
    assert!(!is_profiled(Spelling::OneWord, "no-explain"));
    assert!(!is_profiled(Spelling::Variable, "no-explain"));
}

#[test]
fn variables_describe_a_baseline_executable_and_name_a_list_of_records() {
    for harness in HARNESSES {
        let bench = harness.bench("variables");
        let mut command = bench.measuring(&[harness.slowed, "--baseline-exe"]);
        // Cargo's `--bench` is between the option and its value, and is never taken as a value.
        command.arg(&bench.executable).envs([
            ("MARE_MARK_BASELINE_LABEL", "v1"),
            ("MARE_MARK_BASELINE_REVISION", "abc123"),
            ("MARE_MARK_BASELINE_TIMESTAMP", "2020-01-02T03:04:05Z"),
            ("MARE_MARK_RECORD_LIST", "records"),
        ]);
        CommandResult::of(&mut command).assert_code(0);
        let baseline = &run_start(&bench)["builds"][1];
        assert_eq!(baseline["label"], "v1");
        assert_eq!(baseline["provenance"]["revision"], "abc123");
        assert_eq!(baseline["provenance"]["timestamp"], "2020-01-02T03:04:05Z");
        let list = fs::read_to_string(bench.folder.join("records")).unwrap();
        assert_eq!(list, format!("{}\n", bench.record().display()));
        // `Bench` sets `MARE_MARK_HOME`.
        for entry in ["report.html", "runs", "builds"] {
            assert!(bench.home.join(entry).exists(), "{entry}");
        }
    }
}

#[test]
fn the_command_line_overrides_variables() {
    for harness in HARNESSES {
        let bench = harness.bench("precedence");
        let mut command =
            bench.measuring(&[harness.slowed, "--seed=1", "--seed=2", "--no-baseline"]);
        command.envs([
            ("MARE_MARK_SEED", "3"),
            ("MARE_MARK_FILTER", harness.sibling),
            ("MARE_MARK_BASELINE", "absent"),
            ("MARE_MARK_FAIL_ON_REGRESSION", "0"),
            ("MARE_MARK_PRESET", ""),
        ]);
        CommandResult::of(&mut command).assert_code(0);
        assert_eq!(run_start(&bench)["seed"], "2");
        assert!(bench.results().benchmark(harness.sibling).is_none());

        for (value, lists) in [("1", true), ("true", true), ("0", false), ("false", false)] {
            let result = CommandResult::of(
                bench
                    .command(&[harness.slowed])
                    .env("MARE_MARK_LIST", value),
            );
            assert_eq!(result.assert_code(0).stdout.contains(": benchmark"), lists);
        }
    }
}

#[test]
fn results_are_printed_in_each_format_and_colour() {
    for harness in HARNESSES {
        let bench = harness.bench("formats");
        let output = |spelling, option: &str| {
            let options = format!("filter={} fewest-rounds=1 {option}", harness.slowed);
            measure(&bench, spelling, &options).assert_code(0)
        };
        for (index, (format, _)) in FORMATS.into_iter().enumerate() {
            let result = output(SPELLINGS[index % 3], &format!("output-format={format}"));
            assert_format(&result.stdout, format);
        }
        for (spelling, when) in [
            (Spelling::TwoWords, "always"),
            (Spelling::Variable, "always"),
            (Spelling::OneWord, "never"),
            (Spelling::OneWord, "auto"),
        ] {
            let result = output(spelling, &format!("color={when}")).assert_stderr("measuring");
            assert_eq!(has_color(&result.stdout), when == "always");
        }
        let quiet = CommandResult::of(&mut bench.measuring(&[harness.slowed, "-q"])).assert_code(0);
        assert!(!quiet.stderr.contains("measuring"), "{}", quiet.stderr);
    }
}

#[test]
fn what_a_benchmark_prints_is_shown_on_request() {
    // The Criterion example also prints its text once while it lists its benchmarks.
    for (bench, name, text) in [
        (
            Bench::new("conventions", "interface-capture"),
            "prints",
            "hello from a benchmark",
        ),
        (CRITERION.bench("capture"), "life/first", "noise from main"),
    ] {
        let count = |spelling, option: &str| {
            let result = run(&bench, spelling, &format!("filter={name} {option}")).assert_code(0);
            assert!(!result.stdout.contains(text));
            result.stderr.matches(text).count()
        };
        let captured = count(Spelling::OneWord, "");
        for spelling in [Spelling::OneWord, Spelling::Variable] {
            for option in ["nocapture", "no-capture", "show-output"] {
                assert!(count(spelling, option) > captured, "{spelling:?} {option}");
            }
        }
    }
}

#[test]
fn help_goes_to_standard_output_and_names_every_option() {
    let options = "exact skip ignored include-ignored shard bench test list profile-time replay \
        save-baseline baseline baseline-exe no-baseline fail-on-regression strict no-explain preset budget \
        threshold timeout fewest-rounds seed design coverage order batch outliers pin schedule \
        output-format color nocapture no-capture show-output quiet format test-threads help";
    for harness in HARNESSES {
        let bench = harness.bench("help");
        for flag in ["-h", "--help"] {
            let help = CommandResult::of(&mut bench.measuring(&[flag]))
                .assert_code(0)
                .stdout;
            for option in options.split(' ') {
                assert!(help.contains(&format!("--{option}")), "{option}:\n{help}");
            }
        }
        assert!(!bench.home.exists());
    }
}

#[test]
fn a_mistake_in_the_arguments_exits_with_2() {
    let mistakes = "filter=(, skip=(, shard=0/2, shard=3/2, shard=x, profile-time=0, replay=x, \
        preset=x, design=x, coverage=x, order=x, batch=x, outliers=x, output-format=x, color=x, \
        format=x, budget=x, budget=0, budget=-1, threshold=-1, timeout=0, fewest-rounds=0, \
        fewest-rounds=1.5, seed=-1, seed=18446744073709551616, pin=x, test-threads=0, \
        baseline=absent, baseline-exe=absent, fail-on-regression, fail-on-regression=x, \
        baseline=a no-baseline, baseline=a baseline-exe=b, baseline-exe=b no-baseline, \
        ignored include-ignored, strict, schedule=x";
    for harness in HARNESSES {
        let bench = harness.bench("mistakes");
        let assert_refused = |result: CommandResult, mistake: &str| {
            assert_eq!(result.code, Some(2), "{mistake}: {result:?}");
            assert!(
                result.stdout.is_empty() && result.stderr.contains("error"),
                "{mistake}: {result:?}"
            );
        };
        for spelling in SPELLINGS {
            for mistake in mistakes.split(", ") {
                assert_refused(measure(&bench, spelling, mistake), mistake);
            }
        }
        for mistake in [
            "--unknown",
            "-z",
            "--exa",
            "--exact=1",
            "--seed",
            "--save-baseline",
            "--save-baseline=",
            "--skip --exact",
            "--baseline-exe=/bin/sh --fail-on-regression 5",
        ] {
            let words: Vec<&str> = mistake.split(' ').collect();
            assert_refused(CommandResult::of(&mut bench.measuring(&words)), mistake);
        }
        measure(&bench, Spelling::Variable, "exact=2")
            .assert_code(2)
            .assert_stderr("MARE_MARK_EXACT");
    }
}

#[test]
fn selecting_nothing_exits_with_0_and_an_io_error_with_1() {
    for harness in HARNESSES {
        let bench = harness.bench("io");
        CommandResult::of(&mut bench.measuring(&["no such name"])).assert_code(0);
        fs::write(&bench.home, "a file in the place of the folder").unwrap();
        CommandResult::of(&mut bench.measuring(&[harness.slowed])).assert_code(1);
    }
}

#[test]
fn an_interrupted_run_exits_with_130() {
    for harness in HARNESSES {
        for signal in ["INT", "TERM"] {
            let bench = harness.bench("interrupt");
            let mut command = bench.measuring(&[harness.slowed, "--fewest-rounds=2000"]);
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            // The signal handlers are in place before the record is created.
            let has_record =
                || fs::read_dir(bench.home.join("runs")).is_ok_and(|files| files.count() > 0);
            while !has_record() && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(5));
            }
            let id = child.id().to_string();
            CommandResult::of(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &id]))
                .assert_code(0);
            CommandResult::from(child.wait_with_output().unwrap()).assert_code(130);
        }
    }
}
