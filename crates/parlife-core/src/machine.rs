//! What this process may use of the machine.

use std::num::NonZeroUsize;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The number of cores that this process may run on, given its affinity and its cgroup.
pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The bytes that cells may take: what the machine and this process's cgroup have left, less a
/// sixteenth for everything else. It is `u64::MAX` on a system that does not tell.
pub fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let left = system.available_memory().min(cgroup_headroom(&mut system).unwrap_or(u64::MAX));
    left - left / 16
}

fn cgroup_headroom(system: &mut System) -> Option<u64> {
    let this = sysinfo::get_current_pid().ok()?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[this]), false, nothing);
    let limits = system.process(this)?.cgroup_limits()?;
    // Not `free_memory`, which counts cached files as used although they make way.
    Some(limits.total_memory.saturating_sub(limits.rss))
}
