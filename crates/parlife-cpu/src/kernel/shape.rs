//! How a tile's cells lie in memory.

use std::ops::Range;

use parlife_simd::{Isa, Line, Task, Word};

/// The depth of a tile's halo in cells, and so the most generations in a visit. Twelve is a multiple
/// of the common periods 1, 2, 3, 4 and 6, so settled cells look the same after every full visit.
pub(crate) const HALO: usize = 12;

/// The bytes in the smallest page of memory.
pub(super) const PAGE: usize = 4096;

/// A width and a height in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) width: usize,
    pub(crate) height: usize,
}

/// A rectangle in a tile's coordinates, which count from the top-left corner of its halo.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Region {
    pub(crate) columns: Range<usize>,
    pub(crate) rows: Range<usize>,
}

impl Size {
    /// Where the own cells of a tile of this size lie.
    pub(crate) fn own(self) -> Region {
        Region {
            columns: HALO..HALO + self.width,
            rows: HALO..HALO + self.height,
        }
    }
}

/// The dimensions of a tile's memory. All tiles of a block have the same.
///
/// A tile is a few *planes*, each a stack of 64-byte [`Line`]s. Columns are dealt to the planes in
/// turn. Rows go down the lines, and then start again at the top, a bit higher in each byte. With
/// 3 planes of 4 lines:
///
/// ```text
///             plane 0        plane 1        plane 2
///     byte    0  1  2 …      0  1  2 …      0  1  2 …          bit   0  1  2 …
///        x    0  3  6 …      1  4  7 …      2  5  8 …     y, line 0  0  4  8 …
///                                                            line 1  1  5  9 …
///     x = byte × planes + plane                              line 2  2  6 10 …
///     y = bit × lines in a plane + line                      line 3  3  7 11 …
/// ```
///
/// So the cell to the right is the same bit of the next plane, and the cell below is the same bit
/// of the next line. Neighbours line up with no shifting, which is about half the work of a
/// row-major kernel. Only the last plane needs the first one loaded a byte further on, and only
/// the last line needs the first one shifted by a bit.
///
/// The tile's *own* cells start at ([`HALO`], [`HALO`]). During a visit they are surrounded by a
/// halo of the neighbours' cells. Between visits every other bit is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    planes: usize,
    plane_lines: usize,
}

/// Where a row of cells is kept, in every plane.
#[derive(Clone, Copy)]
pub(super) struct RowPlace {
    pub(super) line: usize,
    pub(super) bit: usize,
}

/// Where a column of cells is kept, in every line of its plane.
#[derive(Clone, Copy, Default)]
pub(super) struct ColumnPlace {
    pub(super) plane: usize,
    pub(super) byte: usize,
}

impl Shape {
    /// The numbers of planes that a tile can have. Each divides [`HALO`], so a halo is whole bytes wide.
    pub(crate) const PLANES: [usize; 3] = [2, 3, Self::MOST_PLANES];
    pub(super) const MOST_PLANES: usize = 6;

    /// The shape with `planes` planes and the fewest lines that leave room for `height` own rows.
    pub(crate) fn new(planes: usize, height: usize) -> Self {
        assert!(Self::PLANES.contains(&planes));
        Self {
            planes,
            plane_lines: (height + 2 * HALO).div_ceil(8).next_multiple_of(2),
        }
    }

    /// The most own cells that fit in `planes` planes of `lines` lines in all.
    pub(crate) fn room(planes: usize, lines: usize) -> Size {
        let plane_lines = lines / planes / 2 * 2;
        Size {
            width: Line::BYTES * planes - 2 * HALO,
            height: 8 * plane_lines - 2 * HALO,
        }
    }

    pub(super) fn planes(self) -> usize {
        self.planes
    }

    /// The lines in a plane: an even number, at least 4.
    pub(super) fn plane_lines(self) -> usize {
        self.plane_lines
    }

    /// The lines in all planes.
    pub(crate) fn lines(self) -> usize {
        self.planes * self.plane_lines
    }

    /// The index within the tile of a plane's line.
    #[inline(always)]
    pub(super) fn index(self, plane: usize, line: usize) -> usize {
        plane * self.plane_lines + line
    }

    #[inline(always)]
    pub(super) fn locate_row(self, y: usize) -> RowPlace {
        // Narrow operands divide faster.
        let (y, lines) = (y as u16, self.plane_lines as u16);
        RowPlace {
            line: usize::from(y % lines),
            bit: usize::from(y / lines),
        }
    }

    /// The place of the next row down, without dividing.
    #[inline(always)]
    pub(super) fn row_below(self, RowPlace { line, bit }: RowPlace) -> RowPlace {
        if line + 1 == self.plane_lines {
            RowPlace {
                line: 0,
                bit: bit + 1,
            }
        } else {
            RowPlace {
                line: line + 1,
                bit,
            }
        }
    }

    #[inline(always)]
    pub(super) fn locate_column(self, x: usize) -> ColumnPlace {
        let (x, planes) = (x as u16, self.planes as u16);
        ColumnPlace {
            plane: usize::from(x % planes),
            byte: usize::from(x / planes),
        }
    }

    /// The bytes of a plane's lines that hold some columns.
    pub(super) fn bytes_of(self, columns: &Range<usize>, plane: usize) -> Range<usize> {
        steps_within(columns, plane, self.planes, Line::BYTES)
    }

    /// The bits of a line's bytes that hold some rows.
    pub(super) fn bits_of(self, rows: &Range<usize>, line: usize) -> u8 {
        let bits = steps_within(rows, line, self.plane_lines, 8);
        ((1u16 << bits.end) - (1 << bits.start)) as u8
    }

    /// Runs `task` with the number of planes as a constant.
    #[inline]
    pub(crate) fn run<T: PlanesTask>(self, isa: Isa, task: T) -> T::Output {
        match self.planes {
            2 => isa.run(WithPlanes::<2, T>(task)),
            3 => isa.run(WithPlanes::<3, T>(task)),
            _ => isa.run(WithPlanes::<6, T>(task)),
        }
    }
}

/// The `n` below `limit` for which `first + n × step` lies in `range`.
fn steps_within(range: &Range<usize>, first: usize, step: usize, limit: usize) -> Range<usize> {
    let steps_to = |bound: usize| {
        let distance = bound.saturating_sub(first) as u32;
        limit.min(distance.div_ceil(step as u32) as usize)
    };
    steps_to(range.start)..steps_to(range.end)
}

/// A [`Task`] that is also compiled for each number of planes, so that its loops over them unroll.
pub(crate) trait PlanesTask {
    type Output;

    fn run<const PLANES: usize, W: Word>(self) -> Self::Output;
}

struct WithPlanes<const PLANES: usize, T>(T);

impl<const PLANES: usize, T: PlanesTask> Task for WithPlanes<PLANES, T> {
    type Output = T::Output;

    #[inline(always)]
    fn run<W: Word>(self) -> T::Output {
        self.0.run::<PLANES, W>()
    }
}
