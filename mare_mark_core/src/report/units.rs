//! Formats numbers as short, readable text with a unit. The text is never `NaN` or `inf`.

use super::escape::plain;
use crate::analysis::BenchmarkResult;
use crate::model::timestamp_ns;

/// The text that is shown for a number that is not finite.
const NOT_FINITE: &str = "–";

#[inline(never)]
fn not_finite() -> String {
    NOT_FINITE.to_owned()
}

/// Rounds `value` to `digits` significant digits. A value with more digits than that before its
/// decimal point is rounded to a whole number. Very large and very small values get an exponent.
#[inline(never)]
fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    // The exponent is read after rounding, so that 9.9996 becomes 10.00 and not 10.000.
    let scientific = format!("{value:.*e}", digits - 1);
    match scientific
        .split_once('e')
        .and_then(|(_, exponent)| exponent.parse::<i32>().ok())
    {
        Some(exponent @ -6..=9) => {
            format!("{value:.*}", (digits as i32 - 1 - exponent).max(0) as usize)
        }
        Some(_) => scientific,
        None => not_finite(),
    }
}

/// Writes `value` in the first of `units` that keeps it below `step`, or else in the last. Each
/// unit is `step` times as large as the one before it.
#[inline(never)]
fn with_unit(value: f64, step: f64, units: &[&str]) -> String {
    if !value.is_finite() {
        return not_finite();
    }
    let size_of_unit = |index: usize| step.powi(index as i32);
    let index = (0..units.len())
        .find(|&index| value.abs() / size_of_unit(index) < step - 0.05)
        .unwrap_or(units.len() - 1);
    // A value that reaches this unit only by rounding, such as 999.96 ns, is shown as 1.000 of it.
    let value = match index {
        0 => value,
        _ => (value / size_of_unit(index)).abs().max(1.0).copysign(value),
    };
    let digits = if value.abs() < 1.0 { 3 } else { 4 };
    format!("{} {}", significant(value, digits), units[index])
}

/// Formats nanoseconds: `0.312 ns`, `5.120 µs`, `1.500 s`.
pub(crate) fn time(ns: f64) -> String {
    with_unit(ns, 1e3, &["ns", "µs", "ms", "s"])
}

/// Formats an amount in a unit that a benchmark has named: `2.500 allocations`, `1,204 cycles`.
#[inline(never)]
fn amount(value: f64, unit: &str) -> String {
    // A unit's name is usually a plural, which may follow `1.0` but not `1`.
    let number = if value == 1.0 {
        grouped(value, 1)
    } else if value >= 999.95 || value.fract() == 0.0 {
        grouped(value, 0)
    } else {
        significant(value, 4)
    };
    format!("{number} {}", plain(unit))
}

/// Formats a figure of `row`, which is a time unless the row has a unit of its own.
#[inline(never)]
pub(crate) fn per_call(row: &BenchmarkResult, value: f64) -> String {
    match row.unit() {
        Some(unit) => amount(value, unit),
        None => time(value),
    }
}

/// Formats bytes per second: `1.250 GiB/s`.
fn byte_rate(per_second: f64) -> String {
    let units = &["B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s"];
    with_unit(per_second, 1024.0, units)
}

/// Formats elements per second: `200.0 Melem/s`.
fn element_rate(per_second: f64) -> String {
    let units = &["elem/s", "Kelem/s", "Melem/s", "Gelem/s", "Telem/s"];
    with_unit(per_second, 1e3, units)
}

/// Formats calls per second: `12.00 Mcall/s`.
fn call_rate(per_second: f64) -> String {
    let units = &["call/s", "Kcall/s", "Mcall/s", "Gcall/s"];
    with_unit(per_second, 1e3, units)
}

/// Formats each rate that a benchmark has, in the order bytes, elements, calls.
#[inline(never)]
pub(crate) fn rates(row: &BenchmarkResult) -> Vec<String> {
    let mut rates = Vec::new();
    if let Some(own) = &row.amount {
        for (value, work) in [(own.per_byte, "/B"), (own.per_element, "/elem")] {
            if let Some(value) = value {
                rates.push(amount(value, &own.unit) + work);
            }
        }
    }
    let throughput = row.throughput.unwrap_or_default();
    if let Some(per_second) = throughput.bytes_per_second {
        rates.push(byte_rate(per_second));
    }
    if let Some(per_second) = throughput.elements_per_second {
        rates.push(element_rate(per_second));
    }
    if let Some(per_second) = throughput.calls_per_second {
        rates.push(call_rate(per_second));
    }
    rates
}

