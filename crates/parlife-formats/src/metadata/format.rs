//! The names of the formats, and what each can hold.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use parlife_model::{Edges, Error, ErrorKind, Grid, Rect, Result, Rule, quote, refuse};
use serde::{Deserialize, Serialize};

/// The largest file that is written cell by cell, dead ones included. A vast, nearly empty grid
/// costs nothing to simulate, so without a limit a slip of the hand would fill the disk.
const MAX_RASTER_BYTES: u128 = 1 << 38;

/// The most cells that are spelled out unasked, where nearly all of them are dead.
const LARGEST_SPARSE_PICTURE: u128 = 1 << 26;

/// A picture is sparse if it has more than this many cells for each live one.
const SPARSE: u128 = 100;

/// The most live cells in a file that spells out each. Even at a byte a cell, it is as large as the
/// largest raster.
const MAX_LISTED_CELLS: u128 = MAX_RASTER_BYTES;

/// The most live cells of an unbounded grid that are spelled out unasked.
const MOST_CELLS_UNASKED: u128 = 1 << 30;

/// A way to store cells in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Width, height, cycles, then `x, y` pairs: a torus.
    Coords,
    /// The live cells, then the summary.
    Listing,
    /// Four lines of statistics.
    Summary,
    /// `N M`, then N rows of N digits: a grid with a dead border, and M cycles.
    Matrix,
    /// A rectangle of digits or of two symbols, alone or below its size.
    Rows,
    /// `x, y` pairs alone.
    Pairs,
    /// Golly's extended run-length encoding.
    Rle,
    /// Plaintext: rows of `.` and `O`.
    Cells,
    /// Life 1.05: blocks of `.` and `*`.
    Life105,
    /// Life 1.06: `x y` pairs.
    Life106,
    /// Golly's macrocell quadtree.
    Macrocell,
    /// David Bell's rows of counted `.` and `O`, which are only read.
    Dblife,
    /// The files of the program MCell, which are only read.
    Mcell,
    /// Catagolue's name for a periodic object, which a [`Writer`](crate::Writer) does not work out.
    Apgcode,
    /// A two-dimensional NumPy array.
    Npy,
    /// A Netpbm bitmap.
    Pbm,
    /// A Netpbm grey image with only black and white pixels.
    Pgm,
    /// A picture, which a [`Writer`](crate::Writer) does not draw.
    Png,
    /// An animation, which a [`Writer`](crate::Writer) does not draw.
    Gif,
    /// Nothing at all.
    None,
}

/// What the rest of the crate needs to know about a format: a row of [`Format::properties`].
struct Properties {
    name: &'static str,
    access: Access,
    body: Body,
}

#[derive(PartialEq, Eq)]
enum Access {
    ReadWrite,
    ReadOnly,
    WriteOnly,
}

