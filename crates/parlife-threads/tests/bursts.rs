//! Work in short bursts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parlife_threads::Team;

#[test]
fn a_burst_makes_a_call_for_each_thread_and_waits_for_all() {
    let team = Team::borrow(3).unwrap();
    let calls = AtomicUsize::new(0);
    team.lead(|| {
        for burst in 1..=200 {
            team.share(|thread| {
                assert!(thread < 3);
                calls.fetch_add(1, Relaxed);
            });
            assert_eq!(calls.load(Relaxed), 3 * burst);
        }
    });
}

#[test]
fn a_panic_in_a_burst_reaches_the_caller_and_leaves_the_team_usable() {
    let team = Team::borrow(3).unwrap();
    let calls = AtomicUsize::new(0);
    let burst = || team.share(|_| assert_ne!(calls.fetch_add(1, Relaxed), 1));
    assert!(catch_unwind(AssertUnwindSafe(|| team.lead(burst))).is_err());
    team.lead(burst);
    assert_eq!(calls.load(Relaxed), 6);
}
