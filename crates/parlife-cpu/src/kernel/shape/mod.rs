//! How a tile's cells lie in memory.

mod task;

use std::ops::Range;

use parlife_simd::Line;

pub(crate) use task::ShapeTask;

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
/// A tile is some *planes*, each a stack of 64-byte [`Line`]s. Columns are dealt to the planes in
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
    /// The planes of a small tile. No tile has fewer.
    pub(crate) const FEWEST_PLANES: usize = 2;
    pub(crate) const MOST_PLANES: usize = 32;
    /// The lines in each plane of a strip.
    pub(super) const STRIP_LINES: usize = HALO.div_ceil(8);

    /// The shape with `planes` planes and the fewest lines that leave room for `height` own rows.
    pub(crate) fn new(planes: usize, height: usize) -> Self {
        assert!((Self::FEWEST_PLANES..=Self::MOST_PLANES).contains(&planes));
        Self {
            planes,
            plane_lines: (height + 2 * HALO).div_ceil(8).next_multiple_of(2),
        }
    }

    /// The fewest planes with room for `width` own columns, or else the most that there can be.
    pub(crate) fn planes_for(width: u64) -> usize {
        let planes = (width + 2 * HALO as u64).div_ceil(Line::BYTES as u64);
        planes.clamp(Self::FEWEST_PLANES as u64, Self::MOST_PLANES as u64) as usize
    }

    /// The most own cells that fit in `planes` planes of `lines` lines in all.
    pub(crate) fn room(planes: usize, lines: usize) -> Size {
        let plane_lines = lines / planes / 2 * 2;
        Size {
            width: Line::BYTES * planes - 2 * HALO,
            height: 8 * plane_lines - 2 * HALO,
        }
    }

    /// The shape that is as wide, and just high enough for [`HALO`] rows.
    #[inline(always)]
    pub(super) fn strip(self) -> Self {
        Self {
            plane_lines: Self::STRIP_LINES,
            ..self
        }
    }

    pub(crate) fn planes(self) -> usize {
        self.planes
    }

    /// The lines in a plane: an even number.
    pub(super) fn plane_lines(self) -> usize {
        self.plane_lines
    }

    /// The cells that it holds, with the halo and any to spare.
    #[inline(always)]
    pub(super) fn size(self) -> Size {
        Size {
            width: Line::BYTES * self.planes,
            height: 8 * self.plane_lines,
        }
    }

    /// The bytes of a line that are copied at once for a halo's columns. With 2, 3 or 6 planes, each
    /// holds an equal share of them in a few bytes side by side. Otherwise they go one by one.
    #[inline(always)]
    pub(super) fn run_width(self) -> usize {
        match self.planes {
            2 | 3 | 6 => HALO / self.planes,
            _ => 1,
        }
    }

    /// About the time of a visit, in units of one line's.
    pub(crate) fn cost(self) -> u64 {
        // These are rounded from profiles.
        const COLUMN_COPIES_A_LINE: usize = 12;
        const STRIPS_OF_A_PLANE: usize = 3;
        const ANY_VISIT: usize = 8;

        let column_copies = HALO / self.run_width() * self.plane_lines;
        let for_columns = column_copies / COLUMN_COPIES_A_LINE;
        (self.lines() + for_columns + STRIPS_OF_A_PLANE * self.planes + ANY_VISIT) as u64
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

    /// The place of the next column to the right, without dividing.
    #[inline(always)]
    pub(super) fn column_after(self, ColumnPlace { plane, byte }: ColumnPlace) -> ColumnPlace {
        if plane + 1 == self.planes {
            ColumnPlace {
                plane: 0,
                byte: byte + 1,
            }
        } else {
            ColumnPlace {
                plane: plane + 1,
                byte,
            }
        }
    }

    /// The bits of a line's bytes that hold some rows.
    pub(super) fn bits_of(self, rows: &Range<usize>, line: usize) -> u8 {
        let bits_before = |y: usize| {
            let distance = y.saturating_sub(line) as u32;
            distance.div_ceil(self.plane_lines as u32).min(8)
        };
        let bits = bits_before(rows.start)..bits_before(rows.end);
        ((1u16 << bits.end) - (1 << bits.start)) as u8
    }
}
