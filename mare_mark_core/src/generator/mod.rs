//! Makes reproducible inputs. This module has generators, the seeds and random numbers that they
//! use, and the fingerprints that identify what they make.
//!
//! ```
//! use mare_mark::generator::{Context, DatasetKey, Generator, context, dataset_seed};
//!
//! let dice = Generator::canonical("dice", 1, |cx: &mut Context| {
//!     (0..cx.scale()).map(|_| cx.rng().range(1..=6)).collect::<Vec<u8>>()
//! });
//! let seed = dataset_seed(42, "sum", "100", 0);
//! let key = DatasetKey::new(100, 0);
//! let roll = || dice.generate(&mut context(seed, "games", "sum", key, dice.id(), dice.version()));
//! assert_eq!(roll(), roll());
//! ```

mod context;
mod definition;
mod encoding;
mod error;
mod fingerprint;
mod rng;
mod seed;
mod uniform;
mod xoshiro;

pub use context::{Context, DatasetKey, context};
pub use definition::Generator;
pub use error::FingerprintError;
pub(crate) use fingerprint::Digest;
pub use fingerprint::{canonical_fingerprint, stable_fingerprint};
pub use rng::Rng;
pub use seed::{dataset_seed, derive_seed, measurement_seed};
pub use uniform::Uniform;
