//! What this process may use of the machine.

use std::num::NonZeroUsize;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The number of cores that this process may run on, given its affinity and its cgroup.
pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The bytes that cells may take: what the machine, this process's cgroup and its `ulimit -v` have
/// left, less a sixteenth for everything else. It is `u64::MAX` on a system that does not tell.
pub fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else {
        return u64::MAX;
    };
    system.refresh_memory();
    let on_machine = system.available_memory();
    let limits =
        this_process(&mut system).map(|this| [cgroup_headroom(this), address_headroom(this)]);
    let left = limits
        .into_iter()
        .flatten()
        .flatten()
        .fold(on_machine, u64::min);
    left - left / 16
}

fn this_process(system: &mut System) -> Option<&Process> {
    let this = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[this]), false, memory);
    system.process(this)
}

fn cgroup_headroom(process: &Process) -> Option<u64> {
    // Not `free_memory`, which counts cached files as used although they make way.
    process
        .cgroup_limits()
        .map(|limits| limits.total_memory.saturating_sub(limits.rss))
}

fn address_headroom(process: &Process) -> Option<u64> {
    /// The addresses that a thread reserves for its stack and its heap, mostly never to use them.
    const PER_THREAD: u64 = 72 << 20;

    let limit: Option<u64> = cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    };
    let left = limit?.saturating_sub(process.virtual_memory());
    Some(left - (PER_THREAD * cores().get() as u64).min(left / 2))
}
