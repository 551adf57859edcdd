//! What can go wrong.

use std::fmt::{self, Display};
use std::io;

use bytesize::ByteSize;

/// The result of anything in parlife that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
///
/// An error has a [kind](Error::kind), for programs, and a [cause](Error::cause), for people. As it
/// travels up, each layer adds the part of its place that only that layer knows: a reader the
/// [line](Error::line), whoever opened the file its [name](Error::file), a job the
/// [generation](Error::generation), and a cluster the [rank](Error::rank). None of them changes the
/// kind. The message is the place and then the cause, as in `gun.rle: line 3: a run count is zero`.
///
/// ```
/// use parlife_model::{ErrorKind, Rule};
///
/// let error = "B2/S345/C4".parse::<Rule>().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::UnsupportedRule);
/// assert!(error.in_file("wars.rle").to_string().starts_with("wars.rle: unsupported rule"));
/// ```
#[derive(Debug)]
pub struct Error(Box<Details>);

/// Boxed, so that a `Result<()>` fits in a register: every span of cells returns one.
#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    rank: Option<usize>,
    generation: Option<u64>,
    file: Option<String>,
    line: Option<u64>,
    shortfall: Option<Shortfall>,
    io_error: Option<io::Error>,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument makes no sense, alone or with the others: a density of 2, say.
    Invalid,
    /// The input is damaged, or breaks the rules of its format.
    Malformed,
    /// The input can be read in more than one way. The cause names the options that choose.
    Ambiguous,
    /// The rule is unknown, or of a family that parlife lacks, or cannot run on the grid.
    UnsupportedRule,
    /// The input is sound, but uses something else that parlife lacks, such as a twisted grid.
    Unsupported,
    /// A cell or a rectangle lies outside the grid.
    OutsideGrid,
    /// A number is past one of parlife's fixed limits, such as 2^60 for a side.
    Limit,
    /// The format cannot hold the cells, their grid or their rule. Another one can.
    UnfitFormat,
    /// The cells do not fit in the memory limit. See [`Error::shortfall`].
    Memory,
    /// The cells do not fit in the memory of a GPU. See [`Error::shortfall`].
    DeviceMemory,
    /// A GPU is missing, unfit or faulty.
    Device,
    /// Another rank of the cluster failed or panicked.
    Rank,
    /// The system could not open, read or write a file. See [`Error::io_error`].
    Io,
    /// A file holds other work, which would be lost. It is left as it was.
    Occupied,
    /// One file was given for two uses, of which one would destroy the other.
    SameFile,
    /// The caller asked for the work to stop.
    Stopped,
}

/// The amounts of an error about memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// The fewest bytes that would have let the operation go on.
    pub needed: u128,
    /// The bytes that it could have.
    pub available: u64,
}

