//! Patches on their way between ranks.

use parlife_model::Rect;
use parlife_model::engine::Patch;
use serde::{Deserialize, Serialize};

/// Some of the patches that one rank sends another for a pass.
///
/// The cells are plain bytes, which are copied in bulk. Encoding each word as a number would take
/// longer than all else in an exchange.
#[derive(Serialize, Deserialize)]
pub(super) struct HaloMessage {
    areas: Vec<Rect>,
    /// Each patch's words in turn, in little-endian order. A narrow patch's are cut to two bytes.
    #[serde(with = "serde_bytes")]
    cells: Vec<u8>,
    /// Whether another message follows in this pass.
    pub(super) has_more: bool,
}

fn is_narrow(area: Rect) -> bool {
    area.width <= u16::BITS.into()
}

impl HaloMessage {
    pub(super) fn new(patches: &[&Patch], has_more: bool) -> Self {
        let mut cells = Vec::new();
        for patch in patches {
            let words = patch.bits.iter();
            if is_narrow(patch.area) {
                cells.extend(words.flat_map(|&word| (word as u16).to_le_bytes()));
            } else {
                cells.extend(words.flat_map(|word| word.to_le_bytes()));
            }
        }
        Self {
            areas: patches.iter().map(|patch| patch.area).collect(),
            cells,
            has_more,
        }
    }

    pub(super) fn patches(&self) -> impl Iterator<Item = Patch> {
        let mut rest = self.cells.as_slice();
        self.areas.iter().map(move |&area| {
            let mut patch = Patch::empty(area);
            if is_narrow(area) {
                let narrow_word = |bytes| u16::from_le_bytes(bytes).into();
                take_words(&mut rest, &mut patch.bits, narrow_word);
            } else {
                take_words(&mut rest, &mut patch.bits, u64::from_le_bytes);
            }
            patch
        })
    }
}

/// Fills `words` from the start of `bytes`, which then starts after them.
fn take_words<const SIZE: usize>(
    bytes: &mut &[u8],
    words: &mut [u64],
    decode: impl Fn([u8; SIZE]) -> u64,
) {
    let (taken, rest) = bytes.split_at(SIZE * words.len());
    for (word, &encoded) in words.iter_mut().zip(taken.as_chunks().0) {
        *word = decode(encoded);
    }
    *bytes = rest;
}
