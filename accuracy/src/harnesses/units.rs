//! Parses the times that Criterion, Divan and Tango print.

/// Converts a time such as `1.5 µs` to nanoseconds.
pub fn parse_ns(text: &str) -> Option<f64> {
    let (number, unit) = text.trim().split_once(' ')?;
    let units = [
        ("ps", 1e-3),
        ("ns", 1.0),
        ("µs", 1e3),
        ("us", 1e3),
        ("ms", 1e6),
        ("s", 1e9),
    ];
    Some(number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1)
}
