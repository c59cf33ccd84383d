//! Checks that this module reads and writes what serde_json does, and reads floats exactly.

use super::*;
use crate::generator::Rng;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Unit,
    Newtype(i32),
    Tuple(u8, bool),
    Struct { name: String },
}

/// A struct with a field of each kind that serde has a method for.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Sample {
    text: String,
    count: u64,
    signed: Option<i64>,
    ratio: f64,
    pair: (u32, bool),
    shapes: Vec<Shape>,
    map: BTreeMap<String, Option<()>>,
    #[serde(default)]
    tree: Value,
}

fn random_text(rng: &mut Rng) -> String {
    let pieces = ["a", "é", "🦀", "\"", "\\", "\n", "\0", "{", "]", ",", ":"];
    (0..rng.range(0..4))
        .map(|_| *rng.choose(&pieces).unwrap())
        .collect()
}

fn random_tree(rng: &mut Rng, depth: u32) -> Value {
    let length = rng.range(0..3);
    match rng.range(0..if depth == 0 { 5 } else { 8 }) {
        0 => Value::Null,
        1 => json!(rng.chance(0.5)),
        2 => json!(rng.next_u64() as i64),
        3 => json!(f64::from(rng.range(-99..99)) / 4.0),
        4 => json!(random_text(rng)),
        5 => (0..length).map(|_| random_tree(rng, depth - 1)).collect(),
        _ => (0..length)
            .map(|_| (random_text(rng), random_tree(rng, depth - 1)))
            .collect(),
    }
}

fn random_sample(rng: &mut Rng) -> Sample {
    let mut shapes = vec![
        Shape::Unit,
        Shape::Newtype(rng.range(-9..9)),
        Shape::Tuple(255, false),
        Shape::Struct {
            name: random_text(rng),
        },
    ];
    rng.shuffle(&mut shapes);
    shapes.truncate(rng.range(0..4));
    Sample {
        text: random_text(rng),
        count: rng.next_u64() >> rng.range(0..64),
        signed: rng.chance(0.7).then(|| rng.next_u64() as i64),
        ratio: f64::from(rng.range(-99..99)) / 8.0,
        pair: (rng.next_u32(), true),
        shapes,
        map: (0..rng.range(0..3))
            .map(|_| (random_text(rng), None))
            .collect(),
        tree: random_tree(rng, 3),
    }
}

/// Replaces a few characters of `text` with a piece of JSON, or cuts it short.
fn damage(text: &str, rng: &mut Rng) -> String {
    let pieces: Vec<&str> =
        r#"|"|\|,|:|[|]|{|}|0|1|-|.|e|E+|null|true| |\u00e9|\ud83e\udd80|\u12|é|"x":1,|"ratio":2,"#
            .split('|')
            .chain(["\n", "\t", "\u{1}"])
            .collect();
    let mut characters: Vec<char> = text.chars().collect();
    let start = rng.range(0..=characters.len());
    let removed = if rng.chance(0.05) {
        text.len()
    } else {
        rng.range(0..3)
    };
    let end = (start + removed).min(characters.len());
    characters.splice(start..end, rng.choose(&pieces).unwrap().chars());
    characters.into_iter().collect()
}

/// Compares two trees. serde_json may be wrong in the last digits of a float.
fn are_alike(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| are_alike(a, b))
        }
        (a, b) if a.is_f64() && b.is_f64() => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            a.is_sign_negative() == b.is_sign_negative() && (a - b).abs() <= a.abs() * 1e-14
        }
        _ => ours == theirs,
    }
}

/// Returns an error's message without its position, and without digits, in which floats may differ.
fn cause(error: &Error) -> String {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap();
    cause.replace(|c: char| c.is_ascii_digit(), "")
}

/// Asserts that both readers give the same value or both fail, and returns whether they succeeded.
fn assert_agreement<T: Serialize + DeserializeOwned>(text: &str) -> bool {
    let tree = |value: T| json!(value);
    match (
        from_str(text).map(tree),
        serde_json::from_str(text).map(tree),
    ) {
        (Ok(ours), Ok(theirs)) => {
            assert!(are_alike(&ours, &theirs), "{text}");
            true
        }
        (Err(ours), Err(theirs)) => {
            assert!(ours.line() > 0, "{text}: {ours}");
            // Where both found valid JSON of the wrong shape, they give the same cause.
            if ours.is_data() && theirs.is_data() {
                assert_eq!(cause(&ours), cause(&theirs), "{text}");
            }
            false
        }
        (ours, theirs) => panic!("{text}: {ours:?} against {theirs:?}"),
    }
}

