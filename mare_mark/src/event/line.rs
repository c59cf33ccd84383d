//! One event as one JSON object, in both directions.

use crate::model::{ARTIFACT_VERSION, Event};
use serde::Deserialize;
use serde_json::{Value, from_str};
use std::{borrow::Cow, io};

/// The most bytes in a line, without its ending.
pub(super) const MAX_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 128;

/// What is wrong with a line of a record.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The stream failed.
    #[error("{0}")]
    Io(io::Error),
    /// It is in another encoding, or is not text.
    #[error("not UTF-8; a record is uncompressed UTF-8 text")]
    NotUtf8,
    /// It is past the limit of 16 MiB.
    #[error("longer than the limit of 16 MiB")]
    TooLong,
    /// It is past the limit of 128 nested arrays and objects.
    #[error("nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    /// It has this `artifact_version`, which is not ours.
    #[error(
        "artifact_version is {0}, and this version of mare_mark reads only \"{ARTIFACT_VERSION}\""
    )]
    Version(String),
    /// It ends inside its object.
    #[error("the JSON object is cut short; a record has one whole object on each line")]
    Cut,
    /// It is not JSON, or not an event.
    #[error("{0}")]
    Malformed(String),
}

impl Fault {
    fn of(error: &serde_json::Error, object: &str) -> Self {
        if error.is_eof() {
            return Self::Cut;
        }
        // The parser sees one line at a time, so its own line number is always 1. It names no field but a missing one.
        let message = error
            .to_string()
            .replace(" at line 1 column ", " at column ");
        let key = || {
            object
                .get(..error.column())?
                .rsplit_once("\":")?
                .0
                .rsplit('"')
                .next()
        };
        Self::Malformed(match key().filter(|_| message.starts_with("invalid ")) {
            _ if error.is_syntax() => format!("not valid JSON: {message}"),
            Some(key) => format!("`{key:.80}`: {message}"),
            None => message,
        })
    }
}

/// Replaces the contents of `line` with the event and a newline.
pub(super) fn encode(event: &Event, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    line.extend(
        ["{\"artifact_version\":\"", ARTIFACT_VERSION, "\""]
            .into_iter()
            .flat_map(str::bytes),
    );
    let brace = line.len();
    serde_json::to_writer(&mut *line, event)?;
    line[brace] = b',';
    if line.len() > MAX_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("an event is {}", Fault::TooLong),
        ));
    }
    line.push(b'\n');
    Ok(())
}

/// What is read first. A tagged enum would copy every field of every line before it looked at the type.
#[derive(Deserialize)]
struct Head<'l> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'l, str>,
    artifact_version: Option<Value>,
}

/// The event that `text` starts with, or the name of its unknown type; and how many bytes it takes.
pub(super) fn decode(text: &str) -> Result<(Result<Event, String>, usize), Fault> {
    if !text.starts_with('{') {
        return Err(Fault::Malformed(
            "not a JSON object; a record has one on each line".to_owned(),
        ));
    }
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<Head<'_>>();
    let head = objects.next().ok_or(Fault::Cut)?;
    let object = if head.is_ok() {
        &text[..objects.byte_offset()]
    } else {
        text
    };
    if is_too_deep(object) {
        return Err(Fault::TooDeep);
    }
    let head = head.map_err(|error| Fault::of(&error, object))?;
    if let Some(version) = head
        .artifact_version
        .filter(|version| version != ARTIFACT_VERSION)
    {
        return Err(Fault::Version(
            version.to_string().chars().take(80).collect(),
        ));
    }
    let event = event(&head.kind, object).map_err(|error| Fault::of(&error, object))?;
    Ok((event.ok_or_else(|| head.kind.into_owned()), object.len()))
}

fn event(kind: &str, object: &str) -> serde_json::Result<Option<Event>> {
    Ok(Some(match kind {
        "observation" => Event::Observation(from_str(object)?),
        "run_start" => Event::RunStart(from_str(object)?),
        "pool" => Event::Pool(from_str(object)?),
        "validation" => Event::Validation(from_str(object)?),
        "validation_failure" => Event::ValidationFailure(from_str(object)?),
        "calibration" => Event::Calibration(from_str(object)?),
        "metrics" => Event::Metrics(from_str(object)?),
        "series_end" => Event::SeriesEnd(from_str(object)?),
        "tuning" => Event::Tuning(from_str(object)?),
        "notice" => Event::Notice(from_str(object)?),
        "summary" => Event::Summary(from_str(object)?),
        _ => return Ok(None),
    }))
}

/// The parser limits the depth of what it keeps, but not of the fields that it skips.
fn is_too_deep(json: &str) -> bool {
    if json
        .bytes()
        .filter(|byte| matches!(byte, b'[' | b'{'))
        .count()
        <= MAX_DEPTH
    {
        return false;
    }
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    json.bytes().any(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}
