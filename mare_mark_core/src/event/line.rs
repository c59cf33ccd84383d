//! Converts between one event and its line of a record.

use super::fault::Fault;
use crate::model::json::{self, MAX_DEPTH, from_str};
use crate::model::{ARTIFACT_VERSION, Event};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io;

/// The most bytes in a line, not counting its ending.
pub(super) const MAX_LINE_BYTES: usize = 16 << 20;

/// How [`encode`] starts the line of an observation.
const OBSERVATION_START: &str = r#"{"artifact_version":"mmka_1","type":"observation","#;

/// Replaces the contents of `line` with the event and a newline.
pub(super) fn encode(event: &Event, line: &mut Vec<u8>) -> io::Result<()> {
    // `Event`'s own `Serialize` gives the same JSON, but would compile each of these types again.
    match event {
        Event::RunStart(body) => write_object(line, "run_start", &**body),
        Event::Pool(body) => write_object(line, "pool", body),
        Event::Validation(body) => write_object(line, "validation", &**body),
        Event::ValidationFailure(body) => write_object(line, "validation_failure", &**body),
        Event::Calibration(body) => write_object(line, "calibration", body),
        Event::Observation(body) => write_object(line, "observation", body),
        Event::Metrics(body) => write_object(line, "metrics", body),
        Event::SeriesEnd(body) => write_object(line, "series_end", body),
        Event::Tuning(body) => write_object(line, "tuning", &**body),
        Event::Notice(body) => write_object(line, "notice", body),
        Event::Summary(body) => write_object(line, "summary", &**body),
        Event::Code(body) => write_object(line, "code", body),
        Event::Profile(body) => write_object(line, "profile", body),
        Event::Explanation(body) => write_object(line, "explanation", &**body),
    }
    if line.len() > MAX_LINE_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("an event is {}", Fault::TooLong),
        ));
    }
    line.push(b'\n');
    Ok(())
}

/// Replaces the contents of `line` with one object: the header's fields, and then those of `body`.
fn write_object(line: &mut Vec<u8>, kind: &str, body: &impl Serialize) {
    write_header(line, kind);
    // The body's opening brace becomes the comma after the header.
    let brace = line.len();
    json::append(line, body);
    line[brace] = b',';
}

#[inline(never)]
fn write_header(line: &mut Vec<u8>, kind: &str) {
    line.clear();
    for part in [
        r#"{"artifact_version":""#,
        ARTIFACT_VERSION,
        r#"","type":""#,
        kind,
        "\"",
    ] {
        line.extend_from_slice(part.as_bytes());
    }
}

/// The fields that say how to read the rest of an object. They are read in a pass of their own,
/// because a tagged enum would copy every field of every line before it looked at the type.
#[derive(Deserialize)]
struct Header {
    #[serde(rename = "type")]
    kind: String,
    artifact_version: Option<Value>,
}

/// What one object of a record holds.
#[allow(clippy::large_enum_variant, reason = "nearly every value is an event")]
pub(super) enum Decoded {
    Event(Event),
    /// An event of a type that this version does not know. This is the type's name.
    UnknownType(String),
}

/// Decodes the object that `text` starts with. Returns it and the number of bytes that it takes.
pub(super) fn decode(text: &str) -> Result<(Decoded, usize), Fault> {
    // Nearly every line of a large record is an observation, and needs only one pass.
    if text.starts_with(OBSERVATION_START)
        && let Ok((observation, length)) = json::from_prefix(text)
    {
        return Ok((Decoded::Event(Event::Observation(observation)), length));
    }
    if !text.starts_with('{') {
        return Err(Fault::Malformed(
            "not a JSON object; a record has one on each line".to_owned(),
        ));
    }
    let (header, length): (Header, _) = json::from_prefix(text).map_err(|error| {
        if is_too_deep(text) {
            Fault::TooDeep
        } else {
            Fault::from_json(&error, text)
        }
    })?;
    if let Some(version) = header.artifact_version
        && version != ARTIFACT_VERSION
    {
        return Err(Fault::Version(format!("{:.80}", version.to_string())));
    }
    let object = &text[..length];
    match decode_body(header.kind, object) {
        Ok(decoded) => Ok((decoded, length)),
        Err(error) => Err(Fault::from_json(&error, object)),
    }
}

/// Reads `object` as an event of the type `kind`.
fn decode_body(kind: String, object: &str) -> Result<Decoded, json::Error> {
    Ok(Decoded::Event(match kind.as_str() {
        "run_start" => Event::RunStart(from_str(object)?),
        "pool" => Event::Pool(from_str(object)?),
        "validation" => Event::Validation(from_str(object)?),
        "validation_failure" => Event::ValidationFailure(from_str(object)?),
        "calibration" => Event::Calibration(from_str(object)?),
        "observation" => Event::Observation(from_str(object)?),
        "metrics" => Event::Metrics(from_str(object)?),
        "series_end" => Event::SeriesEnd(from_str(object)?),
        "tuning" => Event::Tuning(from_str(object)?),
        "notice" => Event::Notice(from_str(object)?),
        "summary" => Event::Summary(from_str(object)?),
        "code" => Event::Code(from_str(object)?),
        "profile" => Event::Profile(from_str(object)?),
        "explanation" => Event::Explanation(from_str(object)?),
        _ => return Ok(Decoded::UnknownType(kind)),
    }))
}

/// Returns whether `text`, which need not be valid JSON, opens more brackets at once than the
/// parser allows.
fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut is_quoted, mut is_escaped) = (0usize, false, false);
    text.bytes().any(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            b'[' | b'{' if !is_quoted => depth += 1,
            b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}
