//! Fingerprints of text and of any serialisable value.

use super::encoding::Encoder;
use crate::model::Fingerprint;
use serde::Serialize;
use sha2::{Digest as _, Sha256};
use std::fmt::Display;

/// A value's own `Serialize` implementation failed, so it has no canonical fingerprint.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the value cannot be serialised for its fingerprint: {0}")]
pub struct FingerprintError(Box<str>);

impl serde::ser::Error for FingerprintError {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string().into())
    }
}

/// A value's fingerprint and size.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Digest {
    /// The identity of its content.
    pub fingerprint: Fingerprint,
    /// About how much memory its data takes, if that is known.
    pub bytes: Option<u64>,
}

/// `sha256:` and the lower-case hexadecimal SHA-256 of the UTF-8 text.
///
/// ```
/// let fingerprint = mare_mark::generator::stable_fingerprint("abc");
/// assert_eq!(fingerprint, "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
/// ```
pub fn stable_fingerprint(text: &str) -> Fingerprint {
    spell(Sha256::digest(text).into())
}

/// The SHA-256 of a canonical encoding of `value`, the same on every platform.
///
/// Floats count by their bits, so a NaN equals itself and `0.0` differs from `-0.0`. The order of a map's entries does
/// not count, nor do the names of types; a vector, a slice and an array are alike. Serde presents a set as a sequence,
/// so the fingerprint of a `HashSet` does not repeat.
///
/// ```
/// use mare_mark::generator::canonical_fingerprint;
///
/// assert_eq!(canonical_fingerprint(&vec![1.0, f64::NAN])?, canonical_fingerprint(&[1.0, f64::NAN])?);
/// assert_ne!(canonical_fingerprint(&["ab", "c"])?, canonical_fingerprint(&["a", "bc"])?);
/// # Ok::<(), mare_mark::generator::FingerprintError>(())
/// ```
///
/// # Errors
///
/// If the value's `Serialize` implementation fails, as that of a path does when it is not UTF-8.
pub fn canonical_fingerprint<T: Serialize + ?Sized>(
    value: &T,
) -> Result<Fingerprint, FingerprintError> {
    Ok(digest(value)?.fingerprint)
}

/// The canonical fingerprint of `value`, with the size of its data.
pub(crate) fn digest<T: Serialize + ?Sized>(value: &T) -> Result<Digest, FingerprintError> {
    let mut encoder = Encoder::new();
    value.serialize(&mut encoder)?;
    let (hash, bytes) = encoder.finish();
    Ok(Digest {
        fingerprint: spell(hash),
        bytes: Some(bytes),
    })
}

