//! The processes that have led to this one.

use std::iter;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// The ids of this process's parent, of its parent, and so on, as far as the system shows them.
/// Each is looked up only when it is asked for.
pub fn ancestors() -> impl Iterator<Item = u32> {
    let mut system = System::new().ok();
    let mut id = Pid::from_u32(std::process::id());
    iter::from_fn(move || {
        let system = system.as_mut()?;
        let no_details = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, no_details);
        id = system.process(id)?.parent()?;
        Some(id.as_u32())
    })
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn the_first_is_the_parent() {
        let parent = std::os::unix::process::parent_id();
        assert_eq!(super::ancestors().next(), Some(parent));
    }
}
