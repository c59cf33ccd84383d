//! Writing and reading the record.
