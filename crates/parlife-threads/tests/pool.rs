//! The pool belongs to the whole process, so one test takes its steps in turn.

use std::collections::HashSet;
use std::thread::{self, ThreadId};

use parlife_threads::Team;

fn members(team: &Team) -> HashSet<ThreadId> {
    let ids = team.broadcast(|_| thread::current().id());
    ids.into_iter().collect()
}

fn borrow(size: usize) -> Team {
    Team::borrow(size).unwrap()
}

#[test]
fn the_pool_lends_its_threads() {
    let first = members(&borrow(3));
    assert_eq!(first.len(), 3);
    assert_eq!(members(&borrow(3)), first, "threads are used again");

    let one = borrow(3);
    let other = borrow(3);
    assert!(members(&one).is_disjoint(&members(&other)));
    drop(other);
    drop(one);

    assert_eq!(members(&borrow(2)).len(), 2);
    assert_eq!(members(&borrow(3)), first, "two sizes can take turns");
    drop(borrow(4));
    drop(borrow(5));
    assert!(members(&borrow(3)).is_disjoint(&first), "old sizes end");

    #[cfg(unix)]
    a_child_gets_threads_of_its_own();
}

#[cfg(unix)]
fn a_child_gets_threads_of_its_own() {
    const PATIENCE_IN_SECONDS: u32 = 60;

    // SAFETY: the child only uses the pool and exits. The alarm ends it if it waits for dead threads.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(PATIENCE_IN_SECONDS);
            let works = members(&borrow(3)).len() == 3;
            libc::_exit(i32::from(!works));
        }
        let mut status = -1;
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        assert_eq!(status, 0);
    }
}
