//! Figures as short, readable text. None of it is ever `NaN` or `inf`.

/// What stands for a figure that is not finite.
const NONE: &str = "–";

/// `value` to `digits` significant digits, or to a whole number where it has more than that.
fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    // Taking the exponent after rounding makes 9.9996 into 10.00, not 10.000.
    let scientific = format!("{value:.*e}", digits - 1);
    match scientific
        .split_once('e')
        .and_then(|(_, exponent)| exponent.parse::<i32>().ok())
    {
        Some(exponent @ -6..=9) => {
            format!("{value:.*}", (digits as i32 - 1 - exponent).max(0) as usize)
        }
        Some(_) => scientific,
        None => NONE.to_owned(),
    }
}

/// Which of `units`, each `step` times the one before, keeps `value` below `step`; and how large that unit is.
fn unit_of(value: f64, step: f64, units: &[&'static str]) -> (f64, &'static str) {
    let size = |at: usize| step.powi(at as i32);
    let at = (0..units.len())
        .find(|&at| value.abs() / size(at) < step - 0.05)
        .unwrap_or(units.len() - 1);
    (size(at), units[at])
}

fn scaled(value: f64, step: f64, units: &[&'static str]) -> String {
    if !value.is_finite() {
        return NONE.to_owned();
    }
    let (size, unit) = unit_of(value, step, units);
    // A value that only rounding carried into this unit is 1.000 of it.
    let value = if size > 1.0 {
        (value / size).abs().max(1.0).copysign(value)
    } else {
        value
    };
    format!(
        "{} {unit}",
        significant(value, if value.abs() < 1.0 { 3 } else { 4 })
    )
}

/// Nanoseconds: `0.312 ns`, `5.120 µs`, `1.500 s`.
pub(crate) fn time(ns: f64) -> String {
    scaled(ns, 1e3, &["ns", "µs", "ms", "s"])
}

/// Bytes per second: `1.250 GiB/s`.
pub(crate) fn byte_rate(per_second: f64) -> String {
    scaled(
        per_second,
        1024.0,
        &["B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s"],
    )
}

/// Elements per second: `200.0 Melem/s`.
pub(crate) fn element_rate(per_second: f64) -> String {
    scaled(
        per_second,
        1e3,
        &["elem/s", "Kelem/s", "Melem/s", "Gelem/s", "Telem/s"],
    )
}

/// Calls per second: `12.00 Mcall/s`.
pub(crate) fn call_rate(per_second: f64) -> String {
    scaled(
        per_second,
        1e3,
        &["call/s", "Kcall/s", "Mcall/s", "Gcall/s"],
    )
}

/// Each rate that a benchmark has.
pub(crate) fn throughput(throughput: &crate::analysis::Throughput) -> Vec<String> {
    let rates = [
        throughput.bytes_per_second.map(byte_rate),
        throughput.elements_per_second.map(element_rate),
        throughput.calls_per_second.map(call_rate),
    ];
    rates.into_iter().flatten().collect()
}

/// An amount of memory: `24 B`, `8.000 KiB`.
pub(crate) fn bytes(bytes: f64) -> String {
    if bytes.abs() < 1024.0 {
        format!("{} B", count(bytes))
    } else {
        scaled(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
    }
}

/// `value` with `decimals` places and its thousands set apart: `1,234.56`.
pub(crate) fn grouped(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return NONE.to_owned();
    }
    let mut text = format!("{:.decimals$}", value.abs());
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole)
        .rev()
        .skip(2)
        .step_by(3)
        .for_each(|at| text.insert(at, ','));
    if value < 0.0 {
        format!("-{text}")
    } else {
        text
    }
}

/// A count, or a mean of counts. A whole one is exact: `65,536`, `0.250`.
pub(crate) fn count(value: f64) -> String {
    match value.abs() {
        size if size.fract() == 0.0 => grouped(value, 0),
        size if size < 10.0 => significant(value, 3),
        _ => grouped(value, 1),
    }
}

/// A percentage with no sign of its own: `0.42%`, `31.2%`, `1,250%`.
pub(crate) fn percent(pct: f64) -> String {
    match pct.abs() {
        size if size < 0.995 => format!("{pct:.2}%"),
        size if size < 99.95 => format!("{pct:.1}%"),
        size if size < 1e6 => format!("{}%", grouped(pct, 0)),
        size if size.is_finite() => format!("{pct:.0e}%"),
        _ => NONE.to_owned(),
    }
}

/// A change in percent: `+0.42%`, `-31.2%`.
pub(crate) fn change(pct: f64) -> String {
    match pct {
        _ if !pct.is_finite() => NONE.to_owned(),
        ..=-0.005 => percent(pct),
        _ => format!("+{}", percent(pct.abs())),
    }
}

/// A factor: `0.688×`, `12.5×`.
pub(crate) fn ratio(ratio: f64) -> String {
    match ratio {
        _ if !ratio.is_finite() => NONE.to_owned(),
        1e3..1e9 => format!("{}×", grouped(ratio, 0)),
        _ => format!("{}×", significant(ratio, 3)),
    }
}

/// How long before the RFC 3339 time `now` the time `then` was: `3 minutes old`. `None` if either is not such a time.
pub(crate) fn age(then: &str, now: &str) -> Option<String> {
    let parse = |text| humantime::parse_rfc3339_weak(text).ok();
    let seconds = parse(now)?
        .duration_since(parse(then)?)
        .unwrap_or_default()
        .as_secs();
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds >= 2 * size)
        .unwrap_or((1, "second"));
    Some(format!("{} old", counted((seconds / size) as usize, unit)))
}

