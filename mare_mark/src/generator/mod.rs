//! Reproducible inputs: seeds, the random stream and fingerprints.
