//! Works out which two builds `compare` is asked for, and builds, saves or loads them.

use crate::builds::{
    BenchTarget, CargoOptions, Pair, Project, Revision, Side, SideRequest, build_current,
    build_pairs, counterpart, older_and_newer, saved,
};
use crate::common_options::{CURRENT_BENCHES, set_output_folder};
use crate::error::Error;
use crate::streams::eprint_line;
use mare_mark::__command::{Matches, StoreError, write_atomically};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

/// The file in a folder of saved builds that says what they were built from.
const DESCRIPTION_FILE: &str = "description.txt";

/// What one side is made from.
struct Origin {
    /// It is `None` for the working tree.
    revision: Option<Revision>,
    options: CargoOptions,
}

impl Origin {
    fn request(&self) -> SideRequest<'_> {
        SideRequest {
            revision: self.revision.as_ref(),
            options: self.options.clone(),
            ..SideRequest::default()
        }
    }
}

/// The two sides of a comparison.
pub(super) struct Sides<'m> {
    matches: &'m Matches,
    project: Project,
    current: Origin,
    baseline: Origin,
}

impl<'m> Sides<'m> {
    /// Returns whether the command line says how the two sides differ.
    pub fn are_named(matches: &Matches) -> bool {
        ["revision", "baseline-args", "current-args"]
            .iter()
            .any(|it| matches.has(it))
    }

    pub fn new(matches: &'m Matches) -> Result<Self, Error> {
        let [old, new] = match matches.text("revision") {
            Some(text) => older_and_newer(text)?,
            None if Self::are_named(matches) => [None, None],
            None => {
                let message = "name a revision to compare with, such as HEAD, or give the two \
                    builds different options with --baseline-args or --current-args";
                return Err(Error::Usage(message.to_owned()));
            }
        };
        if matches.has("builds") && matches.has("save-builds") {
            let message = "--builds cannot be used with --save-builds";
            return Err(Error::Usage(message.to_owned()));
        }
        let project = Project::find(matches)?;
        let origin = |name: Option<&str>, option| {
            Ok::<_, Error>(Origin {
                revision: name
                    .map(|it| project.repository()?.revision(it))
                    .transpose()?,
                options: CargoOptions::of_side(matches, option)?,
            })
        };
        Ok(Self {
            baseline: origin(old, "baseline-args")?,
            current: origin(new, "current-args")?,
            matches,
            project,
        })
    }

    /// Returns the folder that holds the copies of the sides.
    pub fn folder(&self) -> PathBuf {
        self.project.copies_folder()
    }

    pub fn baseline_name(&self) -> &str {
        let revision = self.baseline.revision.as_ref();
        revision.map_or("the baseline", |it| &it.name)
    }

    /// Tells a bench's `command` what the sides were built from, and where its results go.
    pub fn describe(&self, command: &mut Command, target: &BenchTarget) {
        self.project.describe_original(command, target);
        set_output_folder(command, &self.project.output_folder());
        match &self.baseline.revision {
            Some(revision) => revision.describe_baseline(command),
            None => _ = command.env("MARE_MARK_BASELINE_LABEL", "baseline"),
        }
        if let Some(revision) = &self.current.revision {
            revision.describe_current(command);
        }
    }

    /// Returns the targets to measure, and whether every target could be built.
    pub fn pairs(&self) -> Result<(Vec<Pair>, bool), Error> {
        let folder = |option| {
            self.matches
                .value(option)
                .and_then(|it| path::absolute(it).ok())
        };
        let request = self.current.request();
        let mut current = (self.project).first_side(&request, &self.project.current_folder())?;
        if let Some(folder) = folder("builds") {
            return Ok((self.load(&folder, &current)?, true));
        }
        eprint_line(&format!("building {}", current.name));
        let built = build_current(&mut current, &self.matches.texts("bench"))?;
        let is_current_complete = built.is_complete;
        let mut baseline = self.prepare_baseline(&current)?;
        eprint_line(&format!("building {}", baseline.name));
        let result = build_pairs(built, &current, &mut baseline);
        if matches!(result, Err(Error::Failed(_)) | Ok((_, false)))
            && !self.matches.has(CURRENT_BENCHES.name)
        {
            eprint_line(
                "note: if only the older bench files fail to build, pass --current-benches to \
                 use the newer ones in both builds",
            );
        }
        let (pairs, is_complete) = result?;
        if let Some(folder) = folder("save-builds") {
            self.save(&pairs, &current, &folder)?;
        }
        Ok((pairs, is_current_complete && is_complete))
    }

