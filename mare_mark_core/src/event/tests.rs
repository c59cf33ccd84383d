//! Tests that write records, damage them and read them back.

use super::*;
use crate::generator::Rng;
use crate::model::*;
use std::io::{self, Write};

const OBSERVATION: &str =
    r#"{"type":"observation","implementation":"a","dataset_id":0,"elapsed_us":1.5}"#;

/// Returns a short string of characters that need escapes or could confuse a reader.
fn text(rng: &mut Rng) -> String {
    let pieces = [
        "a", "é", "🦀", "\"", "\\", "\n", "\r", "\0", "{", "[", "\u{feff}", "\u{202e}", "/",
    ];
    (0..rng.range(1..8))
        .map(|_| *rng.choose(&pieces).unwrap())
        .collect()
}

/// Returns the events of a run, with one of every type but `Tuning`.
fn run(rng: &mut Rng) -> Vec<Event> {
    let validation = Validation {
        case: text(rng),
        actual: Some(text(rng)),
        step_id: Some(3),
        ..Default::default()
    };
    let observation = |rng: &mut Rng| Observation {
        implementation: text(rng),
        scale: Some(text(rng)),
        dataset_id: rng.next_u64(),
        elapsed_us: rng.next_f64() * 10f64.powi(rng.range(-9..9)),
        batch_ns: Some(rng.next_u64()),
        ..Default::default()
    };
    vec![
        Event::RunStart(Box::new(RunStart {
            run_id: text(rng),
            seed: Some(rng.next_u64()),
            ..Default::default()
        })),
        Event::Pool(Pool {
            case: text(rng),
            bytes: Some(rng.next_f64()),
            ..Default::default()
        }),
        Event::Validation(Box::new(validation.clone())),
        Event::ValidationFailure(Box::new(ValidationFailure {
            validation,
            seed: Some(u64::MAX),
            ..Default::default()
        })),
        Event::Calibration(Calibration {
            floor_ns: Some(rng.next_f64()),
            ..Default::default()
        }),
        Event::Observation(observation(rng)),
        Event::Observation(observation(rng)),
        Event::Metrics(Metrics {
            call_times: vec![(rng.next_u64(), 2)],
            ..Default::default()
        }),
        Event::SeriesEnd(SeriesEnd {
            stop: StopReason::Clear,
            ..Default::default()
        }),
        Event::Notice(Notice::new(NoticeKind::Added, text(rng))),
        Event::Summary(Box::new(RunSummary {
            complete: Some(true),
            ..Default::default()
        })),
    ]
}

fn write(events: &[Event]) -> Vec<u8> {
    let mut sink = JsonlSink::new(Vec::new());
    events.iter().for_each(|event| sink.emit(event).unwrap());
    sink.into_inner().unwrap()
}

/// Returns the events in `bytes`, and the numbers of the lines that were cut short.
fn read(bytes: impl AsRef<[u8]>) -> (Vec<Event>, Vec<u64>) {
    let mut reader = Reader::new(bytes.as_ref());
    let events = reader.by_ref().map(Result::unwrap).collect();
    (
        events,
        reader
            .warnings()
            .iter()
            .map(|warning| warning.line)
            .collect(),
    )
}

/// Returns the message of the error that ends the reading of `bytes`.
fn error(bytes: impl AsRef<[u8]>) -> String {
    let mut reader = Reader::new(bytes.as_ref());
    let error = reader.find_map(Result::err).unwrap();
    assert!(reader.next().is_none());
    error.to_string()
}

