//! Between one byte a cell and one bit a cell, 64 cells at a time.
//!
//! The vectors that every processor has already keep up with memory, so nothing here is chosen at
//! run time.

use wide::u8x16;

/// The lowest bit of each byte.
const ONES: u64 = 0x0101_0101_0101_0101;

/// Byte `i` of entry `n` is all ones if bit `i` of `n` is set.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut n = 1;
    while n < 256 {
        table[n] = table[n / 2] << 8 | ((n as u64 % 2) * 0xFF);
        n += 1;
    }
    table
};

/// A bit for each place in the block that holds `byte`.
#[inline]
pub fn places_of(byte: u8, block: &[u8; 64]) -> u64 {
    let mut places = 0;
    for (index, &sixteen) in block.as_chunks().0.iter().enumerate() {
        let equal = u8x16::from_array(sixteen).simd_eq(u8x16::splat(byte));
        places |= u64::from(equal.to_bitmask()) << (16 * index);
    }
    places
}

/// A byte for each bit of `word`, the lowest first: `set` where it is set, and `clear` elsewhere.
#[inline]
pub fn spell(word: u64, clear: u8, set: u8) -> [u8; 64] {
    let all_clear = ONES * u64::from(clear);
    let difference = ONES * u64::from(clear ^ set);
    let mut block = [0; 64];
    for (eight, bits) in block.as_chunks_mut().0.iter_mut().zip(word.to_le_bytes()) {
        *eight = (all_clear ^ (difference & SPREAD[usize::from(bits)])).to_le_bytes();
    }
    block
}

/// Packs bytes that are 0 or 1 into `⌈length / 64⌉` words. The error is the index of the first
/// byte that is neither.
pub fn pack(bytes: &[u8], words: &mut [u64]) -> Result<(), usize> {
    let mut seen = u8x16::splat(0);
    let mut pack_block = |block: &[u8; 64]| {
        for &sixteen in block.as_chunks().0 {
            seen |= u8x16::from_array(sixteen);
        }
        places_of(1, block)
    };
    let (blocks, rest) = bytes.as_chunks();
    for (word, block) in words.iter_mut().zip(blocks) {
        *word = pack_block(block);
    }
    if !rest.is_empty() {
        let mut block = [0; 64];
        block[..rest.len()].copy_from_slice(rest);
        words[blocks.len()] = pack_block(&block);
    }
    if seen.to_array().into_iter().max() <= Some(1) {
        return Ok(());
    }
    bytes.iter().position(|&byte| byte > 1).map_or(Ok(()), Err)
}

/// Fills `bytes` with the first bits of `words`, as 0 or 1.
pub fn unpack(words: &[u64], bytes: &mut [u8]) {
    let (blocks, rest) = bytes.as_chunks_mut();
    for (block, &word) in blocks.iter_mut().zip(words) {
        *block = spell(word, 0, 1);
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&spell(words[blocks.len()], 0, 1)[..rest.len()]);
    }
}
