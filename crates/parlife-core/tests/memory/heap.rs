//! Measuring how much of the heap some work takes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(bytes: usize) {
    PEAK.fetch_max(IN_USE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
}

// SAFETY: Every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: The caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: The caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        count(size);
        // SAFETY: The caller's promises are the same.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// The heap, for one test at a time. Each takes it before it allocates anything.
pub(crate) struct Heap {
    _turn: MutexGuard<'static, ()>,
}

impl Heap {
    pub(crate) fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self {
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }

    /// The result of `work`, and the most bytes that it held at once.
    pub(crate) fn measure<T>(&self, work: impl FnOnce() -> T) -> (T, u64) {
        let before = IN_USE.load(Relaxed);
        PEAK.store(before, Relaxed);
        let result = work();
        (result, PEAK.load(Relaxed).saturating_sub(before) as u64)
    }

    /// The result of `work`, which must stay within `limit`. It is allowed the sixteenth that the
    /// default limit leaves free, and some buffers of fixed size.
    #[track_caller]
    pub(crate) fn within<T>(&self, limit: u64, work: impl FnOnce() -> T) -> T {
        const BUFFERS: u64 = 768 << 10;

        let (result, peak) = self.measure(work);
        assert!(
            peak <= limit + limit / 16 + BUFFERS,
            "{peak} bytes taken under a limit of {limit}"
        );
        result
    }
}
