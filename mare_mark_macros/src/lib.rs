//! The attributes of `mare_mark`.