/// A number of things: `1 round`, `1,200 rounds`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        count(number as f64),
        if number == 1 { "" } else { "s" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_digit_and_unit() {
        let times = [0.0, 0.3124, 9.9996, 999.94, 999.96, 5120.4, 1.5e9, 7.2e12].map(time);
        assert_eq!(
            times,
            [
                "0 ns",
                "0.312 ns",
                "10.00 ns",
                "999.9 ns",
                "1.000 µs",
                "5.120 µs",
                "1.500 s",
                "7200 s"
            ]
        );
        assert_eq!(
            [24.0, 1023.0, 8192.0, -2048.0].map(bytes),
            ["24 B", "1,023 B", "8.000 KiB", "-2.000 KiB"]
        );
        assert_eq!(
            [byte_rate(1.25 * 2f64.powi(30)), element_rate(2e8)],
            ["1.250 GiB/s", "200.0 Melem/s"]
        );
    }

    #[test]
    fn counts_are_exact_and_changes_are_signed() {
        assert_eq!(
            [0.0, 0.25, 100.0, -1e3, 1234567.0].map(count),
            ["0", "0.250", "100", "-1,000", "1,234,567"]
        );
        assert_eq!(
            [-0.001, 0.42, -31.24, 1250.0].map(change),
            ["+0.00%", "+0.42%", "-31.2%", "+1,250%"]
        );
        assert_eq!(
            [0.688, 12.54, 4321.0].map(ratio),
            ["0.688×", "12.5×", "4,321×"]
        );
    }

    #[test]
    fn what_is_not_finite_is_a_dash() {
        for format in [
            time,
            byte_rate,
            element_rate,
            call_rate,
            count,
            percent,
            change,
            ratio,
            bytes,
        ] {
            assert_eq!(
                [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(format),
                [NONE; 3]
            );
        }
    }

    #[test]
    fn ages_are_relative_to_the_run() {
        let before = |then| age(then, "2026-03-04T12:00:00Z");
        assert_eq!(before("2026-03-04T11:59:59Z").unwrap(), "1 second old");
        assert_eq!(before("2026-03-04T10:30:00Z").unwrap(), "90 minutes old");
        assert_eq!(before("2026-03-01T00:00:00Z").unwrap(), "3 days old");
        assert_eq!(before("yesterday"), None);
    }
}
