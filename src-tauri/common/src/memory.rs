//! Returns freed memory to the operating system. Unlike other allocators, glibc's keeps that memory by default.
//!
//! The allocator belongs to the whole process, so this module tunes and trims it only if the host app has asked for
//! that.

use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use tokio::runtime::Handle;

use crate::{Error, Result, task::blocking};

static TUNED: AtomicBool = AtomicBool::new(false);

/// Configures glibc's allocator so that a trim can return freed memory, and enables [`release_soon`].
///
/// - A fixed mmap threshold stops glibc from raising its thresholds. Otherwise, once a page of a list response has been
///   freed, glibc keeps up to twice that size at the top of each thread's heap, where a trim does not reach it.
/// - Fast bins are turned off, because a trim merges them into the top of the heap, together with all the freed rows
///   that lie between them.
/// - The padding at the top of a heap is turned off. It would cost 128 KiB for each heap in which a page was decoded.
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

/// Runs work that frees a lot of memory on a short-lived thread. While a thread lives, glibc caches a few blocks of
/// each size that the thread has freed, and each cached block keeps its memory page in use.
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

/// Trims the heap after a short delay, which gives subscribers time to drop their references to the same rows.
pub fn release_soon() {
    if !TUNED.load(Ordering::Relaxed) {
        return;
    }
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        tokio::task::spawn_blocking(trim_heap);
    });
}

fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: malloc_trim has no preconditions, and is safe to call from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}
