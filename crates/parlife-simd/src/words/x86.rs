//! The AVX2 and AVX-512 words.
//!
//! The word types are private to this file. Generic code meets one only inside
//! [`Detected::run`], and a [`Detected`] exists only for a set that the processor has. That is
//! what makes each use of an instruction here sound.

use std::arch::x86_64::*;

use crate::bit_operators;
use crate::gates::Gates;
use crate::program::x86::{call_avx2, call_avx512};
use crate::word::{Task, Word};

/// Runs instructions of the word whose method this is.
macro_rules! native {
    ($instructions:expr) => {
        // SAFETY: a word type is in use only after its instructions were detected; see above.
        unsafe { $instructions }
    };
}

/// Proof that the processor has a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Detected(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Avx2,
    /// AVX-512 without a bit count, as on Skylake and Cascade Lake.
    Avx512Basic,
    Avx512,
}

impl Detected {
    /// The sets that the processor has, with the fastest last.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let avx2 = is_x86_feature_detected!("avx2");
        let basic = avx2
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq");
        let full = basic && is_x86_feature_detected!("avx512vpopcntdq");
        let sets = [
            (Set::Avx2, avx2),
            (Set::Avx512Basic, basic),
            (Set::Avx512, full),
        ];
        sets.into_iter()
            .filter_map(|(set, present)| present.then_some(Self(set)))
    }

    pub(crate) fn name(self) -> &'static str {
        match self.0 {
            Set::Avx2 => "avx2",
            Set::Avx512Basic => "avx512-basic",
            Set::Avx512 => "avx512",
        }
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            Set::Avx2 => Ymm::call(task),
            Set::Avx512Basic => Zmm::<false>::call(task),
            Set::Avx512 => Zmm::<true>::call(task),
        }
    }
}

#[target_feature(enable = "avx2")]
#[inline(never)]
fn with_avx2<W: Word, T: Task>(task: T) -> T::Output {
    task.run::<W>()
}

#[target_feature(enable = "avx2,avx512f,avx512bw,avx512dq")]
#[inline(never)]
fn with_basic_avx512<W: Word, T: Task>(task: T) -> T::Output {
    task.run::<W>()
}

#[target_feature(enable = "avx2,avx512f,avx512bw,avx512dq,avx512vpopcntdq")]
#[inline(never)]
fn with_avx512<W: Word, T: Task>(task: T) -> T::Output {
    task.run::<W>()
}

/// The number of set bits in each value from 0 to 15, for a byte shuffle to look up.
#[inline(always)]
fn nibble_counts() -> __m128i {
    bytemuck::cast([0u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4])
}

/// A 256-bit register.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Ymm(__m256i);

bit_operators!(impl[] Ymm, |a, b|
    Self(native!(_mm256_and_si256(a.0, b.0))),
    Self(native!(_mm256_or_si256(a.0, b.0))),
    Self(native!(_mm256_xor_si256(a.0, b.0))));

impl Gates for Ymm {
    const HAS_MACHINE_CODE: bool = true;

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(native!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }

    #[inline(always)]
    unsafe fn call_machine_code<const N: usize>(code: *const u8, inputs: [Self; N]) -> [Self; 2] {
        // SAFETY: the caller's promise, and the processor has the instructions.
        let [first, second] = unsafe { call_avx2(code, inputs.map(|word| word.0)) };
        [Self(first), Self(second)]
    }
}

// SAFETY: the type is 32 bytes of plain data.
unsafe impl Word for Ymm {
    #[inline(always)]
    fn call<T: Task>(task: T) -> T::Output {
        native!(with_avx2::<Self, T>(task))
    }

    #[inline(always)]
    fn splat(lane: u64) -> Self {
        Self(native!(_mm256_set1_epi64x(lane as i64)))
    }

    #[inline(always)]
    fn shift_up(self, bits: usize) -> Self {
        let bits = Self::splat(bits as u64);
        Self(native!(_mm256_sllv_epi64(self.0, bits.0)))
    }

    #[inline(always)]
    fn shift_down(self, bits: usize) -> Self {
        let bits = Self::splat(bits as u64);
        Self(native!(_mm256_srlv_epi64(self.0, bits.0)))
    }

