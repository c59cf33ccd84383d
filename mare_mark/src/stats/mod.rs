//! Pure, seeded statistics.
