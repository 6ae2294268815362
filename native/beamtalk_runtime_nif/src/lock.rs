//! File locks, which the operating system releases however a VM ends.

use rustler::{Binary, Resource, ResourceArc};
use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::os::unix::ffi::OsStrExt;

struct Lock {
    _file: File,
}

#[rustler::resource_impl]
impl Resource for Lock {}

#[rustler::nif(schedule = "DirtyIo")]
fn lock_file(path: Binary) -> Option<ResourceArc<Lock>> {
    let file = File::options().append(true).open(OsStr::from_bytes(&path)).ok()?;
    file.lock().ok()?;
    Some(ResourceArc::new(Lock { _file: file }))
}

#[rustler::nif(schedule = "DirtyIo")]
fn is_file_locked(path: Binary) -> bool {
    File::open(OsStr::from_bytes(&path))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