#[test]
fn events_survive_any_line_endings_byte_order_marks_and_concatenation() {
    let mut rng = Rng::new(1);
    for _ in 0..100 {
        let events = [run(&mut rng), run(&mut rng)].concat();
        let clean = String::from_utf8(write(&events)).unwrap();
        assert!(
            clean
                .lines()
                .all(|line| line.starts_with(r#"{"artifact_version":"mmka_1","type":""#))
        );
        let endings = [
            "\n",
            "\r\n",
            "\n\n",
            "\r\n \t\r\n",
            "\n\u{feff}",
            "\u{feff}",
            "",
        ];
        let messy: String = clean
            .lines()
            .flat_map(|line| [*rng.choose(&endings).unwrap(), line])
            .collect();
        assert_eq!(read(clean), (events.clone(), vec![]));
        assert_eq!(read(messy), (events, vec![]));
    }
}

/// The types in these lines have a handwritten `Deserialize`, so every field and variant is here.
#[test]
fn tuning_events_and_failures_are_written_back_as_they_were_read() {
    let standings = r#"[{"candidate":"a","time_ns":0.1,"secondary":2.0}]"#;
    let policies = [
        r#""global","choice":"a""#,
        r#""piecewise","regions":[{"upper":"8","choice":"a"},{"lower":"8","choice":"b"}]"#,
        r#""lookup","entries":[{"scale":"x","choice":"a"}],"default":"b""#,
        &format!(
            r#""pareto","fronts":[{{"scale":"x","choice":"a","points":{standings}}}],"default":"b""#
        ),
        r#""fallback","choice":"a","reason":"r""#,
        r#""fallback","reason":"r""#,
    ];
    let evidence = json::to_string(&Evidence::default());
    let policy_steps = policies
        .map(|policy| format!(r#""policy","policy":{{"kind":{policy}}},"evidence":{evidence}"#));
    let other_steps = [
        concat!(
            r#""stage","scale":"8","stage":"racing","candidates":3,"measurements":4,"#,
            r#""seconds":0.5,"cut_short":true"#
        ),
        r#""eliminated","scale":"8","reason":"outraced","candidates":["a"]"#,
        &format!(r#""standings","scale":"8","standings":{standings}"#),
        r#""confirmation","holdout":"shape","at":"8","against":"a","rounds":2,"decision":"faster""#,
    ];
    let failure = concat!(
        r#""validation_failure","case":"c","implementation":"i","status":"invalid","#,
        r#""dataset_id":1,"name":"n","seed":"2","original_fingerprint":"o","#,
        r#""minimal_fingerprint":"m","minimal_input":"[]","shrink_path":["s"],"#,
        r#""replay_command":"r","replay_arguments":["a"],"replay_timeout_ms":3"#
    );
    let steps = policy_steps.iter().map(String::as_str).chain(other_steps);
    let tunings = steps.map(|step| format!(r#""tuning","case":"c","step":{step}"#));
    for fields in tunings.chain([failure.to_owned()]) {
        let line = format!("{{\"artifact_version\":\"mmka_1\",\"type\":{fields}}}\n");
        let events = read(&line).0;
        assert_eq!(String::from_utf8(write(&events)).unwrap(), line);
        assert_is_written_as_serde_does(&events[0]);
        match &events[0] {
            Event::Tuning(event) => assert_eq!(*event, serde_json::from_str(&line).unwrap()),
            Event::ValidationFailure(failure) => {
                assert_eq!(*failure, serde_json::from_str(&line).unwrap());
            }
            other => panic!("{other:?}"),
        }
    }
}

fn assert_is_written_as_serde_does(event: &Event) {
    let fields = &serde_json::to_string(event).unwrap()[1..];
    assert_eq!(
        String::from_utf8(write(std::slice::from_ref(event))).unwrap(),
        format!("{{\"artifact_version\":\"{ARTIFACT_VERSION}\",{fields}\n")
    );
}

#[test]
fn a_line_is_the_serialised_event_with_the_version_first() {
    run(&mut Rng::new(6))
        .iter()
        .for_each(assert_is_written_as_serde_does);
}

#[test]
fn a_run_cut_at_any_byte_keeps_its_whole_lines_and_the_next_run() {
    let mut rng = Rng::new(2);
    let (killed, next) = (run(&mut rng), run(&mut rng)[..1].to_vec());
    let bytes = write(&killed);
    for end in 1..bytes.len() {
        let whole = bytes[..=end].iter().filter(|byte| **byte == b'\n').count();
        let warnings = if bytes[end - 1..=end].contains(&b'\n') {
            vec![]
        } else {
            vec![whole as u64 + 1]
        };
        assert_eq!(
            read(&bytes[..end]),
            (killed[..whole].to_vec(), warnings.clone()),
            "{end}"
        );
        let joined = [&bytes[..end], &write(&next)].concat();
        assert_eq!(
            read(joined),
            ([&killed[..whole], &next].concat(), warnings),
            "{end}"
        );
    }
}

#[test]
fn damage_never_panics_and_is_reported_on_its_line() {
    let mut rng = Rng::new(3);
    let mut refused = 0;
    for _ in 0..500 {
        let mut bytes = write(&run(&mut rng));
        let at = rng.range(0..bytes.len());
        bytes[at] = rng.next_u32() as u8;
        if let Some(error) = Reader::new(&bytes[..]).find_map(Result::err) {
            assert_eq!(
                error.line,
                1 + bytes[..at].iter().filter(|byte| **byte == b'\n').count() as u64,
                "{error}"
            );
            refused += 1;
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn unknown_types_and_fields_are_skipped() {
    let extended = OBSERVATION.replace('}', r#","later":{"type":"x","artifact_version":[1]}}"#);
    assert_eq!(
        read(format!(
            "{{\"type\":\"later\",\"elapsed_us\":[]}}\n{extended}"
        )),
        read(OBSERVATION)
    );
    let mut reader = Reader::new(&br#"{"type":"later"} {"type":"later"}"#[..]);
    assert_eq!(
        (reader.by_ref().count(), reader.unknown_types()),
        (0, &["later".to_owned()][..])
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (line, cause) in [
        (
            r#"{"artifact_version":"mmka_2","type":"later"}"#,
            r#"artifact_version is "mmka_2""#,
        ),
        (
            r#"{"artifact_version":2,"type":"summary"}"#,
            "artifact_version is 2",
        ),
        (
            r#"{"type":"observation","dataset_id":0,"elapsed_us":1}"#,
            "missing field `implementation`",
        ),
        (
            r#"{"type":"observation","implementation":"a","elapsed_us":1}"#,
            "missing field `dataset_id`",
        ),
        (
            r#"{"type":"observation","implementation":"a","dataset_id":0}"#,
            "missing field `elapsed_us`",
        ),
        (
            r#"{"type":"summary","seed":"-1"}"#,
            "the seed \"-1\" is not a u64",
        ),
        (
            r#"{"type":"pool","case":"a","round":1.5,"x":0}"#,
            "`round`: invalid type: floating point `1.5`",
        ),
        (
            r#"{"type":"summary",}"#,
            "not valid JSON: trailing comma at column 19",
        ),
        (
            r#"{"type":"validation_failure","build":"a","name":"n"}"#,
            "`build`: invalid type: string",
        ),
        (
            r#"{"type":"tuning","case":"c","step":"standings","scale":8,"standings":[]}"#,
            "`scale`: invalid type: integer `8`",
        ),
        (r#"{"case":"a"}"#, "missing field `type`"),
        (r#"["summary"]"#, "not a JSON object"),
        (r#"{"type":"summ"#, "the JSON object is cut short"),
    ] {
        let error = error(format!("{OBSERVATION}\n\n{line}\n{OBSERVATION}\n"));
        assert!(error.starts_with(&format!("line 3: {cause}")), "{error}");
    }
}

#[test]
fn other_encodings_are_named() {
    let wide = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    for bytes in [
        wide(OBSERVATION),
        wide(&format!("\u{feff}{OBSERVATION}")),
        b"{\"type\":\"caf\xe9\"}".to_vec(),
    ] {
        assert!(error(bytes).starts_with("line 1: not UTF-8"));
    }
}

#[test]
fn limits_are_exact_and_an_endless_line_is_refused() {
    let nested = |depth| {
        format!(
            r#"{{"type":"summary","x":{}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert_eq!(read(nested(127)).0.len(), 1);
    assert_eq!(
        error(nested(128)),
        "line 1: nested deeper than the limit of 128"
    );
    assert_eq!(
        read(format!(
            r#"{{"type":"summary","x":"\"{}"}}"#,
            "[".repeat(500)
        ))
        .0
        .len(),
        1
    );

    let endless = Reader::new(io::BufReader::new(io::repeat(b' ')))
        .next()
        .unwrap()
        .unwrap_err();
    assert_eq!(
        endless.to_string(),
        "line 1: longer than the limit of 16 MiB"
    );
    let long = Event::Notice(Notice::new(NoticeKind::Other, "a".repeat(16 << 20)));
    assert!(
        JsonlSink::new(io::sink())
            .emit(&long)
            .unwrap_err()
            .to_string()
            .contains("16 MiB")
    );
}

#[test]
fn the_moonbit_placeholders_for_missing_values_are_read_as_missing() {
    let line = concat!(
        r#"{"type":"validation_failure","trap":"","stderr":"","step_id":-1,"#,
        r#""replay_command":"","reason":""}"#
    );
    assert_eq!(read(line).0, [Event::ValidationFailure(Box::default())]);
    for time in ["\"NaN\"", "\"Infinity\"", "\"-Infinity\""] {
        let events = read(OBSERVATION.replace("1.5", time)).0;
        assert!(
            matches!(&events[..], [Event::Observation(observation)] if !observation.is_usable())
        );
    }
    assert!(
        error(OBSERVATION.replace("1.5", "\"1,5\""))
            .starts_with("line 1: `elapsed_us`: invalid time \"1,5\"")
    );
}

#[test]
fn the_writer_gets_only_whole_lines() {
    struct Writes(usize);
    impl Write for Writes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            assert!(bytes.starts_with(b"{") && bytes.ends_with(b"}\n"));
            self.0 += 1;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut sink = JsonlSink::new(Writes(0));
    run(&mut Rng::new(4))
        .iter()
        .cycle()
        .take(2_000)
        .for_each(|event| sink.emit(event).unwrap());
    assert!((2..20).contains(&sink.into_inner().unwrap().0));
}

#[test]
fn a_tee_feeds_both_sinks_and_reports_a_failure() {
    let (events, mut memory) = (run(&mut Rng::new(5)), MemorySink::new());
    let mut tee = TeeSink::new(
        StreamingSink::new(|_| Err(io::Error::other("full"))),
        &mut memory,
    );
    assert!(events.iter().all(|event| tee.emit(event).is_err()));
    assert_eq!(memory.events(), events);
}
