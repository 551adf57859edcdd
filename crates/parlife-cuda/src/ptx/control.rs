//! A kernel's parameters, a thread's place in the launch, and control flow.

use std::array;

use super::code::Code;
use super::target::{THREADS_PER_BLOCK, WARP};
use super::value::{Flag, Long, Word};

impl Code {
    /// Declares and reads the kernel's next parameters.
    pub(crate) fn parameters<const N: usize>(&self) -> [Long<'_>; N] {
        let first = self.declare_parameters(N);
        array::from_fn(|index| {
            self.compute("ld.param.u64", format!("[parameter{}]", first + index))
        })
    }

    /// Declares the memory that a thread block's threads share, and gives its address.
    pub(crate) fn shared_memory(&self, bytes: u64) -> Word<'_> {
        self.declare_shared_memory(bytes);
        self.special("shared")
    }

    /// This thread block's number in the launch.
    pub(crate) fn thread_block(&self) -> Word<'_> {
        self.special("%ctaid.x")
    }

    /// This thread's number in its thread block.
    pub(crate) fn thread(&self) -> Word<'_> {
        self.special("%tid.x")
    }

    /// This thread's number in its warp.
    pub(crate) fn lane(&self) -> Word<'_> {
        self.thread() & (WARP - 1)
    }

    fn special(&self, register: &str) -> Word<'_> {
        self.compute("mov.b32", register.into())
    }

    /// Waits for all threads of the thread block, and for what they have stored.
    pub(crate) fn barrier(&self) {
        self.emit("bar.sync 0;".into());
    }

    /// Runs `body` if `flag` holds. All lanes of a warp must agree on that.
    pub(crate) fn when(&self, flag: Flag<'_>, body: impl FnOnce()) {
        let label = self.next_line();
        self.emit(format!("@!{flag} bra.uni after{label};"));
        body();
        self.emit(format!("after{label}:"));
    }

    /// Runs `body`, and again for as long as it gives true. All lanes of a warp must agree on that.
    pub(crate) fn repeat<'a>(&'a self, body: impl FnOnce() -> Flag<'a>) {
        let label = self.next_line();
        self.emit(format!("again{label}:"));
        let again = body();
        self.emit(format!("@{again} bra.uni again{label};"));
    }

    /// Deals the numbers below `count` to the threads. Those left without one run `body` with a false guard.
    pub(crate) fn for_each<'a>(&'a self, count: Long<'a>, body: impl FnOnce(Long<'a>, Flag<'a>)) {
        let thread = (self.thread_block() * THREADS_PER_BLOCK + self.thread()).widen();
        let threads = (self.special("%nctaid.x") * THREADS_PER_BLOCK).widen();
        let done = self.constant::<64>(0);
        self.repeat(|| {
            let index = done + thread;
            body(index, index.below(count));
            done.set(done + threads);
            done.below(count)
        });
    }
}
