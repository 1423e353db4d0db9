//! The steps of replacing a file that differ between systems.

use std::{
    io,
    path::Path,
    thread,
    time::{Duration, Instant},
};

const PATIENCE: Duration = Duration::from_secs(2);

/// Gives `to` the owner and the mode of `from`.
#[cfg(unix)]
pub fn copy_access(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, chown};
    let metadata = from.metadata()?;
    chown(to, Some(metadata.uid()), Some(metadata.gid()))?;
    std::fs::set_permissions(to, metadata.permissions())
}

/// Gives `to` the ACL of `from`.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn copy_access(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;

    use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION as ACL, GetFileSecurityW, SetFileSecurityW};

    let wide = |path: &Path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>();
    let (from, to) = (wide(from), wide(to));
    // An ACL has 64 KiB at most.
    let (mut descriptor, mut needed) = (vec![0_u64; 9 << 10], 0);
    let (room, descriptor) = (size_of_val(&descriptor[..]) as u32, descriptor.as_mut_ptr().cast());
    // SAFETY: both names end in a zero, and the descriptor has the room that is stated.
    let is_copied = unsafe {
        GetFileSecurityW(from.as_ptr(), ACL, descriptor, room, &mut needed) != 0
            && SetFileSecurityW(to.as_ptr(), ACL, descriptor) != 0
    };
    const NO_ACLS_ON_THIS_VOLUME: [i32; 2] = [1, 50];
    let error = io::Error::last_os_error();
    let has_none = error.raw_os_error().is_some_and(|code| NO_ACLS_ON_THIS_VOLUME.contains(&code));
    if is_copied || has_none { Ok(()) } else { Err(error) }
}

/// Windows does not let a file be replaced while kubectl or a virus scanner reads it, so this tries for a while.
pub fn past_readers(mut step: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    const IN_USE: [i32; 2] = [5, 32];
    let deadline = Instant::now() + PATIENCE;
    loop {
        match step() {
            Err(error) if cfg!(windows) && error.raw_os_error().is_some_and(|code| IN_USE.contains(&code)) => {
                if Instant::now() > deadline {
                    return Err(io::Error::other("another program has it open, or you may not replace it"));
                }
                thread::sleep(Duration::from_millis(20));
            }
            outcome => return outcome,
        }
    }
}