/// Formats an amount of memory: `24 B`, `8.000 KiB`.
#[inline(never)]
pub(crate) fn bytes(bytes: f64) -> String {
    if bytes.abs() < 1024.0 {
        format!("{} B", count(bytes))
    } else {
        with_unit(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
    }
}

/// Formats `value` with `decimals` decimal places and commas between its thousands: `1,234.56`.
#[inline(never)]
pub(crate) fn grouped(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return not_finite();
    }
    let mut digits = format!("{:.decimals$}", value.abs());
    let mut group_end = digits.find('.').unwrap_or(digits.len());
    while group_end > 3 {
        group_end -= 3;
        digits.insert(group_end, ',');
    }
    if value < 0.0 {
        format!("-{digits}")
    } else {
        digits
    }
}

/// Formats a count, or a mean of counts. A whole number is exact: `65,536`, `0.250`.
#[inline(never)]
pub(crate) fn count(value: f64) -> String {
    match value.abs() {
        size if size.fract() == 0.0 => grouped(value, 0),
        size if size < 10.0 => significant(value, 3),
        _ => grouped(value, 1),
    }
}

/// Formats a percentage, without a plus sign: `0.42%`, `31.2%`, `1,250%`.
#[inline(never)]
pub(crate) fn percent(pct: f64) -> String {
    match pct.abs() {
        size if size < 0.995 => format!("{pct:.2}%"),
        size if size < 99.95 => format!("{pct:.1}%"),
        size if size < 1e6 => format!("{}%", grouped(pct, 0)),
        size if size.is_finite() => format!("{pct:.0e}%"),
        _ => not_finite(),
    }
}

/// Formats a change in percent, always with a sign: `+0.42%`, `-31.2%`.
#[inline(never)]
pub(crate) fn change(pct: f64) -> String {
    match pct {
        _ if !pct.is_finite() => not_finite(),
        ..=-0.005 => percent(pct),
        _ => format!("+{}", percent(pct.abs())),
    }
}

/// Formats a ratio: `0.688×`, `12.5×`.
#[inline(never)]
pub(crate) fn ratio(ratio: f64) -> String {
    let number = match ratio {
        _ if !ratio.is_finite() => return not_finite(),
        1e3..1e9 => grouped(ratio, 0),
        _ => significant(ratio, 3),
    };
    format!("{number}×")
}

/// Formats a change in percent as a ratio, so that a change of 25% becomes `1.25×`.
pub(crate) fn change_as_ratio(pct: f64) -> String {
    ratio(1.0 + pct / 100.0)
}

/// Formats a change in percent as a ratio of speeds, so that a change of -75% becomes `4.00×`.
pub(crate) fn change_as_speedup(pct: f64) -> String {
    ratio(1.0 / (1.0 + pct / 100.0))
}

/// Says how long before `now` the time `then` was: `3 minutes old`. Returns `None` unless both are
/// RFC 3339 timestamps.
pub(crate) fn age(then: &str, now: &str) -> Option<String> {
    let seconds = ((timestamp_ns(now)? - timestamp_ns(then)?).max(0) / 1_000_000_000) as u64;
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds >= 2 * size)
        .unwrap_or((1, "second"));
    Some(format!("{} old", counted((seconds / size) as usize, unit)))
}

/// Formats a number followed by a noun, in the plural if it needs to be: `1 round`, `1,200 rounds`.
#[inline(never)]
pub(crate) fn counted(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", count(number as f64))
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
        assert_eq!(amount(1.0, "cycles"), "1.0 cycles");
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
    fn a_number_that_is_not_finite_is_shown_as_a_dash() {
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
                [NOT_FINITE; 3]
            );
        }
    }

    #[test]
    fn ages_are_relative_to_the_run() {
        let before = |then| age(then, "2026-03-04T12:00:00Z");
        assert_eq!(before("2026-03-04T11:59:59Z").unwrap(), "1 second old");
        assert_eq!(before("2026-03-04T10:30:00Z").unwrap(), "90 minutes old");
        assert_eq!(before("2026-03-01T00:00:00Z").unwrap(), "3 days old");
        assert_eq!(
            before("2026-03-04T12:30:00+02:00").unwrap(),
            "90 minutes old"
        );
        assert_eq!(before("yesterday"), None);
    }
}
