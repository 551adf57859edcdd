//! Refusing a run whose files would overwrite its input or each other.

use std::path::Path;

use parlife_model::{Error, Result};

use super::Destination;
use super::identity::{FileId, StandardStream};

/// What a run reads and writes.
#[derive(Clone, Copy, Default)]
pub struct RunFiles<'a> {
    /// The file that the cells come from. `-` is standard input.
    pub input: Option<&'a Path>,
    /// Whether that is a checkpoint.
    pub input_is_checkpoint: bool,
    /// Where the result goes.
    pub output: Option<&'a Destination>,
    /// Where the report goes.
    pub report: Option<&'a Destination>,
    /// Where the time series goes.
    pub series: Option<&'a Destination>,
    /// Where checkpoints go.
    pub checkpoint: Option<&'a Destination>,
}

/// One file, and what the run wants it for.
struct Use {
    role: &'static str,
    file: FileId,
    /// Whether it is only added to, through a stream that the run was given.
    is_stream: bool,
}

impl RunFiles<'_> {
    /// Fails with [`ErrorKind::SameFile`](parlife_model::ErrorKind::SameFile) if writing one of the files would destroy another. A result
    /// may replace the pattern that it came from, and a checkpoint the one that it resumed.
    pub fn check_distinct(&self) -> Result<()> {
        let written = self.written();
        for (index, first) in written.iter().enumerate() {
            for second in &written[index + 1..] {
                if first.file == second.file && !(first.is_stream && second.is_stream) {
                    return Err(same_file(first.role, second.role));
                }
            }
        }

        let (input, successor) = if self.input_is_checkpoint {
            ("input checkpoint", "checkpoint")
        } else {
            ("input", "output")
        };
        for other in written.iter().filter(|other| other.role != successor) {
            if self.input_file().as_ref() == Some(&other.file) {
                return Err(same_file(input, other.role));
            }
        }

        // The other files get new inodes, out of the reach of messages. A series is written in place.
        if let Some(series) = self.series.and_then(Destination::path)
            && FileId::at(series) == StandardStream::Error.file_behind()
        {
            return Err(same_file("series", "messages"));
        }
        Ok(())
    }

    fn written(&self) -> Vec<Use> {
        let roles = [
            ("output", self.output),
            ("report", self.report),
            ("series", self.series),
            ("checkpoint", self.checkpoint),
        ];
        let to_use = |(role, destination): (_, Option<&Destination>)| {
            Some(Use {
                role,
                file: destination?.file_id()?,
                is_stream: destination?.path().is_none(),
            })
        };
        roles.into_iter().filter_map(to_use).collect()
    }

    fn input_file(&self) -> Option<FileId> {
        match self.input? {
            path if path == "-" => StandardStream::Input.file_behind(),
            path => FileId::at(path),
        }
    }
}

fn same_file(first: &'static str, second: &'static str) -> Error {
    let cause = format!("the {first} and the {second} are the same file");
    Error::new(parlife_model::ErrorKind::SameFile, cause)
}