    #[inline(always)]
    fn pick_lanes(self, picks: Self) -> Self {
        // AVX2 picks only half lanes, so lane n is halves 2n and 2n + 1.
        let halves = picks.shift_up(1) | picks.shift_up(33) | Self::splat(1 << 32);
        Self(native!(_mm256_permutevar8x32_epi32(self.0, halves.0)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(native!(_mm256_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        let low = self & Self::splat_byte(15);
        let high = self.shift_down(4) & Self::splat_byte(15);
        native!({
            let counts = _mm256_broadcastsi128_si256(nibble_counts());
            let bytes = _mm256_add_epi8(
                _mm256_shuffle_epi8(counts, low.0),
                _mm256_shuffle_epi8(counts, high.0),
            );
            Self(_mm256_sad_epu8(bytes, Self::zero().0))
        })
    }

    #[inline(always)]
    fn any(self) -> bool {
        native!(_mm256_testz_si256(self.0, self.0)) == 0
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        native!(_mm_prefetch::<_MM_HINT_T1>(address.cast()));
    }
}

/// A 512-bit register, with or without an instruction that counts bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Zmm<const POPCOUNT: bool>(__m512i);

bit_operators!(impl[const POPCOUNT: bool] Zmm<POPCOUNT>, |a, b|
    Self(native!(_mm512_and_si512(a.0, b.0))),
    Self(native!(_mm512_or_si512(a.0, b.0))),
    Self(native!(_mm512_xor_si512(a.0, b.0))));

impl<const POPCOUNT: bool> Gates for Zmm<POPCOUNT> {
    const TERNARY: bool = true;
    const HAS_MACHINE_CODE: bool = true;

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(native!(_mm512_andnot_si512(other.0, self.0)))
    }

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }

    #[inline(always)]
    fn table<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self(native!(_mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0)))
    }

    #[inline(always)]
    unsafe fn call_machine_code<const N: usize>(code: *const u8, inputs: [Self; N]) -> [Self; 2] {
        // SAFETY: the caller's promise, and the processor has the instructions.
        let [first, second] = unsafe { call_avx512(code, inputs.map(|word| word.0)) };
        [Self(first), Self(second)]
    }
}

// SAFETY: the type is 64 bytes of plain data.
unsafe impl<const POPCOUNT: bool> Word for Zmm<POPCOUNT> {
    const COUNTS_ONES: bool = POPCOUNT;

    #[inline(always)]
    fn call<T: Task>(task: T) -> T::Output {
        native!(if POPCOUNT {
            with_avx512::<Self, T>(task)
        } else {
            with_basic_avx512::<Self, T>(task)
        })
    }

    #[inline(always)]
    fn splat(lane: u64) -> Self {
        Self(native!(_mm512_set1_epi64(lane as i64)))
    }

    #[inline(always)]
    fn shift_up(self, bits: usize) -> Self {
        let bits = Self::splat(bits as u64);
        Self(native!(_mm512_sllv_epi64(self.0, bits.0)))
    }

    #[inline(always)]
    fn shift_down(self, bits: usize) -> Self {
        let bits = Self::splat(bits as u64);
        Self(native!(_mm512_srlv_epi64(self.0, bits.0)))
    }

    #[inline(always)]
    fn pick_lanes(self, picks: Self) -> Self {
        Self(native!(_mm512_permutexvar_epi64(picks.0, self.0)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(native!(_mm512_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        if POPCOUNT {
            return Self(native!(_mm512_popcnt_epi64(self.0)));
        }
        let low = self & Self::splat_byte(15);
        let high = self.shift_down(4) & Self::splat_byte(15);
        native!({
            let counts = _mm512_broadcast_i32x4(nibble_counts());
            let bytes = _mm512_add_epi8(
                _mm512_shuffle_epi8(counts, low.0),
                _mm512_shuffle_epi8(counts, high.0),
            );
            Self(_mm512_sad_epu8(bytes, Self::zero().0))
        })
    }

    #[inline(always)]
    fn any(self) -> bool {
        native!(_mm512_test_epi64_mask(self.0, self.0)) != 0
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        Ymm::prefetch(address);
    }
}