    fn prepare_baseline(&self, current: &Side) -> Result<Side, Error> {
        let request = SideRequest {
            other: Some(current),
            benches_of: self.matches.has(CURRENT_BENCHES.name).then_some(current),
            ..self.baseline.request()
        };
        let mut side = (self.project).copied_side(&request, &self.folder().join("baseline"))?;
        self.baseline_name().clone_into(&mut side.name);
        Ok(side)
    }

    /// Names the commits of the sides. Saved builds serve only the same ones.
    fn description(&self) -> String {
        let head = self
            .project
            .repository()
            .and_then(|it| it.revision("HEAD"))
            .ok();
        let [old, new] = [&self.baseline, &self.current].map(|side| {
            let revision = side.revision.as_ref().or(head.as_ref());
            revision.map_or("", |it| &it.commit)
        });
        format!("{old}..{new}")
    }

    fn save(&self, pairs: &[Pair], current: &Side, folder: &Path) -> Result<(), Error> {
        let description = folder.join(DESCRIPTION_FILE);
        if description.exists() {
            for side in ["current", "baseline"] {
                // Either may be missing.
                let _ = fs::remove_dir_all(folder.join(side));
            }
        } else if fs::read_dir(folder).is_ok_and(|mut it| it.next().is_some()) {
            let folder = folder.display();
            return Err(Error::Usage(format!(
                "--save-builds: {folder} holds other files; name a new or empty folder"
            )));
        }
        let mut builds = Vec::new();
        for pair in pairs {
            builds.push(("current", pair.target.clone()));
            if let Some(executable) = &pair.baseline {
                let mut old = pair.target.clone();
                old.executable.clone_from(executable);
                builds.push(("baseline", old));
            }
        }
        if let Some(reason) = builds.iter().find_map(|it| saved::why_not_movable(&it.1)) {
            return Err(Error::Failed(format!(
                "the builds cannot be saved: {reason}; choose the other targets with --bench"
            )));
        }
        for (side, target) in builds {
            saved::save(&target, &current.root, &folder.join(side))?;
        }
        write_atomically(&description, self.description().as_bytes())?;
        eprint_line(&format!("saved the builds in {}", folder.display()));
        Ok(())
    }

    fn load(&self, folder: &Path, current: &Side) -> Result<Vec<Pair>, Error> {
        let file = folder.join(DESCRIPTION_FILE);
        let saved = fs::read_to_string(&file).map_err(StoreError::io("read", &file))?;
        let (wanted, place) = (self.description(), folder.display());
        if saved != wanted {
            return Err(Error::Usage(format!(
                "the builds in {place} are of {saved}, and this comparison is of {wanted}"
            )));
        }
        // The baseline may read its data from the folder that it was compiled in.
        self.prepare_baseline(current)?;
        let old = saved::load_all(&folder.join("baseline"), &current.root)?;
        let (mut pairs, names) = (Vec::new(), self.matches.texts("bench"));
        for target in saved::load_all(&folder.join("current"), &current.root)? {
            if names.is_empty() || names.contains(&target.name.as_str()) {
                pairs.push(Pair {
                    baseline: counterpart(&target, &old).map(|it| it.executable.clone()),
                    cargo: None,
                    target,
                });
            }
        }
        if pairs.is_empty() {
            return Err(Error::Usage(format!(
                "{place} has none of these bench targets"
            )));
        }
        Ok(pairs)
    }
}