/// Which cells a file has something for.
#[derive(PartialEq, Eq)]
enum Body {
    NoCells,
    /// The live ones.
    LiveCells,
    /// The live ones, counted from the smallest rectangle around them.
    LiveCellsInBounds,
    /// All cells of that rectangle.
    WholeBounds,
    /// All cells of the grid.
    WholeGrid,
    /// Each different square, once.
    Tree,
    /// Those that a [`Framing`](crate::picture::Framing) chooses.
    Picture,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 20] = [
        Self::Coords,
        Self::Listing,
        Self::Summary,
        Self::Matrix,
        Self::Rows,
        Self::Pairs,
        Self::Rle,
        Self::Cells,
        Self::Life105,
        Self::Life106,
        Self::Macrocell,
        Self::Dblife,
        Self::Mcell,
        Self::Apgcode,
        Self::Npy,
        Self::Pbm,
        Self::Pgm,
        Self::Png,
        Self::Gif,
        Self::None,
    ];

    fn properties(self) -> Properties {
        use Access::*;
        use Body::*;

        let (name, access, body) = match self {
            Self::Coords => ("coords", ReadWrite, LiveCells),
            Self::Listing => ("listing", WriteOnly, LiveCells),
            Self::Summary => ("summary", WriteOnly, NoCells),
            Self::Matrix => ("matrix", ReadWrite, WholeGrid),
            Self::Rows => ("rows", ReadWrite, WholeGrid),
            Self::Pairs => ("pairs", ReadWrite, LiveCells),
            Self::Rle => ("rle", ReadWrite, LiveCellsInBounds),
            Self::Cells => ("cells", ReadWrite, WholeBounds),
            Self::Life105 => ("life105", ReadWrite, LiveCellsInBounds),
            Self::Life106 => ("life106", ReadWrite, LiveCells),
            Self::Macrocell => ("mc", ReadWrite, Tree),
            Self::Dblife => ("dblife", ReadOnly, LiveCells),
            Self::Mcell => ("mcell", ReadOnly, LiveCells),
            Self::Apgcode => ("apgcode", ReadWrite, LiveCells),
            Self::Npy => ("npy", ReadWrite, WholeGrid),
            Self::Pbm => ("pbm", ReadWrite, WholeGrid),
            Self::Pgm => ("pgm", ReadWrite, WholeGrid),
            Self::Png => ("png", WriteOnly, Picture),
            Self::Gif => ("gif", WriteOnly, Picture),
            Self::None => ("none", WriteOnly, NoCells),
        };
        Properties { name, access, body }
    }

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        self.properties().name
    }

    /// The format that a file's extension names, looking past `.gz`.
    ///
    /// ```
    /// use parlife_formats::Format;
    ///
    /// assert_eq!(Format::from_path("gun.RLE.gz".as_ref()), Some(Format::Rle));
    /// assert_eq!(Format::from_path("gun.lif".as_ref()), Some(Format::Life106));
    /// assert_eq!(Format::from_path("gun.txt".as_ref()), None);
    /// ```
    pub fn from_path(path: &Path) -> Option<Self> {
        let path = if Self::is_gzip_path(path) {
            Path::new(path.file_stem()?)
        } else {
            path
        };
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "lif" | "life" => Some(Self::Life106),
            "mcl" => Some(Self::Mcell),
            "none" => None,
            extension => extension.parse().ok(),
        }
    }

    /// Refuses a name whose extension promises a picture or a packing that parlife does not write.
    pub fn check_path(path: &Path) -> Result<()> {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase();
        let instead = match extension.as_str() {
            "bmp" | "jpeg" | "jpg" | "pdf" | "svg" | "tif" | "tiff" | "webp" => "png",
            "avi" | "mov" | "mp4" | "webm" => "gif",
            "bz2" | "xz" | "zip" | "zst" => "gz",
            "npz" => "npy",
            _ => return Ok(()),
        };
        refuse!(
            UnfitFormat,
            "parlife writes no .{extension} files: use .{instead}"
        )
    }

    /// Whether what parlife writes in it is not text.
    pub fn is_binary(self) -> bool {
        matches!(
            self,
            Self::Png | Self::Gif | Self::Npy | Self::Pbm | Self::Pgm
        )
    }

    /// Whether a file's name ends in `.gz`.
    pub fn is_gzip_path(path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
    }

    /// Whether a [`Reader`](crate::Reader) reads it.
    pub fn is_readable(self) -> bool {
        self.properties().access != Access::WriteOnly
    }

    /// Whether parlife writes it.
    pub fn is_writable(self) -> bool {
        self.properties().access != Access::ReadOnly
    }

    /// Whether it has a digit or a pixel for every cell of the grid.
    pub(crate) fn spells_out_grid(self) -> bool {
        self.properties().body == Body::WholeGrid
    }

    /// The format of a run's result when the input had this one.
    pub fn default_result(self, grid: Grid, rule: Rule) -> Self {
        match self {
            Self::Coords => Self::Listing,
            Self::Matrix => Self::Rows,
            Self::Cells | Self::Life105 | Self::Life106 if grid != Grid::PLANE => Self::Rle,
            Self::Cells | Self::Life106 if rule != Rule::LIFE => Self::Rle,
            _ => self.default_conversion(),
        }
    }

    /// The format of a conversion's result when the input had this one.
    pub fn default_conversion(self) -> Self {
        // More programs read `rle` than `mc`, which takes its place when it must.
        if self.is_writable() && !matches!(self, Self::Macrocell | Self::Apgcode) {
            self
        } else {
            Self::Rle
        }
    }

    /// For a result whose format nobody chose: this one, or `rle` if this one would spell out a
    /// huge `area` for the sake of a small `population`.
    pub fn unless_huge(self, area: Rect, population: u128) -> Self {
        let has_dead_cells = matches!(self.properties().body, Body::WholeBounds | Body::WholeGrid);
        let is_sparse = area.cells() > population.saturating_mul(SPARSE);
        if has_dead_cells && is_sparse && area.cells() > LARGEST_SPARSE_PICTURE {
            Self::Rle
        } else {
            self
        }
    }

    /// For a result whose format nobody chose: this one, or `mc` if this one would spell out a vast
    /// `population` on an unbounded grid.
    pub fn unless_vast(self, grid: Grid, population: u128) -> Self {
        if self.spells_out_live_cells() && grid.size().is_none() && population > MOST_CELLS_UNASKED
        {
            Self::Macrocell
        } else {
            self
        }
    }

    /// Whether its length grows with the population, and is not fixed by the grid.
    pub fn spells_out_live_cells(self) -> bool {
        matches!(
            self.properties().body,
            Body::LiveCells | Body::LiveCellsInBounds | Body::WholeBounds
        )
    }

    /// Refuses more live cells than this format could spell out.
    pub fn check_population(self, population: u128) -> Result<()> {
        if self.spells_out_live_cells() && population > MAX_LISTED_CELLS {
            refuse!(
                UnfitFormat,
                "{self} spells out every live cell, and {population} are above its limit of 2^{}: \
                 use mc or a checkpoint to keep them, or summary, png or gif to see them",
                MAX_LISTED_CELLS.ilog2()
            );
        }
        Ok(())
    }

    /// Whether it shows the totals and the population of a [`Description`](crate::Description).
    pub fn shows_births(self) -> bool {
        matches!(self, Self::Listing | Self::Summary)
    }

    /// Whether writing it needs the bounds of a [`Description`](crate::Description).
    pub fn needs_bounds(self) -> bool {
        matches!(
            self.properties().body,
            Body::LiveCellsInBounds | Body::WholeBounds
        )
    }

    /// Whether a [`Writer`](crate::Writer) has to be given the cells.
    pub fn needs_cells(self) -> bool {
        self.properties().body != Body::NoCells
    }

    /// Refuses a grid that this format cannot be written for, so that no run is wasted.
    pub fn check_writable(self, grid: Grid) -> Result<()> {
        if !self.is_writable() {
            refuse!(UnfitFormat, "{self} can be read but not written: use rle");
        }
        if self != Self::Coords && !self.spells_out_grid() {
            return Ok(());
        }
        let Some((width, height)) = grid.size() else {
            refuse!(
                UnfitFormat,
                "{self} needs a bounded grid, not {grid}: give the grid a size, or use rle"
            )
        };
        if self == Self::Matrix && width != height {
            refuse!(
                UnfitFormat,
                "matrix needs a square grid, not {grid}: use rows or coords"
            );
        }
        if self.spells_out_grid() {
            self.check_raster(width, height)?;
        }
        Ok(())
    }

    /// Refuses to write a job that would be another than was stated. `coords` always means Life
    /// on a torus, and `matrix` Life inside a dead border.
    ///
    /// ```
    /// use parlife_formats::Format;
    /// use parlife_model::{Edges, Rule};
    ///
    /// assert!(Format::Coords.check_job(Some(Edges::Dead), Rule::LIFE).is_err());
    /// assert!(Format::Coords.check_job(None, Rule::LIFE).is_ok());
    /// ```
    pub fn check_job(self, stated_edges: Option<Edges>, rule: Rule) -> Result<()> {
        match (self, stated_edges) {
            (Self::Coords, Some(Edges::Dead)) => refuse!(
                UnfitFormat,
                "a coords job wraps around, and this grid has a dead border: \
                 use rle to keep it, or give --edges wrap"
            ),
            (Self::Matrix, Some(Edges::Wrap)) => refuse!(
                UnfitFormat,
                "a matrix job has a dead border, and this grid wraps around: \
                 use rle to keep that, or give --edges dead"
            ),
            (Self::Coords | Self::Matrix, _) if rule != Rule::LIFE => refuse!(
                UnfitFormat,
                "a {self} job is always Life, and the rule is {rule}: \
                 use rle to keep it, or give --rule B3/S23"
            ),
            _ => Ok(()),
        }
    }

    /// Refuses a rectangle that is too large to spell out.
    pub(crate) fn check_raster(self, width: u64, height: u64) -> Result<()> {
        let bytes_per_row = if self == Self::Pbm {
            width.div_ceil(8)
        } else {
            width
        };
        if u128::from(bytes_per_row) * u128::from(height) > MAX_RASTER_BYTES {
            refuse!(
                UnfitFormat,
                "{self} spells out dead cells, so {width} x {height} cells would pass its limit of {} GiB: \
                 use rle, listing or mc",
                MAX_RASTER_BYTES >> 30
            );
        }
        Ok(())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|format| format.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names = Self::ALL.map(Self::name).join(", ");
                Error::new(
                    ErrorKind::Invalid,
                    format!("unknown format {}: the formats are {names}", quote(name)),
                )
            })
    }
}
