//! Refusing a job whose files would overwrite its input or each other.

use parlife_model::{Result, refuse};

use super::destination::Destination;
use super::identity::{FileId, StandardStream};
use super::open_destination::OpenDestination;
use super::source::{InputFile, Source};

/// What a job reads and writes.
#[derive(Clone, Copy, Default)]
pub(crate) struct JobFiles<'a, 'b> {
    pub(crate) input: Option<&'a InputFile>,
    pub(crate) input_is_checkpoint: bool,
    pub(crate) output: Option<&'a OpenDestination<'b>>,
    pub(crate) report: Option<&'a OpenDestination<'b>>,
    pub(crate) census: Option<&'a OpenDestination<'b>>,
    pub(crate) series: Option<&'a OpenDestination<'b>>,
    pub(crate) checkpoint: Option<&'a OpenDestination<'b>>,
}

impl<'a, 'b> JobFiles<'a, 'b> {
    /// Fails if writing one of the files would destroy another. A result may replace the pattern
    /// that it came from, and a checkpoint the one that it resumed.
    ///
    /// Finding the file behind a pipe takes time, so only those that could clash are looked up.
    pub(crate) fn check_distinct(&self) -> Result<()> {
        let written = self.written();
        for (index, &(first_role, first)) in written.iter().enumerate() {
            for &(second_role, second) in &written[index + 1..] {
                // Streams only add to their file.
                let are_streams = first.path().is_none() && second.path().is_none();
                if !are_streams
                    && first
                        .file_id()
                        .is_some_and(|id| second.file_id() == Some(id))
                {
                    return same_file(first_role, second_role);
                }
            }
        }

        let (input_role, successor) = if self.input_is_checkpoint {
            ("input checkpoint", "checkpoint")
        } else {
            ("input", "output")
        };
        for (role, destination) in written {
            if let Some(input) = self.input
                && role != successor
                && destination
                    .file_id()
                    .is_some_and(|id| input.id() == Some(id))
            {
                return same_file(input_role, role);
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

    /// The destinations, each with what the job wants it for.
    fn written(&self) -> Vec<(&'static str, &'a OpenDestination<'b>)> {
        let roles = [
            ("output", self.output),
            ("report", self.report),
            ("census", self.census),
            ("series", self.series),
            ("checkpoint", self.checkpoint),
        ];
        roles
            .into_iter()
            .filter_map(|(role, destination)| Some((role, destination?)))
            .collect()
    }
}

impl Destination<'_> {
    /// Fails if writing it would destroy the file that `source` reads.
    pub fn check_spares(&self, source: &Source<'_>) -> Result<()> {
        if let Some(input) = source.input_file()
            && let Some(id) = self.path().and_then(FileId::at)
            && input.id() == Some(id)
        {
            refuse!(SameFile, "{input} is read, and would be overwritten");
        }
        Ok(())
    }
}

fn same_file(first: &str, second: &str) -> Result<()> {
    refuse!(SameFile, "the {first} and the {second} are the same file")
}
