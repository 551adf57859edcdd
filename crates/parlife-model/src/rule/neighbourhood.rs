//! A cell and the eight around it.

use std::ops::Range;

/// Three by three cells as nine bits, in the order of reading and from the highest bit down.
///
/// So each octal digit is a row, and a glider is `0o217`:
///
/// ```text
/// 256 128  64      . O .   2
///  32  16   8      . . O   1
///   4   2   1      O O O   7
/// ```
pub type Neighbourhood = u16;

pub(crate) const ALL: Range<Neighbourhood> = 0..512;

/// The cell whose next state the neighbourhood decides.
pub(crate) const CENTRE: Neighbourhood = 0o020;

/// Which of the eight cells around the centre count as its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Neighbours {
    Moore,
    /// All but north-east and south-west.
    Hexagonal,
    /// North, east, south and west.
    VonNeumann,
}

impl Neighbours {
    pub(super) const ALL: [Self; 3] = [Self::Moore, Self::Hexagonal, Self::VonNeumann];

    pub(super) const fn cells(self) -> Neighbourhood {
        match self {
            Self::Moore => 0o757,
            Self::Hexagonal => 0o653,
            Self::VonNeumann => 0o252,
        }
    }

    pub(super) const fn count(self) -> u32 {
        self.cells().count_ones()
    }
}

/// With x and y swapped.
pub(crate) fn transposed(cells: Neighbourhood) -> Neighbourhood {
    let downwards = (cells & 0o210) >> 2 | (cells & 0o100) >> 4;
    let upwards = (cells & 0o042) << 2 | (cells & 0o004) << 4;
    cells & 0o421 | downwards | upwards
}

/// With the top and bottom rows swapped.
pub(crate) fn upside_down(cells: Neighbourhood) -> Neighbourhood {
    cells >> 6 | cells & 0o070 | (cells & 0o007) << 6
}

/// The eight rotations and reflections, of which some may be equal.
pub(crate) fn images(mut cells: Neighbourhood) -> [Neighbourhood; 8] {
    std::array::from_fn(|index| {
        cells = [transposed, upside_down][index % 2](cells);
        cells
    })
}
