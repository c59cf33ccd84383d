//! Tests that the files which each release stored can still be read. Files may be added to this
//! folder, but those in it are never rewritten.

mod contains;
mod release_0_1;
mod release_0_2;
