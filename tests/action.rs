//! Runs the scripts of the GitHub action as a runner would, with a stand-in for `gh`.
#![cfg(unix)]

use mare_mark_workspace::command::CommandResult;
use mare_mark_workspace::files::{commit_all, empty_folder, git, write};
use mare_mark_workspace::tool::mare_mark;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// A stub bench target. It prints its version, its baseline's and its arguments, writes a record, and
/// reports a regression if it is gated.
const BENCH: &str = r##"
use std::{env, fs, process};
fn main() {
    std::hint::black_box("mare-mark-worker-protocol");
    let arguments: Vec<String> = env::args().skip(1).collect();
    let Some(at) = arguments.iter().position(|it| it == "--baseline-exe") else { return print!("VERSION") };
    let baseline = process::Command::new(&arguments[at + 1]).output().unwrap().stdout;
    println!("VERSION against {} {arguments:?}", String::from_utf8(baseline).unwrap());
    let record = env::var("MARE_MARK_HOME").unwrap() + "/runs/one.jsonl";
    fs::create_dir_all(record.replace("one.jsonl", "")).unwrap();
    fs::write(&record, r#"{"type":"observation","case":"speed","implementation":"a","dataset_id":0,"elapsed_us":1}"#).unwrap();
    fs::write(env::var("MARE_MARK_RECORD_LIST").unwrap(), record).unwrap();
    process::exit(if arguments.iter().any(|it| it == "--fail-on-regression=5") { 3 } else { 0 });
}"##;

/// Answers `pr view` from a file. It logs each call of the API with its body, or refuses it as GitHub
/// refuses a fork's.
const GH: &str = r#"#!/bin/bash
if [ "$1 $2" = "pr view" ]; then exec jq -r "${*: -1}" "$RUNNER_TEMP/comments.json"; fi
if [ "$GH_TOKEN" = read-only ]; then echo "HTTP 403" >&2; exit 1; fi
field=${*: -1}
{ echo "$4 $5"; cat "${field#body=@}"; } > "$RUNNER_TEMP/request"
"#;

/// One job, in a shallow clone of a pull request's merge commit.
struct Job {
    temporary: PathBuf,
    variables: BTreeMap<&'static str, String>,
}

impl Job {
    fn new(test: &str, inputs: &[(&'static str, &str)]) -> Self {
        let top = empty_folder(
            Path::new(env!("CARGO_TARGET_TMPDIR"))
                .join("action")
                .join(test),
        );
        let origin = top.join("origin");
        let manifest = "[package]\nname = \"stub\"\nedition = \"2021\"\n[workspace]\n\
            [[bench]]\nname = \"speed\"\nharness = false\n";
        let set_version = |it: &str| {
            write(
                origin.join("benches/speed.rs"),
                BENCH.replace("VERSION", it),
            )
        };
        write(origin.join("Cargo.toml"), manifest);
        set_version("base");
        commit_all(&origin);
        git(&origin, "tag v1");
        git(&origin, "checkout -qb proposed");
        set_version("proposed");
        for line in [
            "commit -qam proposed",
            "checkout -q -",
            "merge -q --no-ff -m merge proposed",
        ] {
            git(&origin, line);
        }
        let mut clone = Command::new("git");
        clone.args(["clone", "-q", "--no-local", "--depth=1", "origin", "clone"]);
        CommandResult::of(clone.current_dir(&top)).assert_code(0);
        let mut head = Command::new("git");
        let head = CommandResult::of(head.args(["rev-parse", "HEAD"]).current_dir(&origin)).stdout;

        write(top.join("gh.txt"), GH);
        let mut install = Command::new("install");
        CommandResult::of(install.args(["gh.txt", "gh"]).current_dir(&top)).assert_code(0);
        let tool = PathBuf::from(mare_mark(&top, &[]).get_program());
        let (folder, tools) = (top.display(), tool.parent().unwrap().display());
        let mut variables = BTreeMap::from([
            (
                "PATH",
                format!("{folder}:{tools}:{}", env::var("PATH").unwrap()),
            ),
            ("RUNNER_TEMP", folder.to_string()),
            ("GITHUB_OUTPUT", format!("{folder}/output")),
            ("GITHUB_PATH", format!("{folder}/path")),
            ("GITHUB_STEP_SUMMARY", format!("{folder}/summary")),
            ("GITHUB_SHA", head.trim().to_owned()),
        ]);
        let defaults = [
            ("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR")),
            ("GITHUB_EVENT_NAME", "pull_request"),
            ("GITHUB_SERVER_URL", "https://example.invalid"),
            ("GITHUB_REPOSITORY", "o/r"),
            ("GITHUB_RUN_ID", "1"),
            ("PULL_REQUEST", "7"),
            ("NAME", "benchmarks"),
            ("STAGE", "all"),
            ("GATE", "5"),
        ];
        let empty = ["SHARD", "BASE", "EVENT_BASE", "ARGS", "BENCH_ARGS"].map(|it| (it, ""));
        variables.extend(
            defaults
                .iter()
                .chain(&empty)
                .chain(inputs)
                .map(|it| (it.0, it.1.to_owned())),
        );
        Self {
            temporary: top,
            variables,
        }
    }

    /// Runs a script, and passes its outputs on as `action.yml` does.
    fn step(&mut self, script: &str) -> CommandResult {
        write(self.temporary.join("output"), "");
        let mut bash = Command::new("bash");
        bash.arg(format!("{}/action/{script}.sh", env!("CARGO_MANIFEST_DIR")))
            .current_dir(self.temporary.join("clone"))
            .env_remove("CARGO_TARGET_DIR")
            .envs(&self.variables);
        let result = CommandResult::of(&mut bash);
        for line in self.read("output").lines() {
            match line.split_once('=').unwrap() {
                ("folder", value) => self.variables.insert("FOLDER", value.to_owned()),
                ("exit-code", value) => self.variables.insert("EXIT_CODE", value.to_owned()),
                _ => None,
            };
        }
        result
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.temporary.join(file)).unwrap()
    }

    /// Runs the step that comments, on a pull request with these authors and comments.
    fn comment(&mut self, existing: &[(bool, &str)]) -> CommandResult {
        let comment = |(id, (is_own, body)): (usize, &(bool, &str))| json!({"viewerDidAuthor": is_own, "body": body, "url": format!("u#issuecomment-{id}")});
        let comments: Vec<Value> = existing.iter().enumerate().map(comment).collect();
        write(
            self.temporary.join("comments.json"),
            json!({"comments": comments}).to_string(),
        );
        self.step("comment").assert_code(0)
    }
}

#[test]
#[ignore = "needs jq"]
fn a_regression_is_summarised_and_only_the_actions_own_comment_is_edited() {
    let mut job = Job::new("all", &[("BENCH_ARGS", "'a $b *' --preset gate")]);
    job.step("prepare").assert_code(0);
    let printed = job.step("compare").assert_code(0).stdout;
    assert!(
        printed.contains("proposed against base") && printed.contains(r#""a $b *", "--preset""#),
        "{printed}"
    );
    assert_eq!(job.variables["EXIT_CODE"], "3");
    job.step("summarize").assert_code(0);
    let summary = job.read("summary");
    assert!(summary.contains("speed"), "{summary}");
    assert!(
        Path::new(&job.variables["FOLDER"])
            .join("report.html")
            .exists()
    );

    let marker = "<!-- mare_mark: benchmarks -->\n";
    let others = [
        (false, marker),
        (true, "<!-- mare_mark: other -->"),
        (true, "another bot"),
    ];
    job.comment(&others);
    assert_eq!(
        job.read("request"),
        format!("POST repos/o/r/issues/7/comments\n{marker}{summary}")
    );
    job.comment(&[others[0], (true, marker), others[2]]);
    assert_eq!(
        job.read("request"),
        format!("PATCH repos/o/r/issues/comments/1\n{marker}{summary}")
    );
    job.variables.insert("GH_TOKEN", "read-only".to_owned());
    assert!(job.comment(&[]).stdout.starts_with("::notice::"));
}

#[test]
fn a_shard_measures_the_builds_of_an_earlier_job() {
    let mut job = Job::new(
        "shards",
        &[("STAGE", "build"), ("BASE", "v1"), ("GATE", "false")],
    );
    job.step("prepare").assert_code(0);
    assert_eq!(job.step("compare").assert_code(0).stdout, "");
    fs::remove_dir_all(job.temporary.join("clone/target")).unwrap();
    let mut as_downloaded = Command::new("chmod");
    as_downloaded.args(["-R", "a-x+X", &job.variables["FOLDER"]]);
    CommandResult::of(&mut as_downloaded).assert_code(0);

    job.variables
        .extend([("STAGE", "measure".to_owned()), ("SHARD", "2/4".to_owned())]);
    let result = job.step("compare").assert_code(0);
    assert!(
        result.stdout.contains("proposed against base")
            && result.stdout.contains(r#""--shard", "2/4""#),
        "{result:?}"
    );
    assert!(!result.stderr.contains("Compiling"), "{result:?}");
    assert_eq!(job.variables["EXIT_CODE"], "0");

    // The stub's record has no comparison in it, and the golden one has.
    job.step("check-shards").assert_code(1);
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/home/runs");
    for record in fs::read_dir(golden).unwrap().map(Result::unwrap) {
        let runs = Path::new(&job.variables["FOLDER"]).join("runs");
        fs::copy(record.path(), runs.join(record.file_name())).unwrap();
    }
    job.step("check-shards").assert_code(0);
}

#[test]
fn a_mistake_fails_the_job_and_the_summary_says_that_nothing_was_measured() {
    Job::new("stage", &[("STAGE", "measure")])
        .step("prepare")
        .assert_code(2);
    let mut job = Job::new("mistakes", &[("ARGS", "--bench=none")]);
    job.step("prepare").assert_code(0);
    job.step("compare").assert_code(0);
    assert_eq!(job.variables["EXIT_CODE"], "1");
    job.step("summarize").assert_code(0);
    assert!(
        job.read("summary")
            .starts_with("No benchmark was measured.")
    );
    job.variables.extend([
        ("GITHUB_EVENT_NAME", "push".to_owned()),
        ("EVENT_BASE", "0".repeat(40)),
    ]);
    assert!(
        job.step("compare")
            .assert_code(2)
            .stdout
            .contains("nothing to compare with")
    );
}
