//! Keeps each result in a file as soon as it is measured, so that a later run can go on from it.

use crate::error::Result;
use crate::files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// Eight hexadecimal digits that identify `value` in a file's name.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:08x}", hasher.finish() >> 32)
}

/// The result that is stored at `path`, if there is one.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn save(path: &Path, result: &impl Serialize) -> Result<()> {
    files::write(path, serde_json::to_vec(result)?)
}

/// Returns the result that is stored at `path`. If there is none, it is measured and stored first.
pub fn load_or_measure<T: Serialize + DeserializeOwned>(
    path: &Path,
    measure: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some(result) = load(path) {
        return Ok(result);
    }
    let result = measure()?;
    save(path, &result)?;
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_measured_once_and_a_failure_is_not_stored() {
        let folder = std::env::temp_dir().join(format!("accuracy-store-{}", std::process::id()));
        let path = folder.join("result.json");
        assert!(load_or_measure::<u32>(&path, || Err("failed".into())).is_err());
        assert_eq!(load_or_measure(&path, || Ok(1)).unwrap(), 1);
        assert_eq!(load_or_measure(&path, || Ok(2)).unwrap(), 1);
        fs::remove_dir_all(folder).unwrap();
    }
}
