//! Shows a process other files at some paths than the rest of the system sees there.
//!
//! The process gets a mount namespace of its own, in which each file is mounted over its path. The
//! namespace ends with the process, so nothing on disk changes.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{io, ptr};

/// Has the process of `command` find the first file of each pair at the second path.
pub(crate) fn replace_files(command: &mut Command, pairs: &[[PathBuf; 2]]) -> io::Result<()> {
    let c_path = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let mut mounts = Vec::new();
    for [file, path] in pairs {
        mounts.push((c_path(file)?, c_path(path)?));
    }
    // SAFETY: These two functions take nothing, and cannot fail.
    let ids = unsafe { [libc::geteuid(), libc::getegid()] };
    let [users, groups] = ids.map(|id| format!("{id} {id} 1"));
    let enter_namespace = move || {
        // Only root may make the namespace directly. Others need one for users too, and keep their ids.
        if unshare(libc::CLONE_NEWNS).is_err() {
            unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &users)?;
            write(c"/proc/self/gid_map", &groups)?;
        }
        // Without this, the mounts would spread to the namespace that this one is a copy of.
        mount(c"none", c"/", libc::MS_REC | libc::MS_SLAVE)?;
        mounts
            .iter()
            .try_for_each(|(file, path)| mount(file, path, libc::MS_BIND))
    };
    // SAFETY: The closure only makes system calls. It neither allocates nor takes a lock.
    unsafe { command.pre_exec(enter_namespace) };
    Ok(())
}

/// Tries [`replace_files`] in a process that ends at once, since many systems forbid it.
pub(crate) fn can_replace_files(pairs: &[[PathBuf; 2]]) -> io::Result<()> {
    let mut command = Command::new("/proc/self/exe");
    replace_files(&mut command, pairs)?;
    // SAFETY: `_exit` may be called between `fork` and `exec`.
    unsafe { command.pre_exec(|| libc::_exit(0)) };
    command.status().map(drop)
}

fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

fn unshare(flags: libc::c_int) -> io::Result<()> {
    // SAFETY: The call takes no pointer.
    check(unsafe { libc::unshare(flags) }).map(drop)
}

fn mount(source: &CStr, target: &CStr, flags: libc::c_ulong) -> io::Result<()> {
    let (source, target) = (source.as_ptr(), target.as_ptr());
    // SAFETY: Both paths end in a zero, and these flags need no type of file system and no data.
    check(unsafe { libc::mount(source, target, ptr::null(), flags, ptr::null()) }).map(drop)
}

/// Writes a short text to a file, which is closed when the process executes its program.
fn write(path: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: The path ends in a zero.
    let file = check(unsafe { libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC) })?;
    // SAFETY: The pointer and the length are those of `text`.
    check(unsafe { libc::write(file, text.as_ptr().cast(), text.len()) } as libc::c_int).map(drop)
}
