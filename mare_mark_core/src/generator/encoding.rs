//! Encodes a serde value in a canonical form, and feeds the encoding to SHA-256 as it goes.
//!
//! The encoding starts with [`VERSION`]. After that, every value is a [`Tag`] and its content:
//!
//! - Numbers are little-endian, and floats are encoded by their bits.
//! - Text and bytes are preceded by their length, in LEB128.
//! - Sequences, maps and structs end with [`Tag::End`]. Map entries are sorted by their encoding.
//! - Fields and variants are encoded with their names, but types are not. A newtype is encoded as
//!   the value that it wraps.
//!
//! No encoding is the beginning of another. So values that differ in any of these ways have
//! different encodings.

use super::error::FingerprintError;
use serde::ser::{self, Serialize};
use sha2::{Digest as _, Sha256};

/// Any change to the encoding must change this too. It makes every kept build incomparable with the
/// current one.
const VERSION: &[u8] = b"mmfp1";

/// How many bytes are buffered before they are hashed. This many fit in the first-level cache.
const BUFFER_BYTES: usize = 8 * 1024;

/// The first byte of each item in the encoding, which says what follows.
#[derive(Clone, Copy)]
enum Tag {
    End = 0,
    Unit = 1,
    Bool = 2,
    U8 = 3,
    U16 = 4,
    U32 = 5,
    U64 = 6,
    U128 = 7,
    I8 = 8,
    I16 = 9,
    I32 = 10,
    I64 = 11,
    I128 = 12,
    F32 = 13,
    F64 = 14,
    Char = 15,
    Text = 16,
    Bytes = 17,
    None = 18,
    Some = 19,
    Sequence = 20,
    Map = 21,
    Struct = 22,
    Field = 23,
    Variant = 24,
}

type EncodeResult = Result<(), FingerprintError>;

/// A serde serialiser that hashes the canonical encoding of a value.
pub(super) struct Encoder {
    hasher: Sha256,
    /// The part of the encoding that has not been hashed yet.
    pending: Vec<u8>,
    /// The length at which `pending` is hashed. Inside a map it is `usize::MAX`, because the
    /// entries must stay in the buffer until they are sorted.
    flush_at: usize,
    /// The size of the value's own data, without tags, names and lengths.
    data_bytes: u64,
}

impl Encoder {
    pub(super) fn new() -> Self {
        let mut pending = Vec::with_capacity(512);
        pending.extend_from_slice(VERSION);
        Self {
            hasher: Sha256::new(),
            pending,
            flush_at: BUFFER_BYTES,
            data_bytes: 0,
        }
    }

    /// Returns the hash of the encoding, and the size of the value's own data in bytes.
    pub(super) fn finish(self) -> ([u8; 32], u64) {
        (
            self.hasher.chain_update(&self.pending).finalize().into(),
            self.data_bytes,
        )
    }

    #[cold]
    fn flush(&mut self) {
        self.hasher.update(&self.pending);
        self.pending.clear();
    }

    #[inline]
    fn tag(&mut self, tag: Tag) {
        self.pending.push(tag as u8);
    }

    #[inline]
    fn number<const N: usize>(&mut self, tag: Tag, bytes: [u8; N]) -> EncodeResult {
        let mut tagged = [tag as u8; 17];
        tagged[1..=N].copy_from_slice(&bytes);
        self.pending.extend_from_slice(&tagged[..=N]);
        self.data_bytes += N as u64;
        Ok(())
    }

    /// Writes a tag, the length of `bytes`, and then `bytes`.
    fn length_prefixed(&mut self, tag: Tag, bytes: &[u8]) {
        self.tag(tag);
        let mut length = bytes.len();
        while length >= 0x80 {
            self.pending.push(length as u8 | 0x80);
            length >>= 7;
        }
        self.pending.push(length as u8);
        if bytes.len() >= self.flush_at {
            self.flush();
            self.hasher.update(bytes);
        } else {
            self.pending.extend_from_slice(bytes);
        }
    }

    fn variant(&mut self, name: &str) {
        self.length_prefixed(Tag::Variant, name.as_bytes());
        self.data_bytes += 1;
    }

    /// Starts a sequence or a struct.
    #[inline]
    fn open(&mut self, tag: Tag) -> Result<&mut Self, FingerprintError> {
        self.tag(tag);
        Ok(self)
    }

    /// Writes an element or a field. It first hashes the buffer if that is full.
    #[inline]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> EncodeResult {
        if self.pending.len() >= self.flush_at {
            self.flush();
        }
        value.serialize(self)
    }
}

