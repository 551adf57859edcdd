//! The soups of a haul.

use sha2::{Digest, Sha256};

/// The rows of a haul's soup, in which bit `x` is the cell in column `x`.
///
/// They are the SHA-256 of the root followed by the seed in decimal, two bytes to a row and from the
/// highest bit down, as in apgsearch's symmetry C1.
pub fn haul_soup(root: &str, seed: u64) -> [u16; 16] {
    let digest = Sha256::new()
        .chain_update(root)
        .chain_update(seed.to_string())
        .finalize();
    std::array::from_fn(|y| u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]).reverse_bits())
}
