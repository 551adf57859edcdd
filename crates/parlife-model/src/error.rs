//! What can go wrong.

use bytesize::ByteSize;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The caller adds the name of a file that it opened itself.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault at one place in the input.
    #[error("line {line}: {cause}")]
    Input {
        /// The line, counted from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },
    /// A value or a request that parlife refuses.
    #[error("{0}")]
    Invalid(String),
    /// The cells do not fit in the memory limit.
    #[error("not enough memory: {}", shortfall(size(*needed), size((*available).into())))]
    Memory {
        /// The fewest bytes that would have let the operation go on.
        needed: u128,
        /// The limit, in bytes.
        available: u64,
    },
    /// The cells do not fit in the memory of a GPU.
    #[error("not enough GPU memory: at least {} needed, {} available", size(*needed), size((*available).into()))]
    DeviceMemory {
        /// The fewest bytes that would have let the operation go on.
        needed: u128,
        /// The bytes that were free.
        available: u64,
    },
    /// A GPU is missing, unfit or faulty.
    #[error("{0}")]
    Device(String),
    /// A rank of a cluster failed or panicked.
    #[error("rank {rank}: {cause}")]
    Rank {
        /// The rank.
        rank: usize,
        /// Its message.
        cause: String,
    },
    /// A file cannot be written, as was found before any work was done for it.
    #[error("{name}: cannot write: {cause}")]
    Unwritable {
        /// The file, as the caller named it.
        name: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// Reading or writing failed, in a file whose name is known.
    #[error("{name}: {cause}")]
    File {
        /// The file, as the caller named it.
        name: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file holds other work, which would be lost. It is left as it was.
    #[error("{name}: {cause}")]
    Occupied {
        /// The file, as the caller named it.
        name: String,
        /// What it holds, or lacks.
        cause: String,
    },
    /// One file was given for two uses, of which one would destroy the other.
    #[error("the {first} and the {second} are the same file")]
    SameFile {
        /// One use, such as `input`.
        first: &'static str,
        /// The other.
        second: &'static str,
    },
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// A failure to read or write the file of this name.
    pub fn file(name: &str, cause: std::io::Error) -> Self {
        Self::File {
            name: name.into(),
            cause,
        }
    }

    /// For cells that outgrow a limit. How far they would have grown is not known.
    pub fn past_limit(available: u64) -> Self {
        Self::Memory {
            needed: u128::from(available) + 1,
            available,
        }
    }
}

/// A pattern that grows is stopped just past the limit, where both amounts round alike.
fn shortfall(needed: String, available: String) -> String {
    let bound = if needed == available {
        "more than"
    } else {
        "at least"
    };
    format!("{bound} {needed} needed, {available} available")
}

fn size(bytes: u128) -> String {
    match u64::try_from(bytes) {
        Ok(bytes) => ByteSize(bytes).to_string(),
        Err(_) => format!("{:.1e} bytes", bytes as f64),
    }
}

/// Returns from the function with an [`Error::Invalid`], formatted from the arguments.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
    };
}

/// A user's text as a message shows it: in quotes, short, and harmless to a terminal.
pub fn quote(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 40;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(SHOWN).collect();
    format!(
        "'{}{}'",
        shown.escape_debug(),
        if shown.len() < text.len() { "..." } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_shortfall_does_not_read_as_none() {
        let message = |needed| {
            Error::Memory {
                needed,
                available: 1 << 30,
            }
            .to_string()
        };
        assert_eq!(
            message(2 << 30),
            "not enough memory: at least 2.0 GiB needed, 1.0 GiB available"
        );
        assert!(message((1 << 30) + 1).contains("more than 1.0 GiB needed"));
    }
}
