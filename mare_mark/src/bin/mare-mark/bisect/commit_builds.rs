//! Builds the bench targets of a commit, and keeps them so that no commit is built twice.

use crate::builds::{
    BenchTarget, Built, Cargo, CargoOptions, Project, Revision, Side, SideRequest,
    build_counterparts, build_current, saved, share_dependencies,
};
use crate::error::Error;
use crate::streams::eprint_line;
use mare_mark::__command::build_id;
use mare_mark::generator::stable_fingerprint;
use std::fs;
use std::path::PathBuf;

/// The names of the two copies that commits are built in. The older of two commits gets the first.
const COPIES: [&str; 2] = ["baseline", "current"];

/// A bench target of one commit.
#[derive(Clone)]
pub(super) struct CommitTarget {
    pub target: BenchTarget,
    /// How Cargo runs it, unless it was saved.
    pub cargo: Option<Cargo>,
}

pub(super) struct CommitBuilds<'p> {
    project: &'p Project,
    /// The side whose benches every commit gets.
    benches_of: Option<Side>,
    /// The newest commit and what was built of it, from which the other copy gets its dependencies.
    newest: (Side, Built),
    newest_revision: Revision,
    /// The folder of saved builds, which has one for each commit.
    pub folder: PathBuf,
}

impl<'p> CommitBuilds<'p> {
    /// Builds the `newest` commit. If `shares_benches`, every commit gets the working tree's bench files.
    ///
    /// The builds of an earlier bisection are used if this one comes out the same as it did then. So
    /// they are not if the compiler, an option or a dependency has changed.
    pub fn start(
        project: &'p Project,
        newest: &Revision,
        names: &[&str],
        shares_benches: bool,
    ) -> Result<Self, Error> {
        let benches_of = shares_benches.then(|| project.working_tree());
        let request = SideRequest {
            revision: Some(newest),
            benches_of: benches_of.as_ref(),
            ..SideRequest::default()
        };
        let folder = project.copies_folder();
        let mut side = project.copied_side(&request, &folder.join(COPIES[1]))?;
        eprint_line(&format!("building {}", newest.name));
        let built = build_current(&mut side, names)?;
        let mut key = format!("{} {shares_benches}", newest.commit);
        for target in &built.targets {
            key += &build_id(&target.executable)?;
        }
        let all = folder.join("bisect");
        let own = all.join(&stable_fingerprint(&key)[7..23]);
        if !own.exists() {
            // They only take space, so a failure to remove them does not matter.
            let _ = fs::remove_dir_all(&all);
        }
        let builds = Self {
            project,
            benches_of,
            newest: (side, built),
            newest_revision: newest.clone(),
            folder: own,
        };
        for target in builds.newest_targets() {
            builds.save(newest, target, &builds.newest.0)?;
        }
        Ok(builds)
    }

    pub fn newest_targets(&self) -> &[BenchTarget] {
        &self.newest.1.targets
    }

    /// Returns the counterpart of `wanted` in a commit, which is the older of two if `position` is 0.
    /// It is `None` if the commit lacks it or does not build.
    pub fn target(
        &self,
        revision: &Revision,
        wanted: &BenchTarget,
        position: usize,
    ) -> Result<Option<CommitTarget>, Error> {
        let is_wanted = |it: &BenchTarget| it.suite() == wanted.suite();
        let load = || {
            let all = saved::load_all(&self.folder.join(&revision.commit), &self.newest.0.root)?;
            let target = all.into_iter().find(is_wanted);
            Ok::<_, Error>(target.map(|target| CommitTarget {
                target,
                cargo: None,
            }))
        };
        if let Some(target) = load()? {
            return Ok(Some(target));
        }
        // What can be saved is all built in one copy, so that the other stays at the newest commit.
        let mut copy = saved::why_not_movable(wanted).map_or(0, |_| position);
        let (side, target) = loop {
            let (side, built) = match self.build(revision, wanted, COPIES[copy]) {
                Ok(built) => built,
                Err(Error::Failed(reason)) => {
                    eprint_line(&format!("skipping {}: {reason}", revision.name));
                    return Ok(None);
                }
                Err(error) => return Err(error),
            };
            let Some(target) = built.targets.into_iter().find(is_wanted) else {
                return Ok(None);
            };
            if copy == position || saved::why_not_movable(&target).is_none() {
                break (side, target);
            }
            copy = position;
        };
        self.save(revision, &target, &side)?;
        let cargo = Some(side.cargo.running_only(&target));
        Ok(load()?.or(Some(CommitTarget { target, cargo })))
    }

    /// Gives the first copy the files of the newest commit. A saved build may read data from the folder
    /// that it was compiled in, and all must read the same.
    pub fn restore_newest_files(&self) -> Result<(), Error> {
        self.prepare(&self.newest_revision, COPIES[0]).map(drop)
    }

    fn prepare(&self, revision: &Revision, copy: &str) -> Result<Side, Error> {
        let request = SideRequest {
            revision: Some(revision),
            other: Some(&self.newest.0),
            benches_of: self.benches_of.as_ref(),
            options: CargoOptions::quiet(),
        };
        let folder = self.project.copies_folder().join(copy);
        self.project.copied_side(&request, &folder)
    }

    fn build(
        &self,
        revision: &Revision,
        wanted: &BenchTarget,
        copy: &str,
    ) -> Result<(Side, Built), Error> {
        eprint_line(&format!("building {}", revision.name));
        let mut side = self.prepare(revision, copy)?;
        if !(side.cargo.packages_with(&wanted.name)).contains(&wanted.package) {
            return Err(Error::Failed(format!(
                "it has no target {}",
                wanted.suite()
            )));
        }
        share_dependencies(&self.newest.1, &self.newest.0, &side);
        let built = build_counterparts(&mut side, &self.newest.1, &[wanted])?;
        Ok((side, built))
    }

    fn save(&self, revision: &Revision, target: &BenchTarget, side: &Side) -> Result<(), Error> {
        if saved::why_not_movable(target).is_some() {
            return Ok(());
        }
        saved::save(target, &side.root, &self.folder.join(&revision.commit))
    }
}
