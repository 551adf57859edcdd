//! Holding part of a file, for the readers that cannot paint as they go.

use parlife_model::{Error, Result, machine};

/// Asking the machine what it has left takes longer than filling this many bytes.
const TRIVIAL: usize = 1 << 20;

/// Like [`Vec::push`], but the list stays within `max_memory` bytes, or else within what the
/// machine has left.
#[inline]
pub(crate) fn push_within<T>(list: &mut Vec<T>, item: T, max_memory: Option<u64>) -> Result<()> {
    if list.len() == list.capacity() {
        grow(list, max_memory)?;
    }
    list.push(item);
    Ok(())
}

#[cold]
fn grow<T>(list: &mut Vec<T>, max_memory: Option<u64>) -> Result<()> {
    let held = size_of_val(list.as_slice());
    let available = match max_memory {
        Some(bytes) => bytes,
        None if held < TRIVIAL => u64::MAX,
        None => machine::available_memory(),
    };
    let room = available.saturating_sub(held as u64) / size_of::<T>() as u64;
    // It doubles, as far as there is room.
    let more = room.min(list.len().max(16) as u64) as usize;
    if more == 0 || list.try_reserve_exact(more).is_err() {
        let needed = (held + size_of::<T>() * more.max(1)) as u128;
        return Err(Error::memory(needed, available));
    }
    Ok(())
}
