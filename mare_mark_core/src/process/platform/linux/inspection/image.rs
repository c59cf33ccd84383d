//! Finds where this process's executable and its shared libraries are in memory.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::slice;

/// Where the loader has put this process's executable.
#[derive(Clone, Default)]
pub(super) struct Image {
    /// What the loader added to each address that the linker assigned.
    pub base: usize,
    /// The memory that holds its machine code.
    pub code: Range<usize>,
}

impl Image {
    pub fn of_this_process() -> Self {
        let mut image = Self::default();
        // The executable is the first object.
        visit_objects(&mut |object| {
            image.base = object.dlpi_addr as usize;
            // SAFETY: the loader keeps this many program headers there while the object is loaded.
            let headers =
                unsafe { slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
            for header in headers {
                if header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_X != 0 {
                    let start = image.base + header.p_vaddr as usize;
                    let first = if image.code.is_empty() {
                        start
                    } else {
                        image.code.start
                    };
                    image.code = first..start + header.p_memsz as usize;
                }
            }
            false
        });
        image
    }
}

/// Returns the paths of the shared libraries that this process has loaded.
pub(super) fn library_paths() -> Vec<String> {
    let mut paths = Vec::new();
    visit_objects(&mut |object| {
        // SAFETY: the name of a loaded object is a valid C string.
        let name = unsafe { CStr::from_ptr(object.dlpi_name) }.to_string_lossy();
        // The executable has no name here, and the kernel's own library has no folder.
        if name.contains('/') && name != "/proc/self/exe" {
            paths.push(name.into_owned());
        }
        true
    });
    paths
}

type Visitor<'v> = &'v mut dyn FnMut(&libc::dl_phdr_info) -> bool;

/// Calls `visit` for each loaded object, until it returns `false`.
fn visit_objects(mut visit: Visitor<'_>) {
    unsafe extern "C" fn callback(
        object: *mut libc::dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid object, and the pointer that it was given below.
        unsafe { c_int::from(!(*visit.cast::<Visitor<'_>>())(&*object)) }
    }
    // SAFETY: `visit` outlives the call, and has the type that the callback casts it to.
    unsafe { libc::dl_iterate_phdr(Some(callback), (&raw mut visit).cast()) };
}