fn spell(hash: [u8; 32]) -> Fingerprint {
    let [high, low] = [0, 1].map(|half| u128::from_be_bytes(hash.as_chunks().0[half]));
    format!("sha256:{high:032x}{low:032x}").into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::Rng;
    use std::collections::{BTreeMap, HashMap};

    fn of<T: Serialize + ?Sized>(value: &T) -> Fingerprint {
        canonical_fingerprint(value).unwrap()
    }

    fn of_encoding(parts: &[&[u8]]) -> Fingerprint {
        spell(
            Sha256::new_with_prefix("mmfp1")
                .chain_update(parts.concat())
                .finalize()
                .into(),
        )
    }

    #[derive(Serialize)]
    enum Shape {
        Dot,
        Circle(f32),
        Line(i8, i16),
        Box { w: u16 },
    }

    #[test]
    fn the_encoding_is_frozen() {
        assert_eq!(
            of(&[1u64, 2, 3][..]),
            "sha256:5065811fd12b317789baa1bee87c7d66250dc37cc4364ae5c1b867830f78f7e7"
        );
        assert_eq!(
            of(&(true, 'é', "hi", (), None::<u8>, Some(258u32), -0.0f64)),
            of_encoding(&[b"\x14\x02\x01\x0f\xe9\0\0\0\x10\x02hi\x01\x12\x13\x05\x02\x01\0\0\x0e\0\0\0\0\0\0\0\x80\0"])
        );
        assert_eq!(
            of(&(-1i32, -1i64, -1i128, u128::MAX, c"a")),
            of_encoding(&[
                b"\x14\x0a",
                &[255; 4],
                b"\x0b",
                &[255; 8],
                b"\x0c",
                &[255; 16],
                b"\x07",
                &[255; 16],
                b"\x11\x01a\0"
            ])
        );
        assert_eq!(
            of(&[
                Shape::Dot,
                Shape::Circle(1.0),
                Shape::Line(-1, 2),
                Shape::Box { w: 3 }
            ]),
            of_encoding(&[
                b"\x14\x18\x03Dot\x01",
                b"\x18\x06Circle\x0d\0\0\x80\x3f",
                b"\x18\x04Line\x14\x08\xff\x09\x02\0\0",
                b"\x18\x03Box\x16\x17\x01w\x04\x03\0\0\0",
            ])
        );
        assert_eq!(
            of(&HashMap::from([(2u8, 0u8), (1, 9)])),
            of_encoding(&[b"\x15\x03\x01\x03\x09\x03\x02\x03\0\0"])
        );
    }

    #[test]
    fn buffering_leaves_no_trace() {
        let bytes = Rng::new(1).bytes(20_000);
        let tagged: Vec<u8> = bytes.iter().flat_map(|&byte| [3, byte]).collect();
        let text = "x".repeat(20_000);
        let value = (&bytes, &text);
        let encoding = [
            b"\x14\x14",
            &tagged[..],
            b"\0\x10\xa0\x9c\x01",
            text.as_bytes(),
            b"\0",
        ]
        .concat();
        assert_eq!(of(&value), of_encoding(&[&encoding]));
        assert_eq!(
            of(&BTreeMap::from([((), value)])),
            of_encoding(&[b"\x15\x01", &encoding, b"\0"])
        );
    }

    #[test]
    fn maps_are_sorted_at_every_depth() {
        let entries = || {
            (0..40u32).map(|outer| {
                (
                    outer,
                    (0..40u64).map(move |inner| (inner.to_string(), inner)),
                )
            })
        };
        let hashed: HashMap<_, HashMap<_, _>> = entries()
            .map(|(key, inner)| (key, inner.collect()))
            .collect();
        let ordered: BTreeMap<_, BTreeMap<_, _>> = entries()
            .map(|(key, inner)| (key, inner.collect()))
            .collect();
        assert_eq!(of(&hashed), of(&ordered));
    }

    /// Untagged, and made of few and similar pieces, so that only the encoding keeps values apart.
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
    #[serde(untagged)]
    enum Tree {
        Unit,
        Byte(u8),
        Signed(i8),
        Text(String),
        Maybe(Option<Box<Tree>>),
        Either(Result<Box<Tree>, Box<Tree>>),
        List(Vec<Tree>),
        Map(BTreeMap<Tree, Tree>),
        Sparse {
            #[serde(skip_serializing_if = "Vec::is_empty")]
            a: Vec<Tree>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            b: Vec<Tree>,
        },
    }

    fn tree(rng: &mut Rng, depth: u32) -> Tree {
        let list = |rng: &mut Rng| {
            (0..rng.range(0..3))
                .map(|_| tree(rng, depth - 1))
                .collect::<Vec<_>>()
        };
        match rng.range(0..if depth == 0 { 4 } else { 10 }) {
            0 => Tree::Unit,
            1 => Tree::Byte(rng.range(0..2)),
            2 => Tree::Signed(rng.range(0..2)),
            3 => Tree::Text(
                (0..rng.range(0..3))
                    .map(|_| *rng.choose(&['\0', '\x01', '\x10']).unwrap())
                    .collect(),
            ),
            4 => Tree::Maybe(list(rng).pop().map(Box::new)),
            5 => Tree::Either(
                list(rng)
                    .pop()
                    .map(Box::new)
                    .ok_or_else(|| Box::new(tree(rng, depth - 1))),
            ),
            6 => Tree::Map(list(rng).into_iter().zip(list(rng)).collect()),
            7 => Tree::Sparse {
                a: list(rng),
                b: list(rng),
            },
            _ => Tree::List(list(rng)),
        }
    }

    #[test]
    fn different_values_have_different_fingerprints() {
        let mut rng = Rng::new(2);
        let mut seen = HashMap::new();
        for _ in 0..10_000 {
            let value = tree(&mut rng, 3);
            if let Some(earlier) = seen.get(&of(&value)) {
                assert_eq!(earlier, &value);
            }
            seen.insert(of(&value), value);
        }
        assert!(seen.len() > 2_000, "{}", seen.len());
    }

    #[test]
    fn the_size_counts_data_alone() {
        assert_eq!(digest(&vec![0u64; 5_000]).unwrap().bytes, Some(40_000));
        assert_eq!(
            digest(&(["ab", "cde"], BTreeMap::from([(1u8, 2u32)])))
                .unwrap()
                .bytes,
            Some(10)
        );
    }

    #[test]
    fn a_failing_serialiser_is_an_error() {
        let cell = std::cell::RefCell::new(1);
        let _writer = cell.borrow_mut();
        assert!(
            digest(&[&cell])
                .unwrap_err()
                .to_string()
                .contains("already mutably borrowed")
        );
    }
}
