//! What a caller may say about a file.

use std::fmt;
use std::str::FromStr;

use parlife_model::{Error, Result, Rule, quote, refuse};

use crate::metadata::format::Format;

/// How to read a file. By default its content decides everything.
///
/// ```
/// use parlife_formats::{Alive, ReadOptions, Reader};
///
/// let text = "my own header\n7\nXXX\nXOO\n";
/// let options = ReadOptions { skip: 2, alive: Some(Alive::Symbol('O')), ..Default::default() };
/// let header = Reader::open_with(text.as_bytes(), &options)?.header();
/// assert_eq!(header.resolve_grid(None, None)?.size(), Some((3, 2)));
/// # Ok::<(), parlife_model::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format, in place of the one that the content suggests.
    pub format: Option<Format>,
    /// A rule that replaces the file's, even one that parlife lacks. A cell in a third state is
    /// still an error.
    pub rule: Option<Rule>,
    /// The lines to pass over at the start.
    pub skip: u64,
    /// What a live cell looks like, in a picture or an image.
    pub alive: Option<Alive>,
    /// Whether to swap x and y, in the cells and in the grid that the file states.
    pub transpose: bool,
    /// The bytes that reading may take. The default is
    /// [`machine::available_memory`](parlife_model::machine::available_memory).
    pub max_memory: Option<u64>,
}

impl ReadOptions {
    /// The live symbol of a picture, if one is given.
    pub(crate) fn live_symbol(&self) -> Result<Option<char>> {
        match self.alive {
            None => Ok(None),
            Some(Alive::Symbol(symbol)) => Ok(Some(symbol)),
            Some(colour) => refuse!(
                Invalid,
                "--alive {colour} is for an image: give one of the symbols"
            ),
        }
    }
}

/// What a live cell looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alive {
    /// A character of a picture.
    Symbol(char),
    /// A black pixel.
    Black,
    /// A white pixel.
    White,
}

impl FromStr for Alive {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (Some(symbol), None) if !symbol.is_whitespace() => Ok(Self::Symbol(symbol)),
            _ if text.eq_ignore_ascii_case("black") => Ok(Self::Black),
            _ if text.eq_ignore_ascii_case("white") => Ok(Self::White),
            _ => refuse!(
                Invalid,
                "expected one symbol, black or white, not {}",
                quote(text)
            ),
        }
    }
}

impl fmt::Display for Alive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(symbol) => f.write_str(&quote(symbol.to_string())),
            Self::Black => f.write_str("black"),
            Self::White => f.write_str("white"),
        }
    }
}
