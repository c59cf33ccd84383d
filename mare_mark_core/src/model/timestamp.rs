//! Reads the timestamps of a record, which follow RFC 3339.

use std::time::UNIX_EPOCH;

/// The nanoseconds in 2,000 years. The calendar repeats after every 400.
const TWO_THOUSAND_YEARS_NS: i128 = 5 * 146_097 * 86_400 * 1_000_000_000;

/// Returns the nanoseconds from the start of 1970 to the time that `text` names, or `None` if it is
/// not a timestamp. One without an offset is taken to be in UTC.
#[inline(never)]
pub(crate) fn timestamp_ns(text: &str) -> Option<i128> {
    // humantime reads only capital letters, only UTC, and no year before 1970.
    let text = text.to_ascii_uppercase();
    let (local, offset_minutes) = split_offset(&text)?;
    let (year, rest) = local.split_at_checked(4)?;
    let (year, shift_ns) = match year.parse::<u32>().ok()? {
        year @ ..1970 => (year + 2_000, TWO_THOUSAND_YEARS_NS),
        year => (year, 0),
    };
    let time = humantime::parse_rfc3339_weak(&format!("{year}{rest}")).ok()?;
    let local_ns = time.duration_since(UNIX_EPOCH).ok()?.as_nanos() as i128 - shift_ns;
    Some(local_ns - offset_minutes * 60_000_000_000)
}

/// Splits an offset such as `+02:00` from the end of a timestamp, and returns it in minutes.
fn split_offset(text: &str) -> Option<(&str, i128)> {
    let (local, offset) = text.split_at_checked(text.len().checked_sub(6)?)?;
    let sign = match offset.as_bytes() {
        [b'+', _, _, b':', _, _] => 1,
        [b'-', _, _, b':', _, _] => -1,
        _ => return Some((text, 0)),
    };
    let (hours, minutes): (u32, u32) = (offset[1..3].parse().ok()?, offset[4..].parse().ok()?);
    (hours < 24 && minutes < 60).then(|| (local, sign * i128::from(hours * 60 + minutes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from `date -u -d TEXT +%s`.
    #[test]
    fn every_form_of_rfc_3339_is_read() {
        for (text, milliseconds) in [
            ("2026-03-04T12:00:00Z", 1_772_625_600_000),
            ("2026-03-04T14:00:00+02:00", 1_772_625_600_000),
            ("2026-03-04t06:30:00.25-05:30", 1_772_625_600_250),
            ("2026-03-04 12:00:00z", 1_772_625_600_000),
            ("1969-12-31T19:00:00-05:00", 0),
            ("1900-03-01T00:00:00Z", -2_203_891_200_000),
        ] {
            assert_eq!(timestamp_ns(text), Some(milliseconds * 1_000_000), "{text}");
        }
        assert!(timestamp_ns("2016-12-31T15:59:60-08:00").is_some());
        for text in [
            "",
            "yesterday",
            "2026-03-04",
            "2026-03-04T12:00:00+24:00",
            "éééé+é:00",
        ] {
            assert_eq!(timestamp_ns(text), None, "{text}");
        }
    }
}
