//! Computes fingerprints, which are SHA-256 hashes that identify a text or a serialisable value.

use super::encoding::Encoder;
use super::error::FingerprintError;
use crate::model::Fingerprint;
use serde::Serialize;
use sha2::{Digest as _, Sha256};

/// A value's fingerprint and its size.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct Digest {
    pub fingerprint: Fingerprint,
    /// About how many bytes of memory the value's data takes, if that is known.
    pub bytes: Option<u64>,
}

/// Returns `sha256:` followed by the SHA-256 of the UTF-8 text, in lower-case hexadecimal.
///
/// ```
/// let fingerprint = mare_mark::generator::stable_fingerprint("abc");
/// assert_eq!(fingerprint, "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
/// ```
pub fn stable_fingerprint(text: &str) -> Fingerprint {
    format_hash(Sha256::digest(text).into())
}

/// Returns the SHA-256 of a canonical encoding of `value`. It is the same on every platform.
///
/// Floats are encoded by their bits, so a NaN equals itself and `0.0` differs from `-0.0`. The
/// order of a map's entries does not matter, and neither do the names of types. A vector, a slice
/// and an array with the same elements have the same fingerprint.
///
/// Serde presents a set as a sequence, whose order does matter. So two equal `HashSet`s usually
/// have different fingerprints.
///
/// ```
/// use mare_mark::generator::canonical_fingerprint;
///
/// let array = [1.0, f64::NAN];
/// assert_eq!(canonical_fingerprint(&array.to_vec())?, canonical_fingerprint(&array)?);
/// assert_ne!(canonical_fingerprint(&["ab", "c"])?, canonical_fingerprint(&["a", "bc"])?);
/// # Ok::<(), mare_mark::generator::FingerprintError>(())
/// ```
///
/// # Errors
///
/// Fails if the value's `Serialize` implementation does. For example, a path fails to serialise if
/// it is not UTF-8.
pub fn canonical_fingerprint<T: Serialize + ?Sized>(
    value: &T,
) -> Result<Fingerprint, FingerprintError> {
    Ok(digest(value)?.fingerprint)
}

/// Returns the canonical fingerprint of `value`, together with the size of its data.
pub(crate) fn digest<T: Serialize + ?Sized>(value: &T) -> Result<Digest, FingerprintError> {
    let mut encoder = Encoder::new();
    value.serialize(&mut encoder)?;
    let (hash, bytes) = encoder.finish();
    Ok(Digest {
        fingerprint: format_hash(hash),
        bytes: Some(bytes),
    })
}

/// Writes a hash as `sha256:` and 64 hexadecimal digits.
fn format_hash(hash: [u8; 32]) -> Fingerprint {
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

    /// The fingerprint of a value whose encoding, after the version, is `parts` joined together.
    fn of_encoding(parts: &[&[u8]]) -> Fingerprint {
        format_hash(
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
    fn the_encoding_never_changes() {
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
    fn flushing_the_buffer_does_not_change_the_fingerprint() {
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

    /// A value of any shape. It is untagged and made of a few similar pieces, so that nothing but
    /// the encoding keeps different values apart.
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

    fn random_tree(rng: &mut Rng, depth: u32) -> Tree {
        let list = |rng: &mut Rng| {
            (0..rng.range(0..3))
                .map(|_| random_tree(rng, depth - 1))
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
                    .ok_or_else(|| Box::new(random_tree(rng, depth - 1))),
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
            let value = random_tree(&mut rng, 3);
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
