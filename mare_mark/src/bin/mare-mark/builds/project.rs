//! Prepares one side of a comparison for Cargo, without writing to the user's files.
//!
//! The working tree is built where it is, unless it uses a harness that a drop-in replaces. Anything else
//! is built in a copy, whose files can be changed.

use super::alignment::aligning_flags;
use super::cargo::{BenchTarget, Cargo};
use super::cargo_options::CargoOptions;
use super::checkout::export;
use super::current_benches::use_benches_of;
use super::drop_in::{self, Additions, without_additions};
use super::file_tree::{FileTree, Source, update_text};
use super::git::{Repository, Revision, canonical};
use super::ignored_files::add_ignored;
use super::libtest;
use super::relocation::{relocate, without_dots};
use crate::error::Error;
use mare_mark::__command::{Matches, StoreError};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const LOCK_FILE: &str = "Cargo.lock";

/// The user's workspace.
pub(crate) struct Project {
    pub cargo: Cargo,
    /// The repository that it is in, or why there is none.
    repository: Result<Repository, String>,
    /// The folder that is copied. It is the root of the repository, or else of the workspace.
    root: PathBuf,
}

/// What to make one side of a comparison from.
#[derive(Default)]
pub(crate) struct SideRequest<'r> {
    /// It is `None` for the working tree.
    pub revision: Option<&'r Revision>,
    /// The options for Cargo that only this side has.
    pub options: CargoOptions,
    /// The side that was prepared first. Its lock file serves if this side has none.
    pub other: Option<&'r Side>,
    /// The side whose benches replace this side's own.
    pub benches_of: Option<&'r Side>,
}

/// One side of a comparison, ready to be built.
#[derive(Clone)]
pub(crate) struct Side {
    pub cargo: Cargo,
    /// The root of the repository, or of the copy of it.
    pub root: PathBuf,
    /// What messages call it.
    pub name: String,
    /// For a revision, the root of the working tree, none of whose packages may get into its build.
    pub(super) working_tree: Option<PathBuf>,
}

impl Side {
    /// Returns the root of the copy that is made in `folder`.
    pub fn root_in(folder: &Path) -> PathBuf {
        folder.join("tree")
    }
}

impl Project {
    pub fn find(matches: &Matches) -> Result<Self, Error> {
        let cargo = Cargo::current(matches)?;
        let repository = Repository::around(cargo.manifest.parent().unwrap_or(Path::new(".")));
        let root = match &repository {
            Ok(repository) => repository.root.clone(),
            Err(_) => canonical(&cargo.workspace_root())?,
        };
        Ok(Self {
            cargo,
            repository: repository.map_err(|error| error.to_string()),
            root,
        })
    }

    pub fn repository(&self) -> Result<&Repository, Error> {
        let repository = self.repository.as_ref();
        repository.map_err(|reason| Error::Failed(reason.clone()))
    }

    /// Returns the folder in which runs of the working tree keep their records and their report.
    pub fn output_folder(&self) -> PathBuf {
        without_dots(&self.cargo.target_directory()).join("mare_mark")
    }

    /// Returns the folder that holds the copies of the sides. Whoever uses it must lock it.
    pub fn copies_folder(&self) -> PathBuf {
        self.output_folder().join("compare")
    }

    /// Returns the folder for the copy of the newer side.
    pub fn current_folder(&self) -> PathBuf {
        self.copies_folder().join("current")
    }

    /// Tells the `command` of a target that was built in that copy where its package is in the working
    /// tree. A failure is then replayed there, and not in a copy that the user's fix has outdated.
    pub fn describe_original(&self, command: &mut Command, target: &BenchTarget) {
        if let Ok(package) = target
            .folder
            .strip_prefix(Side::root_in(&self.current_folder()))
        {
            let manifest = self.root.join(package).join("Cargo.toml");
            command.env("MARE_MARK_ORIGINAL_MANIFEST", manifest);
        }
    }

