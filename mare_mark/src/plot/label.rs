//! The short texts of a plot: numbers with no more digits than they need, and names cut to fit.

use super::Unit;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `value` to at most `digits` significant digits, with no trailing zeros.
fn digits(value: f64, digits: i32) -> String {
    if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let whole = if value == 0.0 {
        digits
    } else {
        value.abs().log10().floor() as i32 + 1
    };
    let text = format!("{:.*}", (digits - whole).clamp(0, 9) as usize, value + 0.0);
    let text = if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        &text
    };
    text.replace('-', "−")
}

fn prefixed(value: f64, most_digits: i32, base: f64, units: &[&str]) -> String {
    // The margin keeps 999.9999… from showing as a thousand of the smaller unit.
    let power = (1..units.len())
        .take_while(|&power| value.abs() >= base.powi(power as i32) * (1.0 - 1e-9))
        .count();
    format!(
        "{}{}",
        digits(value / base.powi(power as i32), most_digits),
        units[power]
    )
}

/// A value of `unit`, to at most `most_digits` significant digits.
pub(super) fn quantity(value: f64, unit: Unit, most_digits: i32) -> String {
    match unit {
        Unit::Nanoseconds | Unit::Bytes if value == 0.0 => "0".to_owned(),
        Unit::Nanoseconds => prefixed(value, most_digits, 1e3, &[" ns", " µs", " ms", " s"]),
        Unit::Bytes => prefixed(
            value,
            most_digits,
            1024.0,
            &[" B", " KiB", " MiB", " GiB", " TiB"],
        ),
        Unit::Number if value.abs() < 1e4 => digits(value, most_digits),
        Unit::Number => prefixed(value, most_digits, 1e3, &["", "k", "M", "G", "T"]),
        Unit::Ratio => format!("{}×", digits(value, most_digits)),
    }
}

/// A ratio as a signed change in percent, to at most `decimals` places.
pub(super) fn percent(ratio: f64, decimals: i32) -> String {
    let scale = 10f64.powi(decimals);
    let pct = ((ratio - 1.0) * 100.0 * scale).round() / scale;
    format!("{}{}%", if pct > 0.0 { "+" } else { "" }, digits(pct, 9))
}

/// A ratio as a change in percent, or from double up as a multiple.
pub(super) fn change(ratio: f64) -> String {
    if ratio < 2.0 {
        percent(ratio, 1)
    } else {
        quantity(ratio, Unit::Ratio, 3)
    }
}

/// `text` with control characters spelled out, and its middle left out if it is wider than `columns`.
pub(super) fn fitted(text: &str, columns: usize) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        // The last two are not characters at all to XML.
        if c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        {
            plain.extend(c.escape_default());
        } else {
            plain.push(c);
        }
    }
    if plain.width() <= columns {
        return plain;
    }
    let within = |mut room: usize| {
        move |c: &char| {
            room.checked_sub(c.width().unwrap_or(1))
                .map(|r| room = r)
                .is_some()
        }
    };
    let head: String = plain.chars().take_while(within(columns / 2)).collect();
    let tail: Vec<char> = plain
        .chars()
        .rev()
        .take_while(within(columns.saturating_sub(1) / 2))
        .collect();
    head.chars()
        .chain(['…'])
        .chain(tail.into_iter().rev())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_no_needless_digits() {
        assert_eq!(quantity(2_500.0, Unit::Nanoseconds, 6), "2.5 µs");
        assert_eq!(quantity(999.999_999_999_9, Unit::Nanoseconds, 6), "1 µs");
        assert_eq!(quantity(0.1 + 0.2, Unit::Number, 6), "0.3");
        assert_eq!(quantity(65_536.0, Unit::Bytes, 3), "64 KiB");
        assert_eq!(
            [change(0.688), change(1.0), change(1.05), change(12.34)],
            ["−31.2%", "0%", "+5%", "12.3×"]
        );
    }

    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(fitted("abcdefghijklmnop", 9), "abcd…mnop");
        assert_eq!(fitted("日本語日本語", 9), "日本…本語");
        assert_eq!(fitted("a\nb", 9), "a\\nb");
    }
}
