//! Shares a worker's progress with the supervisor, through a small memory-mapped file.
//!
//! Before each step of the user's code, the worker writes which code it is about to run and adds
//! one to a counter. The supervisor watches the counter to detect a hang. It can still read the
//! position after the worker has died, and so can attribute a crash.

use super::platform;
use crate::model::Role;
use crate::runner::payload::Position;
use memmap2::MmapRaw;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process};

const FILE_PREFIX: &str = "mare-mark-";

/// The contents of the file: six 32-bit words in the machine's byte order.
///
/// Kept builds write to it too, so this layout is part of the worker protocol. A later version of
/// the supervisor may append words, so a worker accepts a longer file.
#[repr(C)]
struct Layout {
    /// How many positions the worker has published. It wraps around.
    count: AtomicU32,
    /// An index into [`ROLES`].
    role: AtomicU32,
    participant: AtomicU32,
    dataset: AtomicU32,
    step: AtomicU32,
    /// One more than the number of the core that the worker should wait on, or 0 for any core. This
    /// is the only word that the supervisor writes.
    waiting_core: AtomicU32,
}

/// The roles in the order of their codes. A new file is all zeros, which reads as `Startup`.
const ROLES: [Role; 6] = [
    Role::Startup,
    Role::Generator,
    Role::Fixture,
    Role::Oracle,
    Role::Check,
    Role::Implementation,
];

/// The file through which a new worker finds the shared memory. Dropping this removes the file.
pub(super) struct ProgressFile {
    pub path: PathBuf,
}

impl ProgressFile {
    /// Removes the files of the supervisor with this process id. A supervisor leaves one behind if
    /// it is killed while a worker is starting.
    #[cfg(unix)]
    pub fn remove_all_of(supervisor: u32) {
        let prefix = file_prefix_of(supervisor);
        let remove_in = |folder: &Path| {
            let Ok(entries) = fs::read_dir(folder) else {
                return;
            };
            for entry in entries.flatten() {
                if entry.file_name().to_string_lossy().starts_with(&prefix) {
                    let _ = fs::remove_file(entry.path());
                }
            }
        };
        if let Some(folder) = platform::MEMORY_FOLDER {
            remove_in(Path::new(folder));
        }
        remove_in(&env::temp_dir());
    }
}

impl Drop for ProgressFile {
    fn drop(&mut self) {
        // If the worker started, it has already removed the file.
        let _ = fs::remove_file(&self.path);
    }
}

fn file_prefix_of(supervisor: u32) -> String {
    format!("{FILE_PREFIX}{supervisor:08x}-")
}

/// One process's view of the memory that the supervisor and a worker share.
pub(super) struct SharedProgress(MmapRaw);

impl SharedProgress {
    /// Creates the memory for a new worker. The supervisor calls this.
    ///
    /// Every file name has the same length, so that every worker's arguments take the same amount
    /// of memory.
    pub fn create() -> io::Result<(Self, ProgressFile)> {
        let nanoseconds = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos() as u64;
        let name = format!("{}{nanoseconds:016x}", file_prefix_of(process::id()));
        if let Some(folder) = platform::MEMORY_FOLDER
            && let Ok(created) = Self::create_at(Path::new(folder).join(&name))
        {
            return Ok(created);
        }
        Self::create_at(env::temp_dir().join(&name))
    }

    fn create_at(path: PathBuf) -> io::Result<(Self, ProgressFile)> {
        let mut file = File::create_new(&path).map_err(|error| {
            let message = format!("cannot create {}: {error}", path.display());
            io::Error::new(error.kind(), message)
        })?;
        let progress_file = ProgressFile { path };
        file.write_all(&[0; size_of::<Layout>()])?;
        Ok((Self(MmapRaw::map_raw(&file)?), progress_file))
    }

    /// Maps the file that the supervisor created, and removes it. A worker calls this.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        let has_prefix = path
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(FILE_PREFIX));
        if !has_prefix || file.metadata()?.len() < size_of::<Layout>() as u64 {
            return Err(io::Error::other(format!(
                "{} is not a progress file of mare_mark",
                path.display()
            )));
        }
        // Removing the file now means that it is not left behind if the supervisor is killed.
        let _ = fs::remove_file(path);
        MmapRaw::map_raw(&file).map(Self)
    }

    #[allow(unsafe_code)]
    fn layout(&self) -> &Layout {
        // SAFETY: a mapping is aligned to a page, covers at least one page, and lives as long as
        // `self`. Every bit pattern is a valid `Layout`, and both processes access it atomically.
        unsafe { &*self.0.as_ptr().cast::<Layout>() }
    }

    /// Records that the worker is about to run the code at `position`.
    pub fn publish(&self, position: Position) {
        let layout = self.layout();
        let role = ROLES.iter().position(|role| *role == position.role);
        layout.role.store(role.unwrap_or(0) as u32, Relaxed);
        layout.participant.store(position.participant, Relaxed);
        layout.dataset.store(position.dataset, Relaxed);
        layout.step.store(position.step, Relaxed);
        layout.count.store(self.count().wrapping_add(1), Relaxed);
    }

    /// The position that the worker published last.
    pub fn position(&self) -> Position {
        let layout = self.layout();
        let role = ROLES.get(layout.role.load(Relaxed) as usize);
        Position {
            role: role.copied().unwrap_or_default(),
            participant: layout.participant.load(Relaxed),
            dataset: layout.dataset.load(Relaxed),
            step: layout.step.load(Relaxed),
        }
    }

    /// A counter that changes whenever the worker publishes a position.
    pub fn count(&self) -> u32 {
        self.layout().count.load(Relaxed)
    }

    /// Tells the worker on which core to wait for requests.
    pub fn set_waiting_core(&self, core: Option<u32>) {
        let word = core.map_or(0, |core| core + 1);
        self.layout().waiting_core.store(word, Relaxed);
    }

    /// The core on which the worker should wait for requests.
    pub fn waiting_core(&self) -> Option<u32> {
        self.layout().waiting_core.load(Relaxed).checked_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_outlives_its_writer_and_its_file() {
        let (supervisor, file) = SharedProgress::create().unwrap();
        assert_eq!(supervisor.position(), Position::STARTUP);
        let worker = SharedProgress::open(&file.path).unwrap();
        for (step, role) in (1..).zip(ROLES) {
            let position = Position {
                role,
                participant: 7,
                dataset: 9,
                step,
            };
            worker.publish(position);
            assert_eq!(
                (supervisor.position(), supervisor.count()),
                (position, step)
            );
        }
        drop(worker);
        assert_eq!(supervisor.position().role, Role::Implementation);
        // Windows may keep the name of a removed file until the file is closed.
        drop(supervisor);
        assert!(!file.path.exists());
    }

    #[test]
    fn the_words_are_in_the_order_of_the_worker_protocol() {
        let (progress, file) = SharedProgress::create().unwrap();
        progress.publish(Position {
            role: Role::Fixture,
            participant: 3,
            dataset: 4,
            step: 5,
        });
        progress.set_waiting_core(Some(5));
        let expected = [1, 2, 3, 4, 5, 6].map(u32::to_ne_bytes).concat();
        assert_eq!(fs::read(&file.path).unwrap(), expected);
    }
}
