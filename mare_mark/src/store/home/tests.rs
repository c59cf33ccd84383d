//! Refreshing the report of a real folder.

use super::*;
use crate::analysis::synthetic::SyntheticRun;
use std::fs;
use std::io::Write;

/// A home in a temporary folder, which goes when this does.
struct Scratch(OutputFolder);

impl Scratch {
    fn new(name: &str) -> Self {
        Self(
            OutputFolder::create(
                std::env::temp_dir().join(format!("mare_mark-home-{}-{name}", std::process::id())),
            )
            .unwrap(),
        )
    }

    /// Records a run in which each of `cases` stands alone.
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

    fn page(&self) -> String {
        fs::read_to_string(self.0.refresh_report().unwrap().path).unwrap()
    }

    fn files(&self, folder: &str, extension: &str) -> Vec<PathBuf> {
        files::list(&self.0.root().join(folder), extension).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.root());
    }
}

#[test]
fn a_record_is_never_overwritten() {
    let home = Scratch::new("overwrite");
    let (path, results) = home.run(1, &["a"]);
    let error = home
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
    let home = Scratch::new("digests");
    let expected = crate::report::html(&[
        home.run(1, &["a", "b"]).1,
        home.run(2, &["a"]).1,
        home.run(3, &["a"]).1,
    ]);
    assert_eq!([home.page(), home.page()], [&*expected; 2]);
    let digests = home.files("digests", "jsonl");
    let whole = fs::read(&digests[0]).unwrap();
    fs::write(&digests[0], &whole[..whole.len() - 20]).unwrap();
    fs::write(&digests[1], b"\xff{").unwrap();
    fs::remove_file(&digests[2]).unwrap();
    assert_eq!(home.page(), expected);

    fs::remove_file(&home.files("runs", "jsonl")[2]).unwrap();
    home.run(3, &["replaced"]);
    assert!(home.page().contains(">replaced<"));
}

#[test]
fn a_bad_record_is_named_and_kept_and_the_others_load() {
    let home = Scratch::new("damaged");
    let spoil = |serial, id, edit: &dyn Fn(String) -> String| {
        let path = home.run(serial, &[id]).0;
        fs::write(&path, edit(fs::read_to_string(&path).unwrap())).unwrap();
        path
    };
    let damaged = spoil(1, "a", &|text| text.replacen('\n', "\n{oops\n", 1));
    let newer = spoil(2, "a", &|text| {
        text.replacen('{', "{\"artifact_version\":\"mmka_2\",", 1)
    });
    (3..24).for_each(|serial| drop(home.run(serial, &["a"])));
    let cut = spoil(24, "killed", &|text| text[..text.len() - 9].to_owned());
    for _ in 0..2 {
        let warnings = home.0.refresh_report().unwrap().warnings;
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
    assert!(home.page().contains(">killed<") && home.page().contains(">a<"));
}

#[test]
fn a_record_that_never_got_its_first_line_goes() {
    let home = Scratch::new("void");
    for (id, text) in [
        ("empty", ""),
        ("cut", r#"{"type":"run_st"#),
        ("later", r#"{"type":"later"}"#),
    ] {
        home.0
            .create_record(id)
            .unwrap()
            .0
            .write_all(text.as_bytes())
            .unwrap();
    }
    assert_eq!(home.0.refresh_report().unwrap().warnings, [""; 0]);
    assert_eq!(
        home.files("runs", "jsonl"),
        [home.0.root().join("runs/later.jsonl")]
    );
}

#[test]
fn the_latest_twenty_runs_of_each_benchmark_remain() {
    let home = Scratch::new("pruning");
    let paths: Vec<PathBuf> = (1..=23)
        .map(|serial| {
            home.run(serial, &["a", "rare"][..if serial == 2 { 2 } else { 1 }])
                .0
        })
        .collect();
    let page = home.page();
    assert_eq!(
        home.files("runs", "jsonl"),
        [&paths[1..2], &paths[3..]].concat()
    );
    assert_eq!(
        (home.files("digests", "jsonl").len(), home.page()),
        (21, page)
    );
}

#[test]
fn plots_have_safe_distinct_names_and_stale_ones_go() {
    let home = Scratch::new("plots");
    let long = "é".repeat(400) + &"x".repeat(400);
    let names = [
        "a/b", "a_b", "A/B", "../../up", "CON", "-x", "50%\n\0", "日本", &long,
    ];
    let (first, _) = home.run(1, &names);
    home.page();
    let drawn = home.files("plots", "svg");
    assert_eq!(drawn.len(), home.page().matches("<figure>").count());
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
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        assert_eq!(plot.to_svg(), fs::read_to_string(path).unwrap());
    }
    assert!(drawn.len() >= 2 * names.len());

    let own = home.0.root().join("plots/mine.svg");
    fs::write(&own, "").unwrap();
    fs::remove_file(first).unwrap();
    home.page();
    assert_eq!(
        (home.files("plots", "svg"), home.files("plots", "json")),
        (vec![own], vec![])
    );
}
