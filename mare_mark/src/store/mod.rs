//! Records, reports and kept builds on disk.
