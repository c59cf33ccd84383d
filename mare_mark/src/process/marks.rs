//! A worker's position, in memory that its supervisor can still read once the worker is dead.
//!
//! Kept builds write it too, so the layout is part of the worker protocol: six native words, which are a count of
//! marks, the role, the participant, the dataset, the step and, from the supervisor, one more than the venue's core.
//! A later supervisor may append words, so a worker accepts a longer file.

use super::platform;
use crate::model::Role;
use crate::runner::payload::Position;
use memmap2::MmapRaw;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

type Words = [AtomicU32; 6];

const PREFIX: &str = "mare-mark-";

/// By their codes. A file of zeros says that the worker is starting.
const ROLES: [Role; 6] = [
    Role::Startup,
    Role::Generator,
    Role::Fixture,
    Role::Oracle,
    Role::Check,
    Role::Implementation,
];

pub(super) struct Marks(MmapRaw);

/// The name through which a worker finds its marks. Dropping it removes the file.
pub(super) struct MarksFile(pub PathBuf);

impl Drop for MarksFile {
    fn drop(&mut self) {
        // A worker that started has removed it already.
        let _ = fs::remove_file(&self.0);
    }
}

fn prefix_of(supervisor: u32) -> String {
    format!("{PREFIX}{supervisor:08x}-")
}

impl Marks {
    /// Fresh marks. Every path has the same length, so that every worker's arguments take the same memory.
    pub fn create() -> io::Result<(Self, MarksFile)> {
        let moment = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos() as u64;
        let name = format!("{}{moment:016x}", prefix_of(std::process::id()));
        let create_in = |folder: &Path| {
            let path = folder.join(&name);
            let mut file = File::create_new(&path).map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("cannot create {}: {error}", path.display()),
                )
            })?;
            let named = MarksFile(path);
            file.write_all(&[0; size_of::<Words>()])?;
            Ok((Self(MmapRaw::map_raw(&file)?), named))
        };
        let in_memory =
            platform::MEMORY_FOLDER.and_then(|folder| create_in(Path::new(folder)).ok());
        in_memory.map_or_else(|| create_in(&std::env::temp_dir()), Ok)
    }

    /// Removes the files of a supervisor that was killed while a worker was starting.
    pub fn remove_all(supervisor: u32) {
        let folders = platform::MEMORY_FOLDER
            .map(PathBuf::from)
            .into_iter()
            .chain([std::env::temp_dir()]);
        let (entries, prefix) = (
            folders.flat_map(fs::read_dir).flatten().flatten(),
            prefix_of(supervisor),
        );
        for entry in
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        {
            drop(MarksFile(entry.path()));
        }
    }

    /// The marks that the supervisor made.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        let is_ours = path
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
        if !is_ours || file.metadata()?.len() < size_of::<Words>() as u64 {
            return Err(io::Error::other(format!(
                "{} was not made by a supervisor",
                path.display()
            )));
        }
        // Nothing is left behind now, even if the supervisor is killed.
        drop(MarksFile(path.to_owned()));
        MmapRaw::map_raw(&file).map(Self)
    }

    #[allow(unsafe_code)]
    fn words(&self) -> &Words {
        // SAFETY: a map is aligned to a page and covers a whole one, and it lives as long as `self`. Every bit pattern
        // is a valid word, and both processes touch the words through atomics only.
        unsafe { &*self.0.as_ptr().cast::<Words>() }
    }

    pub fn set(&self, position: Position) {
        let [ticks, role, participant, dataset, step, _] = self.words();
        role.store(
            ROLES
                .iter()
                .position(|known| *known == position.role)
                .unwrap_or(0) as u32,
            Relaxed,
        );
        participant.store(position.participant, Relaxed);
        dataset.store(position.dataset, Relaxed);
        step.store(position.step, Relaxed);
        ticks.store(ticks.load(Relaxed).wrapping_add(1), Relaxed);
    }

    pub fn set_venue(&self, core: Option<u32>) {
        self.words()[5].store(core.map_or(0, |core| core + 1), Relaxed);
    }

    /// The core on which the worker is to wait for requests.
    pub fn venue(&self) -> Option<u32> {
        self.words()[5].load(Relaxed).checked_sub(1)
    }

    /// Changes whenever the worker moves on.
    pub fn ticks(&self) -> u32 {
        self.words()[0].load(Relaxed)
    }

    pub fn position(&self) -> Position {
        let [_, role, participant, dataset, step, _] =
            self.words().each_ref().map(|word| word.load(Relaxed));
        Position {
            role: ROLES.get(role as usize).copied().unwrap_or_default(),
            participant,
            dataset,
            step,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_outlives_its_writer_and_its_file() {
        let (ours, file) = Marks::create().unwrap();
        let path = file.0.clone();
        assert_eq!(ours.position(), Position::STARTUP);
        let theirs = Marks::open(&path).unwrap();
        for (step, role) in (1..).zip(ROLES) {
            let position = Position {
                role,
                participant: 7,
                dataset: 9,
                step,
            };
            theirs.set(position);
            assert_eq!((ours.position(), ours.ticks()), (position, step));
        }
        drop(theirs);
        assert_eq!(
            (ours.position().role, path.exists()),
            (Role::Implementation, false)
        );
    }
}
