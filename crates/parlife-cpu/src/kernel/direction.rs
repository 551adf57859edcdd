//! The eight neighbours of a tile.

/// In reading order, so that opposite directions are equally far from the two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    NorthWest,
    North,
    NorthEast,
    West,
    East,
    SouthWest,
    South,
    SouthEast,
}

use Direction::*;

impl Direction {
    pub(crate) const ALL: [Self; 8] = [
        NorthWest, North, NorthEast, West, East, SouthWest, South, SouthEast,
    ];

    #[inline(always)]
    pub(crate) fn opposite(self) -> Self {
        Self::ALL[7 - self as usize]
    }

    /// The step in x and y.
    #[inline(always)]
    pub(crate) fn offset(self) -> (i8, i8) {
        match self {
            NorthWest => (-1, -1),
            North => (0, -1),
            NorthEast => (1, -1),
            West => (-1, 0),
            East => (1, 0),
            SouthWest => (-1, 1),
            South => (0, 1),
            SouthEast => (1, 1),
        }
    }
}

/// A set of directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Directions(u8);

impl Directions {
    #[inline(always)]
    pub(super) fn insert_if(&mut self, condition: bool, direction: Direction) {
        self.0 |= u8::from(condition) << direction as u8;
    }
}

impl Iterator for Directions {
    type Item = Direction;

    #[inline]
    fn next(&mut self) -> Option<Direction> {
        let first = Direction::ALL.get(self.0.trailing_zeros() as usize)?;
        // Clears the lowest set bit.
        self.0 &= self.0 - 1;
        Some(*first)
    }
}
