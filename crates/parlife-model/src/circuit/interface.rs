//! What an engine asks of a rule.

use parlife_simd::Gates;

/// A rule, as gates. Each bit of a word is a cell of its own.
///
/// A circuit works in two stages, so that neighbouring cells share gates. [`Circuit::row`] reduces
/// three cells that lie side by side to what the rule needs of them, which for a birth/survival
/// rule is their sum. [`Circuit::next`] turns four such rows into the two cells in their middle:
///
/// ```text
/// · · ·   rows[0]
/// · U ·   rows[1]      U, the upper cell, sees rows 0 to 2
/// · L ·   rows[2]      L, the lower cell, sees rows 1 to 3
/// · · ·   rows[3]
/// ```
///
/// An engine that goes down a column so makes each row once, and the gates that only rows 1 and 2
/// feed serve both cells. It must keep left from right and up from down, since a rule need not be
/// symmetric.
pub trait Circuit: Copy {
    /// What the rule needs to know of three cells that lie side by side.
    type Row<G: Gates>: Row<G>;

    /// Whether [`Circuit::row`] only counts its cells, so that an engine may give them in any order.
    const ROW_IS_A_COUNT: bool = false;

    /// Reduces a cell and the two beside it.
    fn row<G: Gates>(self, left: G, centre: G, right: G) -> Self::Row<G>;

    /// The next state of the upper and the lower cell.
    fn next<G: Gates>(self, window: Window<Self::Row<G>, G>) -> [G; 2];
}

/// A circuit's row as plain words, for an engine that has to put one aside.
pub trait Row<G>: Copy {
    /// The number of words.
    const WORDS: usize;

    /// The word with this index, which is below [`Row::WORDS`].
    fn word(self, index: usize) -> G;

    /// The row whose words `word` gives, by index.
    fn from_words(word: impl FnMut(usize) -> G) -> Self;
}

impl<G: Copy> Row<G> for [G; 3] {
    const WORDS: usize = 3;

    #[inline(always)]
    fn word(self, index: usize) -> G {
        self[index]
    }

    #[inline(always)]
    fn from_words(mut word: impl FnMut(usize) -> G) -> Self {
        [word(0), word(1), word(2)]
    }
}

/// Two cells, one above the other, and all that their next states depend on.
#[derive(Clone, Copy)]
pub struct Window<R, G> {
    /// From the row above the upper cell to the row below the lower.
    pub rows: [R; 4],
    /// The upper cell and the lower.
    pub cells: [G; 2],
}
