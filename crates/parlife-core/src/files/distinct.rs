//! Refusing a job whose files would overwrite its input or each other.

use parlife_model::{Result, refuse};

use super::identity::{FileId, StandardStream};
use super::open_destination::OpenDestination;
use super::source::InputFile;

/// What a job reads and writes.
#[derive(Clone, Copy, Default)]
pub(crate) struct JobFiles<'a, 'b> {
    pub(crate) input: Option<&'a InputFile>,
    pub(crate) input_is_checkpoint: bool,
    pub(crate) output: Option<&'a OpenDestination<'b>>,
    pub(crate) report: Option<&'a OpenDestination<'b>>,
    pub(crate) series: Option<&'a OpenDestination<'b>>,
    pub(crate) checkpoint: Option<&'a OpenDestination<'b>>,
}

/// A regular file that the job writes.
struct WrittenFile {
    /// What the job wants it for.
    role: &'static str,
    id: FileId,
    /// Whether it is only added to, through a stream that the process was given.
    is_stream: bool,
}

impl JobFiles<'_, '_> {
    /// Fails if writing one of the files would destroy another. A result may replace the pattern
    /// that it came from, and a checkpoint the one that it resumed.
    pub(crate) fn check_distinct(&self) -> Result<()> {
        // Finding the file behind a pipe takes time, which a lone result need not spend.
        if self.is_lone_result() {
            return Ok(());
        }
        let written = self.written();
        for (index, first) in written.iter().enumerate() {
            for second in &written[index + 1..] {
                if first.id == second.id && !(first.is_stream && second.is_stream) {
                    return same_file(first.role, second.role);
                }
            }
        }

        let (input, successor) = if self.input_is_checkpoint {
            ("input checkpoint", "checkpoint")
        } else {
            ("input", "output")
        };
        for other in written.iter().filter(|other| other.role != successor) {
            if self.input.and_then(InputFile::id).as_ref() == Some(&other.id) {
                return same_file(input, other.role);
            }
        }

        // The other files get new inodes, out of the reach of messages. A series is written in place.
        if let Some(series) = self.series.and_then(OpenDestination::path)
            && FileId::at(series) == StandardStream::Error.file_behind()
        {
            return same_file("series", "messages");
        }
        Ok(())
    }

    /// Whether all that the job writes goes where its series does.
    pub(crate) fn all_follow_series(&self) -> bool {
        let is_shared = self.series.is_some_and(OpenDestination::is_standard_output);
        [self.output, self.report, self.checkpoint]
            .into_iter()
            .flatten()
            .all(|other| is_shared && other.is_standard_output())
    }

    /// Whether only a result is written, and from an input that it may replace.
    fn is_lone_result(&self) -> bool {
        let others = [self.report, self.series, self.checkpoint];
        !self.input_is_checkpoint && others.iter().all(Option::is_none)
    }

    fn written(&self) -> Vec<WrittenFile> {
        let roles = [
            ("output", self.output),
            ("report", self.report),
            ("series", self.series),
            ("checkpoint", self.checkpoint),
        ];
        let mut written = Vec::new();
        for (role, destination) in roles {
            if let Some(destination) = destination
                && let Some(id) = destination.file_id()
            {
                let is_stream = destination.path().is_none();
                written.push(WrittenFile {
                    role,
                    id,
                    is_stream,
                });
            }
        }
        written
    }
}

fn same_file(first: &str, second: &str) -> Result<()> {
    refuse!(SameFile, "the {first} and the {second} are the same file")
}