#[test]
fn valid_and_damaged_texts_are_read_as_serde_json_reads_them() {
    let mut rng = Rng::new(1);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..300 {
        let sample = random_sample(&mut rng);
        let text = if rng.chance(0.7) {
            to_string(&sample)
        } else {
            to_string_pretty(&sample)
        };
        assert_eq!(from_str::<Sample>(&text).unwrap(), sample);
        for _ in 0..20 {
            let damaged = damage(&text, &mut rng);
            assert_agreement::<Value>(&damaged);
            assert_eq!(
                from_str::<IgnoredAny>(&damaged).is_ok(),
                serde_json::from_str::<IgnoredAny>(&damaged).is_ok(),
                "{damaged}"
            );
            if assert_agreement::<Sample>(&damaged) {
                accepted += 1;
            } else {
                refused += 1;
            }
        }
    }
    assert!(accepted > 300 && refused > 3_000, "{accepted} {refused}");
}

#[test]
fn edge_cases_are_read_as_serde_json_reads_them() {
    let texts = concat!(
        "| |-|-0|-0.0|00|01|1.|.5|+1|1e|1e+|1E-2|1e999|1e-999|nul|nullx|tru|",
        "18446744073709551615|18446744073709551616|-9223372036854775808|-9223372036854775809|",
        r#"[1,]|[,1]|[1 2]|{"a":1,}|{,}|{1:2}|{"a"}|[}|{]|{}|"\ud83e"|"\udd80"|"\x"|"\/"|"#,
        r#""Unit"|{"Unit":null}|{"Unit":1}|"Newtype"|{"Newtype":1,"Unit":null}|"#,
        r#"{"Tuple":[1]}|{"Tuple":[1,true,2]}|{"Tuple":[256,true]}"#
    );
    for text in texts.split('|') {
        assert_agreement::<Value>(text);
        assert_agreement::<Option<u64>>(text);
        assert_agreement::<i64>(text);
        assert_agreement::<f64>(text);
        assert_agreement::<String>(text);
        assert_agreement::<Shape>(text);
    }
}

#[test]
fn errors_have_serde_jsons_words_and_positions() {
    for text in [
        "{\"text\":\"é\",\n \"count\": -1}",
        r#"{"count":[1]}"#,
        r#"{"text":"a"}"#,
        r#"{"shapes":["Round"]}"#,
        r#"{"text":"a",}"#,
        r#"{"text":"a"#,
        "",
    ] {
        let ours = from_str::<Sample>(text).unwrap_err();
        let theirs = serde_json::from_str::<Sample>(text).unwrap_err();
        assert_eq!(
            (ours.to_string(), ours.classify(), ours.column()),
            (theirs.to_string(), theirs.classify(), theirs.column())
        );
    }
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let deep = "[".repeat(1_000_000);
    assert!(from_str::<Value>(&deep).is_err() && from_str::<IgnoredAny>(&deep).is_err());
}

#[test]
fn every_finite_float_is_read_back_exactly() {
    let mut rng = Rng::new(2);
    let random = (0..5_000).map(|_| f64::from_bits(rng.next_u64()));
    for value in random
        .chain([-0.0, 5e-324, f64::MAX, 1e19])
        .filter(|value| value.is_finite())
    {
        let text = to_string(&value);
        let tree: Value = from_str(&text).unwrap();
        let read = [
            from_str(&text).unwrap(),
            tree.as_f64().unwrap(),
            from_value(&tree).unwrap(),
        ];
        assert_eq!(read.map(f64::to_bits), [value.to_bits(); 3], "{text}");
    }
}

#[test]
fn values_are_written_as_serde_json_writes_them() {
    let mut rng = Rng::new(3);
    for _ in 0..300 {
        let sample = random_sample(&mut rng);
        assert_eq!(to_string(&sample), serde_json::to_string(&sample).unwrap());
        assert_eq!(
            to_string_pretty(&sample),
            serde_json::to_string_pretty(&sample).unwrap()
        );
        assert_eq!(to_value(&sample), json!(sample));
    }
}
