//! SplitMix64, the generator behind soups and hashes. Its constants are here for engines that
//! compute those on another device.

/// What it adds to its state for each output.
pub const STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// The shift and the factor of each round `z = (z ^ z >> shift) × factor` that makes an output of a state.
pub const ROUNDS: [(u32, u64); 3] = [
    (30, 0xBF58_476D_1CE4_E5B9),
    (27, 0x94D0_49BB_1331_11EB),
    (31, 1),
];

/// Output `index`, counted from 0, of the SplitMix64 generator seeded with `seed`.
#[inline(always)]
pub fn splitmix(seed: u64, index: u64) -> u64 {
    let round = |z: u64, (shift, factor): (u32, u64)| (z ^ z >> shift).wrapping_mul(factor);
    let [first, second, third] = ROUNDS;
    let state = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(STEP));
    round(round(round(state, first), second), third)
}
