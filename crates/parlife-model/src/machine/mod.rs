//! What this process may use of the machine.

mod ancestors;
mod cgroup;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::OnceLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

pub use self::ancestors::ancestors;

/// The addresses that a thread reserves for its stack and its heap, mostly never to use them.
const ADDRESSES_PER_THREAD: u64 = 72 << 20;

/// The number of cores that this process may run on, given its affinity and its cgroup.
pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The bytes that cells may take: what the machine, this process's cgroups and its `ulimit -v` have
/// left, less a sixteenth for everything else. It is `u64::MAX` on a system that does not tell.
pub fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else {
        return u64::MAX;
    };
    system.refresh_memory();
    let on_machine = system.available_memory();
    let limits = [cgroup::headroom(Path::new("/")), address_headroom()];
    let left = limits.into_iter().flatten().fold(on_machine, u64::min);
    left - left / 16
}

/// As many of the `wanted` threads as may be started. Under `ulimit -v`, more than
/// [`available_memory`] has allowed for would take the cells' addresses.
pub fn usable_threads(wanted: NonZeroUsize) -> usize {
    static MOST: OnceLock<usize> = OnceLock::new();
    let most = MOST.get_or_init(|| addresses_left().map_or(usize::MAX, threads_within));
    wanted.get().min(*most)
}

/// The threads that take up to half of some addresses, with one for each core at most.
fn threads_within(addresses: u64) -> usize {
    let threads = addresses / 2 / ADDRESSES_PER_THREAD;
    threads.clamp(1, cores().get() as u64) as usize
}

/// The address space that is left for cells, once the threads have theirs.
fn address_headroom() -> Option<u64> {
    let left = addresses_left()?;
    let for_threads = ADDRESSES_PER_THREAD * threads_within(left) as u64;
    Some(left - for_threads.min(left / 2))
}

/// The bytes of address space that `ulimit -v` still allows, if it is set.
fn addresses_left() -> Option<u64> {
    let limit: Option<u64> = cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    };
    let limit = limit?;
    let mut system = System::new().ok()?;
    let this = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[this]), false, memory);
    Some(limit.saturating_sub(system.process(this)?.virtual_memory()))
}
