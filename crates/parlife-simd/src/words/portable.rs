//! The 128-bit word that every processor has: SSE2 on x86-64, NEON on Arm, integers elsewhere.

use wide::u64x2;

use crate::gates::Gates;
use crate::word::{Task, Word};

pub(crate) type Portable = u64x2;

impl Gates for Portable {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn not(self) -> Self {
        !self
    }
}

// SAFETY: the type is sixteen bytes of plain data.
unsafe impl Word for Portable {
    #[inline(never)]
    fn call<T: Task>(task: T) -> T::Output {
        task.run::<Self>()
    }

    #[inline(always)]
    fn splat(lane: u64) -> Self {
        Self::splat(lane)
    }

    #[inline(always)]
    fn shift_up(self, bits: usize) -> Self {
        self << bits as u32
    }

    #[inline(always)]
    fn shift_down(self, bits: usize) -> Self {
        self >> bits as u32
    }

    #[inline(always)]
    fn pick_lanes(self, picks: Self) -> Self {
        let [low, high] = self.to_array();
        let picks_high = Self::ZERO - picks;
        Gates::select(picks_high, Self::splat(high), Self::splat(low))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        let [low, high] = self.to_array();
        Self::from_array([low.count_ones().into(), high.count_ones().into()])
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.to_array() != [0; 2]
    }
}
