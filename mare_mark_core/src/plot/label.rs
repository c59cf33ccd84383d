//! Formats the short texts of a plot: numbers without needless digits, and names shortened to fit.

use super::ir::Unit;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Formats `value` with at most `max_digits` significant digits, and without trailing zeros.
#[inline(never)]
fn number(value: f64, max_digits: i32) -> String {
    if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let whole_digits = if value == 0.0 {
        max_digits
    } else {
        value.abs().log10().floor() as i32 + 1
    };
    let decimals = (max_digits - whole_digits).clamp(0, 9) as usize;
    // Adding zero turns a negative zero into a positive one.
    let padded = format!("{:.decimals$}", value + 0.0);
    let mut text = padded.as_str();
    if decimals > 0 {
        text = text.trim_end_matches('0').trim_end_matches('.');
    }
    match text.strip_prefix('-') {
        Some(magnitude) => format!("−{magnitude}"),
        None => text.to_owned(),
    }
}

/// Formats `value` in the largest of `units` that it reaches. Each is `base` times the one before.
#[inline(never)]
fn in_largest_unit(value: f64, max_digits: i32, base: f64, units: &[&str]) -> String {
    // The margin keeps 999.9999… from being shown as 1000 of the smaller unit.
    let power = (1..units.len())
        .take_while(|&power| value.abs() >= base.powi(power as i32) * (1.0 - 1e-9))
        .count();
    number(value / base.powi(power as i32), max_digits) + units[power]
}

/// Formats a value of `unit`, with at most `max_digits` significant digits.
#[inline(never)]
pub(super) fn quantity(value: f64, unit: Unit, max_digits: i32) -> String {
    let (base, units): (f64, &[&str]) = match unit {
        Unit::Nanoseconds | Unit::Bytes if value == 0.0 => return "0".to_owned(),
        Unit::Number if value.abs() < 1e4 => return number(value, max_digits),
        Unit::Ratio => return number(value, max_digits) + "×",
        Unit::Nanoseconds => (1e3, &[" ns", " µs", " ms", " s"]),
        Unit::Bytes => (1024.0, &[" B", " KiB", " MiB", " GiB", " TiB"]),
        Unit::Number => (1e3, &["", "k", "M", "G", "T"]),
    };
    in_largest_unit(value, max_digits, base, units)
}

/// Formats a ratio as a signed change in percent, with at most `decimals` decimal places.
pub(super) fn percent(ratio: f64, decimals: i32) -> String {
    let scale = 10f64.powi(decimals);
    let pct = ((ratio - 1.0) * 100.0 * scale).round() / scale;
    format!("{}{}%", if pct > 0.0 { "+" } else { "" }, number(pct, 9))
}

/// Formats a ratio as a change in percent, or as a multiple if it is 2 or more.
pub(super) fn change(ratio: f64) -> String {
    if ratio < 2.0 {
        percent(ratio, 1)
    } else {
        quantity(ratio, Unit::Ratio, 3)
    }
}

/// Returns `text` with its control characters escaped. If it is then wider than `columns`, its
/// middle is replaced by an ellipsis.
#[inline(never)]
pub(super) fn shorten(text: &str, columns: usize) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    if escaped.width() <= columns {
        return escaped;
    }
    let head = bytes_that_fit(&mut escaped.chars(), columns / 2);
    let tail = bytes_that_fit(&mut escaped.chars().rev(), columns.saturating_sub(1) / 2);
    format!("{}…{}", &escaped[..head], &escaped[escaped.len() - tail..])
}

fn needs_escape(character: char) -> bool {
    let changes_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_forbidden_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || changes_direction || is_forbidden_in_xml
}

/// Returns the length in bytes of the first of `characters` that together fit in `columns`.
fn bytes_that_fit(characters: &mut dyn Iterator<Item = char>, columns: usize) -> usize {
    let (mut bytes, mut width) = (0, 0);
    for character in characters {
        width += character.width().unwrap_or(1);
        if width > columns {
            break;
        }
        bytes += character.len_utf8();
    }
    bytes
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
        assert_eq!(shorten("abcdefghijklmnop", 9), "abcd…mnop");
        assert_eq!(shorten("日本語日本語", 9), "日本…本語");
        assert_eq!(shorten("a\nb", 9), "a\\nb");
    }
}
