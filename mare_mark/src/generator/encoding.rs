//! The canonical encoding of a serde value, streamed into SHA-256.
//!
//! After [`VERSION`], every value is a [`Tag`] and its content. Numbers are little-endian, floats by their bits.
//! Text and bytes follow their length (LEB128). Sequences, maps and structs run up to [`Tag::End`]. Map entries are
//! sorted by their encoding. Fields and variants are named; types are not, and a newtype is its content. No encoding
//! is the beginning of another, so values that differ in any of this differ in their encodings.

use super::FingerprintError;
use serde::ser::{self, Serialize};
use sha2::{Digest as _, Sha256};

/// Changing the encoding makes every kept build incomparable, and must change this too.
const VERSION: &[u8] = b"mmfp1";

/// How much is gathered before it is hashed: it stays in the first-level cache.
const CHUNK: usize = 8 * 1024;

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

type Outcome = Result<(), FingerprintError>;

pub(super) struct Encoder {
    hasher: Sha256,
    pending: Vec<u8>,
    /// The length at which `pending` is hashed. It is out of reach inside a map, whose entries have yet to be sorted.
    limit: usize,
    data_bytes: u64,
}

impl Encoder {
    pub(super) fn new() -> Self {
        let mut pending = Vec::with_capacity(512);
        pending.extend_from_slice(VERSION);
        Self {
            hasher: Sha256::new(),
            pending,
            limit: CHUNK,
            data_bytes: 0,
        }
    }

    /// The hash of the encoding, and how many bytes of it were the value's data.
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
    fn number<const N: usize>(&mut self, tag: Tag, bytes: [u8; N]) -> Outcome {
        let mut tagged = [tag as u8; 17];
        tagged[1..=N].copy_from_slice(&bytes);
        self.pending.extend_from_slice(&tagged[..=N]);
        self.data_bytes += N as u64;
        Ok(())
    }

    fn delimited(&mut self, tag: Tag, bytes: &[u8]) {
        self.tag(tag);
        let mut length = bytes.len();
        while length >= 0x80 {
            self.pending.push(length as u8 | 0x80);
            length >>= 7;
        }
        self.pending.push(length as u8);
        if bytes.len() >= self.limit {
            self.flush();
            self.hasher.update(bytes);
        } else {
            self.pending.extend_from_slice(bytes);
        }
    }

    fn variant(&mut self, name: &str) {
        self.delimited(Tag::Variant, name.as_bytes());
        self.data_bytes += 1;
    }

    #[inline]
    fn open(&mut self, tag: Tag) -> Result<&mut Self, FingerprintError> {
        self.tag(tag);
        Ok(self)
    }

    #[inline]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        if self.pending.len() >= self.limit {
            self.flush();
        }
        value.serialize(self)
    }
}

macro_rules! numbers {
    ($($method:ident($number:ty) $tag:ident)*) => {$(
        #[inline]
        fn $method(self, value: $number) -> Outcome {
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

    numbers! {
        serialize_u8(u8) U8 serialize_u16(u16) U16 serialize_u32(u32) U32 serialize_u64(u64) U64
        serialize_i8(i8) I8 serialize_i16(i16) I16 serialize_i32(i32) I32 serialize_i64(i64) I64
        serialize_u128(u128) U128 serialize_i128(i128) I128 serialize_f32(f32) F32 serialize_f64(f64) F64
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Outcome {
        self.number(Tag::Bool, [value.into()])
    }

    #[inline]
    fn serialize_char(self, value: char) -> Outcome {
        self.number(Tag::Char, u32::from(value).to_le_bytes())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Outcome {
        self.delimited(Tag::Text, value.as_bytes());
        self.data_bytes += value.len() as u64;
        Ok(())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        self.delimited(Tag::Bytes, value);
        self.data_bytes += value.len() as u64;
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Outcome {
        self.tag(Tag::None);
        self.data_bytes += 1;
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.tag(Tag::Some);
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Outcome {
        self.number(Tag::Unit, [])
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.variant(variant);
        self.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Outcome {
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
        let outer_limit = std::mem::replace(&mut self.limit, usize::MAX);
        Ok(SortedMap {
            encoder: self,
            starts: Vec::new(),
            outer_limit,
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

macro_rules! compounds {
    ($($compound:ident::$method:ident($($name:ident)?))*) => {$(
        impl ser::$compound for &mut Encoder {
            type Ok = ();
            type Error = FingerprintError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Outcome {
                $(self.delimited(Tag::Field, $name.as_bytes());)?
                self.element(value)
            }

            #[inline]
            fn end(self) -> Outcome {
                self.tag(Tag::End);
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(name)
    SerializeStructVariant::serialize_field(name)
}

/// A map being encoded. Its entries wait in the encoder's buffer until the last has come.
pub(super) struct SortedMap<'a> {
    encoder: &'a mut Encoder,
    starts: Vec<usize>,
    outer_limit: usize,
}

impl ser::SerializeMap for SortedMap<'_> {
    type Ok = ();
    type Error = FingerprintError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        self.starts.push(self.encoder.pending.len());
        key.serialize(&mut *self.encoder)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(&mut *self.encoder)
    }

    fn end(mut self) -> Outcome {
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
        self.encoder.limit = self.outer_limit;
        Ok(())
    }
}