/// Defines the serialiser's method for each number type.
macro_rules! number_methods {
    ($($method:ident($number:ty) $tag:ident)*) => {$(
        #[inline]
        fn $method(self, value: $number) -> EncodeResult {
            self.number(Tag::$tag, value.to_le_bytes())
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Encoder {
    type Ok = ();
    type Error = FingerprintError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = SortedMap<'a>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    number_methods! {
        serialize_u8(u8) U8 serialize_u16(u16) U16 serialize_u32(u32) U32 serialize_u64(u64) U64
        serialize_i8(i8) I8 serialize_i16(i16) I16 serialize_i32(i32) I32 serialize_i64(i64) I64
        serialize_u128(u128) U128 serialize_i128(i128) I128
        serialize_f32(f32) F32 serialize_f64(f64) F64
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> EncodeResult {
        self.number(Tag::Bool, [value.into()])
    }

    #[inline]
    fn serialize_char(self, value: char) -> EncodeResult {
        self.number(Tag::Char, u32::from(value).to_le_bytes())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> EncodeResult {
        self.length_prefixed(Tag::Text, value.as_bytes());
        self.data_bytes += value.len() as u64;
        Ok(())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> EncodeResult {
        self.length_prefixed(Tag::Bytes, value);
        self.data_bytes += value.len() as u64;
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> EncodeResult {
        self.tag(Tag::None);
        self.data_bytes += 1;
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> EncodeResult {
        self.tag(Tag::Some);
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> EncodeResult {
        self.number(Tag::Unit, [])
    }

    fn serialize_unit_struct(self, _: &str) -> EncodeResult {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> EncodeResult {
        self.variant(variant);
        self.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> EncodeResult {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> EncodeResult {
        self.variant(variant);
        value.serialize(self)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, FingerprintError> {
        self.open(Tag::Sequence)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, FingerprintError> {
        self.open(Tag::Sequence)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, FingerprintError> {
        self.open(Tag::Sequence)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, FingerprintError> {
        self.variant(variant);
        self.open(Tag::Sequence)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<SortedMap<'a>, FingerprintError> {
        self.tag(Tag::Map);
        let outer_flush_at = std::mem::replace(&mut self.flush_at, usize::MAX);
        Ok(SortedMap {
            encoder: self,
            starts: Vec::new(),
            outer_flush_at,
        })
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, FingerprintError> {
        self.open(Tag::Struct)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, FingerprintError> {
        self.variant(variant);
        self.open(Tag::Struct)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements serde's traits for the compound values whose parts are encoded in the order given.
macro_rules! impl_compounds {
    ($($compound:ident::$method:ident($($name:ident)?))*) => {$(
        impl ser::$compound for &mut Encoder {
            type Ok = ();
            type Error = FingerprintError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> EncodeResult {
                $(self.length_prefixed(Tag::Field, $name.as_bytes());)?
                self.element(value)
            }

            #[inline]
            fn end(self) -> EncodeResult {
                self.tag(Tag::End);
                Ok(())
            }
        }
    )*};
}

impl_compounds! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(name)
    SerializeStructVariant::serialize_field(name)
}

/// A map that is being encoded. Its entries stay in the encoder's buffer until the map ends, and
/// are then sorted.
pub(super) struct SortedMap<'a> {
    encoder: &'a mut Encoder,
    /// Where each entry starts in the encoder's buffer.
    starts: Vec<usize>,
    /// The encoder's `flush_at` from before the map, which is restored when the map ends.
    outer_flush_at: usize,
}

impl ser::SerializeMap for SortedMap<'_> {
    type Ok = ();
    type Error = FingerprintError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> EncodeResult {
        self.starts.push(self.encoder.pending.len());
        key.serialize(&mut *self.encoder)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> EncodeResult {
        value.serialize(&mut *self.encoder)
    }

    fn end(mut self) -> EncodeResult {
        let pending = &mut self.encoder.pending;
        self.starts.push(pending.len());
        let first = self.starts[0];
        let unsorted = pending.split_off(first);
        let mut entries: Vec<&[u8]> = self
            .starts
            .windows(2)
            .map(|entry| &unsorted[entry[0] - first..entry[1] - first])
            .collect();
        entries.sort_unstable();
        for entry in entries {
            pending.extend_from_slice(entry);
        }
        self.encoder.tag(Tag::End);
        self.encoder.flush_at = self.outer_flush_at;
        Ok(())
    }
}