impl Error {
    /// An error that has no place yet.
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.into(),
            rank: None,
            generation: None,
            file: None,
            line: None,
            shortfall: None,
            io_error: None,
        }))
    }

    /// What a callback returns to stop the work that calls it.
    pub fn stopped() -> Self {
        Self::new(ErrorKind::Stopped, "stopped on request")
    }

    /// For cells that do not fit in the memory limit.
    pub fn memory(needed: u128, available: u64) -> Self {
        let (wanted, limit) = (size(needed), size(available.into()));
        // A pattern that grows is stopped just past the limit, where both amounts round alike.
        let bound = if wanted == limit {
            "more than"
        } else {
            "at least"
        };
        let cause = format!("not enough memory: {bound} {wanted} needed, {limit} available");
        let mut error = Self::new(ErrorKind::Memory, cause);
        error.0.shortfall = Some(Shortfall { needed, available });
        error
    }

    /// For cells that outgrow the memory limit. How far they would have grown is not known.
    pub fn past_limit(available: u64) -> Self {
        Self::memory(u128::from(available) + 1, available)
    }

    /// For cells that do not fit in the memory of a GPU.
    pub fn device_memory(needed: u128, available: u64) -> Self {
        let (wanted, free) = (size(needed), size(available.into()));
        let cause = format!("not enough GPU memory: at least {wanted} needed, {free} available");
        let mut error = Self::new(ErrorKind::DeviceMemory, cause);
        error.0.shortfall = Some(Shortfall { needed, available });
        error
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message without its place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The rank that failed, if there are several.
    pub fn rank(&self) -> Option<usize> {
        self.0.rank
    }

    /// The generation that a job had reached, if it failed on its way.
    pub fn generation(&self) -> Option<u64> {
        self.0.generation
    }

    /// The file at fault, as the caller named it. A stream has a name such as `standard input`.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The amounts, if the kind is [`ErrorKind::Memory`] or [`ErrorKind::DeviceMemory`].
    pub fn shortfall(&self) -> Option<Shortfall> {
        self.0.shortfall
    }

    /// What the stream said, if the error came from reading or writing one.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io_error.as_ref()
    }

    /// Names the rank, unless one is named already.
    pub fn on_rank(mut self, rank: usize) -> Self {
        self.0.rank.get_or_insert(rank);
        self
    }

    /// Names the generation, unless one is named already.
    pub fn after_generation(mut self, generation: u64) -> Self {
        self.0.generation.get_or_insert(generation);
        self
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, name: impl Display) -> Self {
        self.0.file.get_or_insert_with(|| name.to_string());
        self
    }

    /// Names the line, unless one is named already.
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Puts what was being done before the cause, as in `cannot read: permission denied`.
    pub fn context(mut self, context: impl Display) -> Self {
        self.0.cause = format!("{context}: {}", self.0.cause);
        self
    }

    /// Puts what to do about it after the cause, as in `the file is in use: give another name`.
    pub fn advise(mut self, advice: impl Display) -> Self {
        self.0.cause = format!("{}: {advice}", self.0.cause);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(rank) = self.rank() {
            write!(f, "rank {rank}: ")?;
        }
        if let Some(generation) = self.generation() {
            write!(f, "after generation {generation}: ")?;
        }
        if let Some(file) = self.file() {
            write!(f, "{file}: ")?;
        }
        if let Some(line) = self.line() {
            write!(f, "line {line}: ")?;
        }
        f.write_str(self.cause())
    }
}

// It has no `source`, because the cause already quotes the system.
impl std::error::Error for Error {}

impl From<io::Error> for Error {
    /// An error of parlife's own that has passed through `Read` or `Write` comes out as it went in.
    #[cold]
    fn from(error: io::Error) -> Self {
        let io_error = match error.downcast::<Self>() {
            Ok(own) => return own,
            Err(io_error) => io_error,
        };
        let kind = match io_error.kind() {
            io::ErrorKind::InvalidData => ErrorKind::Malformed,
            _ => ErrorKind::Io,
        };
        let mut error = Self::new(kind, io_error.to_string());
        error.0.io_error = Some(io_error);
        error
    }
}

fn size(bytes: u128) -> String {
    match u64::try_from(bytes) {
        Ok(bytes) => ByteSize(bytes).to_string(),
        Err(_) => format!("{:.1e} bytes", bytes as f64),
    }
}

/// Returns from the function with an [`Error`]. The first argument names its [`ErrorKind`], and the
/// others format its cause: `refuse!(Malformed, "node {number} is not defined")`.
#[macro_export]
macro_rules! refuse {
    ($kind:ident, $($cause:tt)*) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($cause)*)))
    };
}

/// A user's text as a message shows it: in quotes, short, and harmless to a terminal.
pub fn quote(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 40;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(SHOWN).collect();
    let ellipsis = if shown.len() < text.len() { "..." } else { "" };
    format!("'{}{ellipsis}'", shown.escape_debug())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_shortfall_does_not_read_as_none() {
        let message = |needed| Error::memory(needed, 1 << 30).to_string();
        assert_eq!(
            message(2 << 30),
            "not enough memory: at least 2.0 GiB needed, 1.0 GiB available"
        );
        assert!(message((1 << 30) + 1).contains("more than 1.0 GiB needed"));
    }

    #[test]
    fn the_first_place_that_is_named_stays() {
        let error = Error::new(ErrorKind::Malformed, "bad")
            .at_line(3)
            .in_file("a");
        let error = error.at_line(9).in_file("b").on_rank(2);
        assert_eq!(error.to_string(), "rank 2: a: line 3: bad");
        assert_eq!(error.kind(), ErrorKind::Malformed);
    }

    #[test]
    fn an_error_keeps_its_kind_through_a_stream() {
        let error = Error::from(io::Error::other(Error::stopped()));
        assert_eq!(error.kind(), ErrorKind::Stopped);
    }
}
