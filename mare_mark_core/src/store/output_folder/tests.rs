//! Tests of an output folder on disk: its records, digests, report and plots.

use super::*;
use crate::analysis::RunResults;
use crate::analysis::synthetic::SyntheticRun;
use std::fs;
use std::io::Write;

/// An output folder that is removed when this is dropped.
struct TemporaryFolder(OutputFolder);

impl TemporaryFolder {
    fn new(name: &str) -> Self {
        Self(
            OutputFolder::create(
                std::env::temp_dir()
                    .join(format!("mare_mark-output-{}-{name}", std::process::id())),
            )
            .unwrap(),
        )
    }

    /// Writes the record of a run in which each of `cases` has one benchmark.
    fn run(&self, serial: u32, cases: &[&str]) -> (PathBuf, RunResults) {
        let mut script = SyntheticRun::numbered("x", serial);
        for id in cases {
            script
                .case(id, &[id], &[])
                .passes(id, "", f64::from(serial) * 10.0)
                .blocks(id, "", 1, |_| 10.0);
        }
        let (mut file, path) = self.0.create_record(&script.start.run_id).unwrap();
        let lines = script
            .record()
            .into_iter()
            .map(|event| serde_json::to_string(&event).unwrap() + "\n");
        file.write_all(lines.collect::<String>().as_bytes())
            .unwrap();
        (path, script.results())
    }

    /// Refreshes the report, and returns its HTML.
    fn page(&self) -> String {
        fs::read_to_string(self.0.refresh_report().unwrap().path).unwrap()
    }

    fn files(&self, subfolder: &str, extension: &str) -> Vec<PathBuf> {
        files::list(&self.0.root().join(subfolder), extension).unwrap()
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.root());
    }
}

#[test]
fn a_record_is_never_overwritten() {
    let folder = TemporaryFolder::new("overwrite");
    let (path, results) = folder.run(1, &["a"]);
    let error = folder
        .0
        .create_record(&results.run_id)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains(path.to_str().unwrap()) && fs::metadata(path).unwrap().len() > 0,
        "{error}"
    );
}

#[test]
fn digests_never_change_the_page() {
    let folder = TemporaryFolder::new("digests");
    let expected = crate::report::html(&[
        folder.run(1, &["a", "b"]).1,
        folder.run(2, &["a"]).1,
        folder.run(3, &["a"]).1,
    ]);
    assert_eq!([folder.page(), folder.page()], [&*expected; 2]);
    let digests = folder.files("digests", "jsonl");
    let whole = fs::read(&digests[0]).unwrap();
    fs::write(&digests[0], &whole[..whole.len() - 20]).unwrap();
    fs::write(&digests[1], b"\xff{").unwrap();
    fs::remove_file(&digests[2]).unwrap();
    assert_eq!(folder.page(), expected);

    fs::remove_file(&folder.files("runs", "jsonl")[2]).unwrap();
    folder.run(3, &["replaced"]);
    assert!(folder.page().contains(">replaced<"));
}

#[test]
fn a_bad_record_is_named_and_kept_and_the_others_load() {
    let folder = TemporaryFolder::new("damaged");
    let damage = |serial, id, edit: &dyn Fn(String) -> String| {
        let path = folder.run(serial, &[id]).0;
        fs::write(&path, edit(fs::read_to_string(&path).unwrap())).unwrap();
        path
    };
    let damaged = damage(1, "a", &|text| text.replacen('\n', "\n{oops\n", 1));
    let newer = damage(2, "a", &|text| {
        text.replacen('{', "{\"artifact_version\":\"mmka_2\",", 1)
    });
    (3..24).for_each(|serial| drop(folder.run(serial, &["a"])));
    let cut = damage(24, "killed", &|text| text[..text.len() - 9].to_owned());
    for _ in 0..2 {
        let warnings = folder.0.refresh_report().unwrap().warnings;
        assert_eq!(warnings.len(), 3, "{warnings:?}");
        for (warning, (path, detail)) in warnings.iter().zip([
            (&damaged, "line 2"),
            (&newer, "mmka_2"),
            (&cut, "cut short"),
        ]) {
            assert!(
                warning.contains(path.to_str().unwrap())
                    && warning.contains(detail)
                    && path.exists(),
                "{warning}"
            );
        }
    }
    assert!(folder.page().contains(">killed<") && folder.page().contains(">a<"));
}

#[test]
fn a_record_without_a_whole_first_line_is_removed() {
    let folder = TemporaryFolder::new("empty");
    for (id, text) in [
        ("empty", ""),
        ("cut", r#"{"type":"run_st"#),
        ("later", r#"{"type":"later"}"#),
    ] {
        folder
            .0
            .create_record(id)
            .unwrap()
            .0
            .write_all(text.as_bytes())
            .unwrap();
    }
    assert_eq!(folder.0.refresh_report().unwrap().warnings, [""; 0]);
    assert_eq!(
        folder.files("runs", "jsonl"),
        [folder.0.root().join("runs/later.jsonl")]
    );
}

#[test]
fn the_latest_twenty_runs_of_each_benchmark_remain() {
    let folder = TemporaryFolder::new("pruning");
    let paths: Vec<PathBuf> = (1..=23)
        .map(|serial| {
            folder
                .run(serial, &["a", "rare"][..if serial == 2 { 2 } else { 1 }])
                .0
        })
        .collect();
    let page = folder.page();
    assert_eq!(
        folder.files("runs", "jsonl"),
        [&paths[1..2], &paths[3..]].concat()
    );
    assert_eq!(
        (folder.files("digests", "jsonl").len(), folder.page()),
        (21, page)
    );
}

#[test]
fn plots_have_safe_distinct_names_and_stale_ones_are_removed() {
    let folder = TemporaryFolder::new("plots");
    let long = "é".repeat(400) + &"x".repeat(400);
    let names = [
        "a/b", "a_b", "A/B", "../../up", "CON", "-x", "50%\n\0", "日本", &long,
    ];
    let (first, _) = folder.run(1, &names);
    folder.page();
    let drawn = folder.files("plots", "svg");
    assert_eq!(drawn.len(), folder.page().matches("<figure>").count());
    for path in &drawn {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(
            name.len() < 120 && name.starts_with(char::is_alphanumeric),
            "{name}"
        );
        assert!(
            name.bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')),
            "{name}"
        );
        let plot: crate::plot::Plot =
            crate::model::json::from_str(&fs::read_to_string(path.with_extension("json")).unwrap())
                .unwrap();
        assert_eq!(plot.to_svg(), fs::read_to_string(path).unwrap());
    }
    assert!(drawn.len() >= 2 * names.len());

    let users_file = folder.0.root().join("plots/mine.svg");
    fs::write(&users_file, "").unwrap();
    fs::remove_file(first).unwrap();
    folder.page();
    assert_eq!(
        (folder.files("plots", "svg"), folder.files("plots", "json")),
        (vec![users_file], vec![])
    );
}
