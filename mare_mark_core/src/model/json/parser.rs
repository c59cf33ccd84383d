//! Splits JSON text into tokens, and checks its syntax.
//!
//! Nothing here is generic, so it is compiled once however many types are read. A syntax error
//! carries no details: `read` asks serde_json to describe it.

use serde::de::{Error as _, Expected, Unexpected};
use serde_json::{Error, Value};

/// The most arrays and objects that may be open at once.
pub(crate) const MAX_DEPTH: usize = 128;

/// A number, as the first of these types that holds it.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

/// A whole scalar value, or the opening bracket of an array or an object.
pub(super) enum Token<'p> {
    Null,
    Bool(bool),
    Number(Number),
    String(&'p str),
    ArrayStart,
    ObjectStart,
}

/// A string as it is written in the text, including its quotes.
struct QuotedString<'t> {
    source: &'t str,
    has_escapes: bool,
}

/// A cursor that moves forward through JSON text.
pub(super) struct Parser<'t> {
    text: &'t str,
    /// How many bytes have been consumed.
    offset: usize,
    /// How many arrays and objects are open.
    depth: usize,
    /// Whether an array or object was just opened, so that its next item has no comma before it.
    is_first_item: bool,
    /// The contents of the latest string that had escapes.
    unescaped: String,
}