    /// Returns the working tree as it is, with the harnesses that it names.
    pub fn working_tree(&self) -> Side {
        Side {
            cargo: self.cargo.clone(),
            root: self.root.clone(),
            name: "the working tree".to_owned(),
            working_tree: None,
        }
    }

    /// Prepares the first side. It is copied into `folder` only if it must be.
    pub fn first_side(&self, request: &SideRequest<'_>, folder: &Path) -> Result<Side, Error> {
        if request.revision.is_some() || drop_in::is_needed(&self.cargo) {
            return self.copied_side(request, folder);
        }
        let mut side = self.working_tree();
        self.configure(&mut side.cargo, request)?;
        Ok(side)
    }

    /// Gives `cargo` a side's own options, and the flags with which its functions are aligned.
    fn configure(&self, cargo: &mut Cargo, request: &SideRequest<'_>) -> Result<(), Error> {
        cargo.options.add(&request.options);
        cargo.rustflags = aligning_flags(cargo, &self.copies_folder().join("alignment"))?;
        Ok(())
    }

    /// Prepares a side in `folder`.
    pub fn copied_side(&self, request: &SideRequest<'_>, folder: &Path) -> Result<Side, Error> {
        let root = Side::root_in(folder);
        let manifest = self.relative(&self.cargo.manifest)?;
        let workspace = self.relative(&self.cargo.workspace_root())?;
        let mut tree = self.files(request.revision, folder)?;
        let name = request
            .revision
            .map_or(self.working_tree().name, |it| it.name.clone());
        if !tree.files.contains_key(&manifest) {
            return Err(Error::Failed(format!(
                "{name} has no {}",
                manifest.display()
            )));
        }
        relocate(&mut tree, &manifest, &self.root, &root);
        libtest::convert(&mut tree);
        if let Some(current) = request.benches_of {
            for package in current.cargo.packages() {
                use_benches_of(package, &current.root, &mut tree, &root)?;
            }
        }

        // The additions and the lock file are brought up to date once Cargo has read the manifests.
        // Until then they stay, since writing them twice would make Cargo rebuild.
        let is_own_lock = |path: &Path| {
            path.ends_with(LOCK_FILE) && path.parent().is_some_and(|it| manifest.starts_with(it))
        };
        let (locks, files) = (tree.files.into_iter()).partition(|it| is_own_lock(&it.0));
        let (locks, mut tree) = (FileTree { files: locks }, FileTree { files });
        keep_additions(&mut tree, &root);
        let target = workspace.join("target");
        tree.files.retain(|path, _| !path.starts_with(&target));
        tree.write(&root)?;
        let mut cargo = self
            .cargo
            .for_copy(root.join(manifest), root.join(target), folder)?;
        self.configure(&mut cargo, request)?;

        let own_lock = cargo.workspace_root().join(LOCK_FILE);
        let own_lock = locks.text(own_lock.strip_prefix(&root).unwrap_or(&own_lock));
        // If no lock file is committed, both builds should still get the same dependencies.
        let other = request.other.map_or(&self.cargo, |it| &it.cargo);
        let lock = own_lock.or(fs::read_to_string(other.workspace_root().join(LOCK_FILE)).ok());
        let additions = drop_in::install(&cargo, &self.copies_folder().join("drop-in"))?;
        // This changes the hashes in symbols, and with them how rustc divides a crate. So beside a working
        // tree that is built in place, it is done only for a revision that is built differently anyway.
        cargo.ignores_lints =
            drop_in::has_any(&additions) || request.other.is_none_or(|it| it.cargo.ignores_lints);
        apply_additions(&mut cargo, &additions, lock.unwrap_or_default(), folder)?;
        let working_tree = request.revision.map(|_| self.root.clone());
        Ok(Side {
            cargo,
            root,
            name,
            working_tree,
        })
    }

