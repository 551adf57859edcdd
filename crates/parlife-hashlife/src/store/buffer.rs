//! Large arrays that are read at random.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;
use memmap2::MmapMut;
use parlife_model::{Error, Result};

/// The bytes from which a buffer has pages of its own. They are clear from the start, take no memory
/// until they are touched, and go back to the system when the buffer is dropped.
const OWN_PAGES: usize = 1 << 17;
const HUGE_PAGE: usize = 2 << 20;

/// An array that starts as zeros. A large one lies in huge pages where the system has them, or else
/// nearly every lookup would also miss the cache of addresses.
pub(super) struct Buffer<T> {
    items: NonNull<[T]>,
    /// What the items lie in, or `None` if they are a `Box`.
    pages: Option<MmapMut>,
}

// SAFETY: a buffer owns its items, as a `Box` does.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T: Zeroable> Buffer<T> {
    pub(super) fn zeroed(length: usize) -> Result<Self> {
        const { assert!(!std::mem::needs_drop::<T>()) };
        let bytes = length * size_of::<T>();
        if bytes < OWN_PAGES {
            let items = Box::leak((0..length).map(|_| T::zeroed()).collect::<Box<[T]>>());
            return Ok(Self {
                items: items.into(),
                pages: None,
            });
        }
        let mut pages = MmapMut::map_anon(mapped(bytes)).map_err(|_| refusal(bytes))?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self {
            items: items_in(&mut pages, length),
            pages: Some(pages),
        })
    }

    /// Adds zeros, up to `length` items in all.
    pub(super) fn grow(&mut self, length: usize) -> Result<()> {
        if length <= self.len() {
            return Ok(());
        }
        // Moving huge pages saves copying them, and clearing the new ones for that.
        #[cfg(target_os = "linux")]
        if let Some(pages) = self.pages.as_mut().filter(|pages| pages.len() >= HUGE_PAGE) {
            let bytes = length * size_of::<T>();
            let options = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: the mapping has no file whose end it could pass.
            unsafe { pages.remap(mapped(bytes), options) }.map_err(|_| refusal(bytes))?;
            self.items = items_in(pages, length);
            return Ok(());
        }
        self.move_to(Self::zeroed(length)?);
        Ok(())
    }

    /// Cuts it to `length` items, unless the system refuses the memory to copy them.
    pub(super) fn shrink(&mut self, length: usize) {
        if length < self.len()
            && let Ok(shorter) = Self::zeroed(length)
        {
            self.move_to(shorter);
        }
    }

    /// Takes the place of `other`, with as many of its own items as fit there.
    fn move_to(&mut self, mut other: Self) {
        let count = self.len().min(other.len());
        // SAFETY: both have so many items, and items need no drop.
        unsafe {
            other
                .as_mut_ptr()
                .copy_from_nonoverlapping(self.as_ptr(), count)
        };
        *self = other;
    }
}

/// The bytes to ask for. The system starts a mapping on a huge page if it is a whole number of them.
fn mapped(bytes: usize) -> usize {
    if bytes < HUGE_PAGE / 2 {
        bytes
    } else {
        bytes.next_multiple_of(HUGE_PAGE)
    }
}

fn items_in<T>(pages: &mut MmapMut, length: usize) -> NonNull<[T]> {
    NonNull::slice_from_raw_parts(NonNull::from(&mut pages[..]).cast(), length)
}

fn refusal(bytes: usize) -> Error {
    Error::memory(bytes as u128, 0)
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the items are aligned, began as valid zeros, and live as long as the buffer.
        unsafe { self.items.as_ref() }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and nothing else refers to them.
        unsafe { self.items.as_mut() }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.pages.is_none() {
            // SAFETY: the items are the `Box` that `zeroed` leaked.
            drop(unsafe { Box::from_raw(self.items.as_ptr()) });
        }
    }
}