#[cold]
#[inline(never)]
fn syntax_error() -> Error {
    Error::custom("invalid JSON")
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            offset: 0,
            depth: 0,
            is_first_item: false,
            unescaped: String::new(),
        }
    }

    /// Returns how many bytes have been consumed.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Reads the next token, whatever its type.
    #[inline(never)]
    pub fn token(&mut self) -> Result<Token<'_>, Error> {
        match self.peek() {
            Some(b'"') => {
                let quoted = self.scan_string()?;
                self.contents(quoted).map(Token::String)
            }
            Some(b'-' | b'0'..=b'9') => self.parse_number().map(Token::Number),
            Some(b'[') => self.enter().map(|()| Token::ArrayStart),
            Some(b'{') => self.enter().map(|()| Token::ObjectStart),
            _ if self.eat_word("null") => Ok(Token::Null),
            _ if self.eat_word("true") => Ok(Token::Bool(true)),
            _ if self.eat_word("false") => Ok(Token::Bool(false)),
            _ => Err(syntax_error()),
        }
    }

    /// Consumes `null` if it comes next, and returns whether it did.
    #[inline(never)]
    pub fn eat_null(&mut self) -> bool {
        self.peek() == Some(b'n') && self.eat_word("null")
    }

    /// Reads a boolean. Here and below, `expected` words the error for a value of another type.
    #[inline(never)]
    pub fn boolean(&mut self, expected: &dyn Expected) -> Result<bool, Error> {
        match self.peek() {
            Some(b't') if self.eat_word("true") => Ok(true),
            Some(b'f') if self.eat_word("false") => Ok(false),
            _ => Err(self.wrong_type(expected)),
        }
    }

    /// Reads a number.
    #[inline(never)]
    pub fn number(&mut self, expected: &dyn Expected) -> Result<Number, Error> {
        match self.peek() {
            Some(b'-' | b'0'..=b'9') => self.parse_number(),
            _ => Err(self.wrong_type(expected)),
        }
    }

    /// Reads a string, and returns its unescaped contents.
    #[inline(never)]
    pub fn string(&mut self, expected: &dyn Expected) -> Result<&str, Error> {
        if self.peek() != Some(b'"') {
            return Err(self.wrong_type(expected));
        }
        let quoted = self.scan_string()?;
        self.contents(quoted)
    }

    /// Consumes `bracket`, which opens an array or an object.
    #[inline(never)]
    pub fn open(&mut self, bracket: u8, expected: &dyn Expected) -> Result<(), Error> {
        if self.peek() != Some(bracket) {
            return Err(self.wrong_type(expected));
        }
        self.enter()
    }

    /// Consumes `bracket`, which must close the innermost array or object now.
    #[inline(never)]
    pub fn close(&mut self, bracket: u8) -> Result<(), Error> {
        if self.next_item(bracket)? {
            return Err(Error::custom("more items than expected"));
        }
        Ok(())
    }

    /// Moves to the next element of the innermost array. If it has no more, closes it and returns
    /// `false`.
    #[inline(never)]
    pub fn next_element(&mut self) -> Result<bool, Error> {
        self.next_item(b']')
    }

    /// Reads the next key of the innermost object, and its colon. If it has no more, closes it and
    /// returns `None`.
    #[inline(never)]
    pub fn next_key(&mut self) -> Result<Option<&str>, Error> {
        if !self.next_item(b'}')? {
            return Ok(None);
        }
        let quoted = self.scan_string()?;
        self.expect(b':')?;
        self.contents(quoted).map(Some)
    }

    /// Reads the name of an enum's variant, which is a string or the only key of an object. After a
    /// key, the caller reads the variant's value and closes the object.
    #[inline(never)]
    pub fn variant_name(&mut self) -> Result<&str, Error> {
        let expected = &"the name of a variant";
        if self.peek() != Some(b'{') {
            return self.string(expected);
        }
        self.enter()?;
        self.next_key()?
            .ok_or_else(|| Error::invalid_length(0, expected))
    }

    /// Consumes one whole value, checking only its syntax.
    #[inline(never)]
    pub fn skip_value(&mut self) -> Result<(), Error> {
        match self.peek() {
            Some(b'"') => self.scan_string().map(drop),
            Some(b'-' | b'0'..=b'9') => self.scan_number().map(drop),
            Some(b'[') => {
                self.enter()?;
                while self.next_element()? {
                    self.skip_value()?;
                }
                Ok(())
            }
            Some(b'{') => {
                self.enter()?;
                while self.next_item(b'}')? {
                    self.scan_string()?;
                    self.expect(b':')?;
                    self.skip_value()?;
                }
                Ok(())
            }
            _ => self.token().map(drop),
        }
    }

    /// Returns the error for a next value that is not of the `expected` type.
    #[cold]
    #[inline(never)]
    pub fn wrong_type(&mut self, expected: &dyn Expected) -> Error {
        // As in serde_json, the error's position is after a scalar, but before a bracket.
        let found = match self.peek() {
            Some(b'[') => Unexpected::Seq,
            Some(b'{') => Unexpected::Map,
            _ => match self.token() {
                Ok(Token::Bool(value)) => Unexpected::Bool(value),
                Ok(Token::Number(Number::Unsigned(value))) => Unexpected::Unsigned(value),
                Ok(Token::Number(Number::Signed(value))) => Unexpected::Signed(value),
                Ok(Token::Number(Number::Float(value))) => Unexpected::Float(value),
                Ok(Token::String(value)) => Unexpected::Str(value),
                Ok(_) => Unexpected::Unit,
                Err(error) => return error,
            },
        };
        Error::invalid_type(found, expected)
    }

    /// Skips whitespace, and returns the next byte without consuming it.
    pub fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\t' | b'\n' | b'\r') = self.byte() {
            self.offset += 1;
        }
        self.byte()
    }

    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    /// Consumes `byte` if it is the very next one, and returns whether it did.
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.byte() == Some(byte);
        self.offset += usize::from(is_next);
        is_next
    }

    /// Consumes `word` if it starts at the very next byte, and returns whether it did.
    fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.text.as_bytes()[self.offset..].starts_with(word.as_bytes());
        if is_next {
            self.offset += word.len();
        }
        is_next
    }

    /// Consumes `byte`, which must come next after any whitespace.
    fn expect(&mut self, byte: u8) -> Result<(), Error> {
        if self.peek() != Some(byte) {
            return Err(syntax_error());
        }
        self.offset += 1;
        Ok(())
    }

    /// Consumes the opening bracket that the caller has just peeked at.
    fn enter(&mut self) -> Result<(), Error> {
        if self.depth == MAX_DEPTH {
            return Err(syntax_error());
        }
        self.offset += 1;
        self.depth += 1;
        self.is_first_item = true;
        Ok(())
    }

    /// Consumes the comma before the next item and returns `true`, or consumes the closing
    /// `bracket` and returns `false`.
    fn next_item(&mut self, bracket: u8) -> Result<bool, Error> {
        let is_first = std::mem::take(&mut self.is_first_item);
        if self.peek() == Some(bracket) {
            self.offset += 1;
            self.depth -= 1;
            return Ok(false);
        }
        if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(syntax_error())
        }
    }

    /// Consumes a string, without unescaping it.
    fn scan_string(&mut self) -> Result<QuotedString<'t>, Error> {
        self.expect(b'"')?;
        let start = self.offset - 1;
        let mut rest = &self.text.as_bytes()[self.offset..];
        let mut has_escapes = false;
        loop {
            rest = match rest {
                [b'"', after @ ..] => {
                    self.offset = self.text.len() - after.len();
                    return Ok(QuotedString {
                        source: &self.text[start..self.offset],
                        has_escapes,
                    });
                }
                [b'\\', escape @ ..] => {
                    has_escapes = true;
                    after_escape(escape).ok_or_else(syntax_error)?
                }
                [b' '..=u8::MAX, after @ ..] => after,
                // The text has ended, or has a control character that is not escaped.
                _ => return Err(syntax_error()),
            };
        }
    }

    /// Returns the contents of a string. Escapes are rare, so serde_json is left to decode them.
    fn contents(&mut self, quoted: QuotedString<'t>) -> Result<&str, Error> {
        if quoted.has_escapes {
            self.unescaped = unescape(quoted.source)?;
            return Ok(&self.unescaped);
        }
        Ok(&quoted.source[1..quoted.source.len() - 1])
    }

    /// Consumes one or more digits.
    fn scan_digits(&mut self) -> Result<(), Error> {
        let start = self.offset;
        while let Some(b'0'..=b'9') = self.byte() {
            self.offset += 1;
        }
        if self.offset == start {
            return Err(syntax_error());
        }
        Ok(())
    }

    /// Consumes a number, and returns whether it is written as an integer.
    fn scan_number(&mut self) -> Result<bool, Error> {
        self.eat(b'-');
        if !self.eat(b'0') {
            self.scan_digits()?;
        }
        let integer_end = self.offset;
        if self.eat(b'.') {
            self.scan_digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            if !self.eat(b'+') {
                self.eat(b'-');
            }
            self.scan_digits()?;
        }
        Ok(self.offset == integer_end)
    }

    fn parse_number(&mut self) -> Result<Number, Error> {
        let start = self.offset;
        let is_integer = self.scan_number()?;
        let source = &self.text[start..self.offset];
        if is_integer {
            if let Ok(value) = source.parse() {
                return Ok(Number::Unsigned(value));
            }
            // `-0` is read as a float, which keeps its sign.
            if let Ok(value @ ..0) = source.parse::<i64>() {
                return Ok(Number::Signed(value));
            }
        }
        match source.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(Number::Float(value)),
            _ => Err(syntax_error()),
        }
    }
}

/// Takes the bytes after a backslash, and returns those after the escape, if it is a valid one.
fn after_escape(bytes: &[u8]) -> Option<&[u8]> {
    let (first, rest) = bytes.split_first()?;
    if *first == b'u' {
        let (digits, rest) = rest.split_at_checked(4)?;
        return digits.iter().all(u8::is_ascii_hexdigit).then_some(rest);
    }
    br#""\/bfnrt"#.contains(first).then_some(rest)
}

#[inline(never)]
fn unescape(quoted: &str) -> Result<String, Error> {
    match quoted.parse() {
        Ok(Value::String(contents)) => Ok(contents),
        _ => Err(syntax_error()),
    }
}
