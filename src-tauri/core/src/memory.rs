//! Gives freed memory back to the system. glibc keeps it otherwise; other allocators do not.
//!
//! The allocator belongs to the whole process, so it is neither set nor trimmed unless the host has asked for that.

use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use tokio::runtime::Handle;

use crate::{
    model::{Error, Result},
    util::blocking,
};

static TUNED: AtomicBool = AtomicBool::new(false);

/// Stops glibc from raising its thresholds. Once a page of a list has been freed, it would keep up
/// to twice that size at the top of each thread's heap, where no trim reaches it. Fast bins
/// are turned off too: a trim merges them into that top, with all the freed rows that lie between them.
/// And no spare room is left there, which would be 128 KiB for each heap that a page was decoded in.
pub fn tune() {
    TUNED.store(true, Ordering::Relaxed);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: mallopt takes glibc's own lock, and the values are within their documented ranges.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_MXFAST, 0);
        libc::mallopt(libc::M_TOP_PAD, 0);
    }
}

/// Runs work that frees a lot on a thread that then ends. For as long as a thread lives, glibc keeps a few blocks of
/// each size that it has freed, and each of those holds its page.
pub async fn on_own_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let runtime = Handle::current();
    let work = move || {
        let _runtime = runtime.enter();
        work()
    };
    blocking(|| {
        let thread = thread::Builder::new().spawn(work).map_err(|_| Error::internal("starting a thread"))?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
    .await
}

/// Leaves subscribers a moment to let go of the same rows first.
pub fn release_soon() {
    if !TUNED.load(Ordering::Relaxed) {
        return;
    }
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        tokio::task::spawn_blocking(release);
    });
}

fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: malloc_trim has no preconditions, and is safe to call from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}
