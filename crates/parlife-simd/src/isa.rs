//! The instruction sets, and the choice among them at run time.

use crate::word::{Task, Word};
use crate::words::portable::Portable;
#[cfg(target_arch = "x86_64")]
use crate::words::x86;

/// An instruction set that this processor has. Each gives the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Family);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Portable,
    #[cfg(target_arch = "x86_64")]
    X86(x86::Detected),
}

impl Isa {
    /// All that this processor has, with the fastest last.
    pub fn available() -> Vec<Self> {
        let all = std::iter::once(Family::Portable);
        #[cfg(target_arch = "x86_64")]
        let all = all.chain(x86::Detected::all().map(Family::X86));
        all.map(Self).collect()
    }

    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Family::Portable))
    }

    /// The name in options and reports.
    pub fn name(self) -> &'static str {
        match self.0 {
            Family::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Family::X86(set) => set.name(),
        }
    }

    /// The 64-bit lanes in one of its words.
    pub fn lanes(self) -> usize {
        self.run(Lanes)
    }

    /// Runs `task` on this instruction set's words.
    #[inline]
    pub fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            Family::Portable => Portable::call(task),
            #[cfg(target_arch = "x86_64")]
            Family::X86(set) => set.run(task),
        }
    }
}

struct Lanes;

impl Task for Lanes {
    type Output = usize;

    #[inline(always)]
    fn run<W: Word>(self) -> usize {
        W::LANES
    }
}
