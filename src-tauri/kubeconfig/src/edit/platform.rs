//! The steps of replacing a file that differ between operating systems.

use std::{
    io,
    path::Path,
    thread,
    time::{Duration, Instant},
};

const IN_USE_TIMEOUT: Duration = Duration::from_secs(2);

/// Gives `to` the owner and the mode of `from`.
#[cfg(unix)]
pub fn copy_permissions(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, chown};
    let metadata = from.metadata()?;
    chown(to, Some(metadata.uid()), Some(metadata.gid()))?;
    std::fs::set_permissions(to, metadata.permissions())
}

/// Gives `to` the ACL of `from`.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn copy_permissions(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;

    use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION as ACL, GetFileSecurityW, SetFileSecurityW};

    let wide = |path: &Path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>();
    let from = wide(from);
    let to = wide(to);
    // An ACL takes at most 64 KiB.
    let mut buffer = vec![0_u64; 9 << 10];
    let capacity = size_of_val(&buffer[..]) as u32;
    let descriptor = buffer.as_mut_ptr().cast();
    let mut needed = 0;
    // SAFETY: both paths end in a NUL, and `descriptor` points to `capacity` writable bytes.
    let is_copied = unsafe {
        GetFileSecurityW(from.as_ptr(), ACL, descriptor, capacity, &mut needed) != 0
            && SetFileSecurityW(to.as_ptr(), ACL, descriptor) != 0
    };
    const NO_ACLS_ON_THIS_VOLUME: [i32; 2] = [1, 50];
    let error = io::Error::last_os_error();
    let volume_has_no_acls = error.raw_os_error().is_some_and(|code| NO_ACLS_ON_THIS_VOLUME.contains(&code));
    if is_copied || volume_has_no_acls { Ok(()) } else { Err(error) }
}

/// Windows refuses to replace a file while kubectl or a virus scanner reads it, so there this retries `operation` for a
/// while. On other systems it runs `operation` once.
pub fn retry_while_in_use(mut operation: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    const IN_USE: [i32; 2] = [5, 32];
    let deadline = Instant::now() + IN_USE_TIMEOUT;
    loop {
        match operation() {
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