    fn relative(&self, path: &Path) -> Result<PathBuf, Error> {
        let real = canonical(path)?;
        let relative = real.strip_prefix(&self.root).map(Path::to_owned);
        relative.map_err(|_| {
            let (path, root) = (path.display(), self.root.display());
            Error::Failed(format!("{path} is not in the repository {root}"))
        })
    }

    /// Lists the files of a revision, or of the working tree. Either gets what git ignores in the
    /// working tree.
    fn files(&self, revision: Option<&Revision>, folder: &Path) -> Result<FileTree, Error> {
        let mut ignored = match &self.repository {
            Ok(repository) => repository.ignored_paths()?,
            Err(_) => Vec::new(),
        };
        ignored.sort();
        let target = canonical(&self.cargo.target_directory()).ok();
        let is_build_output = |path: &Path| {
            let full = self.root.join(path);
            target.as_ref() == Some(&full) || full.join("CACHEDIR.TAG").exists()
        };
        let mut tree = FileTree::default();
        if let Some(revision) = revision {
            let checkout = folder.join("checkout");
            for file in export(&self.root, &revision.commit, &checkout, folder)? {
                let path = file.strip_prefix(&checkout).unwrap_or(&file).to_owned();
                tree.files.insert(path, Source::File(file));
            }
        } else {
            tree.add_all(&self.root, Path::new(""), &|path| {
                let is_ignored = ignored
                    .binary_search_by(|it| it.as_path().cmp(path))
                    .is_ok();
                path.ends_with(".git") || is_build_output(path) || is_ignored
            })?;
        }
        for path in ignored {
            // Joining the components again drops the slash with which git ends a folder.
            let path: PathBuf = path.components().collect();
            let is_other_lock = revision.is_some() && path.ends_with(LOCK_FILE);
            if !path.ancestors().any(is_build_output) && !is_other_lock {
                add_ignored(&mut tree, &self.root, path);
            }
        }
        Ok(tree)
    }
}

/// Leaves the additions in each manifest of the copy in `root`, if nothing else in it has changed.
fn keep_additions(tree: &mut FileTree, root: &Path) {
    let manifests = tree.files.keys().filter(|it| it.ends_with("Cargo.toml"));
    for path in manifests.cloned().collect::<Vec<_>>() {
        if let Ok(old) = fs::read_to_string(root.join(&path))
            && tree.text(&path).as_deref() == Some(without_additions(&old))
        {
            tree.set_text(path, old);
        }
    }
}

/// Makes `addition` the only text that is added to a manifest.
fn set_addition(manifest: &Path, addition: &str) -> Result<(), StoreError> {
    let text = fs::read_to_string(manifest).map_err(StoreError::io("read", manifest))?;
    update_text(manifest, format!("{}{addition}", without_additions(&text)))
}

/// Adds to the manifests of the copy in `folder`, and has the copy start from the text of a `lock` file.
fn apply_additions(
    cargo: &mut Cargo,
    additions: &Additions,
    mut lock: String,
    folder: &Path,
) -> Result<(), Error> {
    let lock_file = cargo.workspace_root().join(LOCK_FILE);
    // Cargo adds the drop-in's dependencies to the lock file. They are kept for as long as the file
    // that it started from is the same.
    let origin = folder.join("original.lock");
    let is_lock_current =
        lock_file.exists() && fs::read_to_string(&origin).is_ok_and(|it| it == lock);
    let original = lock.clone();
    let is_checked = drop_in::has_any(additions) && cargo.options.take_locked();
    if is_checked {
        for manifest in additions.keys() {
            set_addition(manifest, "")?;
        }
        update_text(&lock_file, lock.clone())?;
        cargo.check_lock_file()?;
    }
    if drop_in::has_any(additions) {
        lock = drop_in::without_replaced(&lock);
    }
    for (manifest, addition) in additions {
        set_addition(manifest, addition)?;
    }
    if is_checked || !is_lock_current {
        update_text(&lock_file, lock)?;
    }
    Ok(update_text(&origin, original)?)
}
