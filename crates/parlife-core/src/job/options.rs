//! What a job is to do.

use std::time::Duration;

use crate::files::Destination;
use crate::input::Input;
use crate::output::Output;

/// An input, how far to run it, and the files to write.
///
/// The methods mirror the options of `parlife run`. Each takes a value or an `Option`, where `None`
/// changes nothing. A job writes only the files that it is given.
///
/// ```
/// use parlife_core::{Cycle, Destination, Input, Job, Output, Settings};
///
/// let diehard = Input::text("x = 8, y = 3\n6bo$2o$bo3b3o!");
/// let (mut series, mut gif) = (Vec::new(), Vec::new());
/// let finished = Job::new(diehard)
///     .generations(1000)
///     .until_settled(true)
///     .every(50)
///     .series(Destination::writer(&mut series))
///     .output(Output::writer(&mut gif).format(parlife_core::Format::Gif))
///     .run(&Settings::default())?;
///
/// assert_eq!(finished.cycle(), Some(Cycle { transient: 130, period: 1 }));
/// assert_eq!(finished.simulation().population(), 0);
/// assert!(String::from_utf8_lossy(&series).lines().last().unwrap().starts_with("130,0,"));
/// assert!(gif.starts_with(b"GIF"));
/// # Ok::<(), parlife_core::Error>(())
/// ```
///
/// # Checkpoints
///
/// A job with a checkpoint file goes on from that file if it holds an earlier run of the same job,
/// and is refused if it holds anything else. So a job that was stopped is simply run again.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::job::{Progress, Action};
/// use parlife_core::{Destination, ErrorKind, Input, Job, Settings};
///
/// let folder = tempfile::tempdir()?;
/// let job = || {
///     Job::new(Input::soup(0.5, (256, 256), 1))
///         .generations(2000)
///         .checkpoint(Destination::file(folder.path().join("soup.ckpt")))
/// };
///
/// let mut stop_at_once = |_: &Progress<'_>| Action::Stop;
/// let stopped = job().run_on(&Cluster::solo(), &Settings::default(), &mut stop_at_once);
/// assert_eq!(stopped.err().unwrap().kind(), ErrorKind::Stopped);
///
/// let finished = job().run(&Settings::default())?;
/// assert_eq!(finished.simulation().generation(), 2000);
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[must_use]
pub struct Job<'a> {
    pub(super) input: Input<'a>,
    pub(super) generations: Option<u64>,
    pub(super) until_settled: bool,
    pub(super) output: Option<Output<'a>>,
    pub(super) report: Option<Destination<'a>>,
    pub(super) series: Option<Destination<'a>>,
    pub(super) every: Option<u64>,
    pub(super) checkpoint: Option<Destination<'a>>,
    pub(super) checkpoint_every: Duration,
}

impl<'a> Job<'a> {
    /// A job that starts from a pattern or a soup, or resumes a checkpoint.
    pub fn new(input: Input<'a>) -> Self {
        Self {
            input,
            generations: None,
            until_settled: false,
            output: None,
            report: None,
            series: None,
            every: None,
            checkpoint: None,
            checkpoint_every: Duration::from_secs(600),
        }
    }

    /// The generations to advance, in place of the count in a `coords`, `matrix` or checkpoint file.
    /// A resumed run counts from where the original began.
    pub fn generations(mut self, generations: impl Into<Option<u64>>) -> Self {
        self.generations = generations.into().or(self.generations);
        self
    }

    /// Whether to end at the first generation whose state recurs. The generations are then a cap.
    pub fn until_settled(mut self, until_settled: bool) -> Self {
        self.until_settled = until_settled;
        self
    }

    /// Where the last generation goes. A GIF gets the frames before it too.
    pub fn output(mut self, output: impl Into<Option<Output<'a>>>) -> Self {
        self.output = output.into().or(self.output);
        self
    }

    /// Where the [`Report`](crate::job::Report) goes, as JSON.
    pub fn report(mut self, destination: impl Into<Option<Destination<'a>>>) -> Self {
        self.report = destination.into().or(self.report);
        self
    }

    /// Where the [rows](crate::Row) of a time series go, as CSV, while the run goes on.
    pub fn series(mut self, destination: impl Into<Option<Destination<'a>>>) -> Self {
        self.series = destination.into().or(self.series);
        self
    }

    /// The generations from one row or frame to the next. The default is 1.
    pub fn every(mut self, generations: impl Into<Option<u64>>) -> Self {
        self.every = generations.into().or(self.every);
        self
    }

    /// The regular file in which the run is saved: on a timer, on [request](crate::job::Action),
    /// when memory runs out, and at its end.
    pub fn checkpoint(mut self, file: impl Into<Option<Destination<'a>>>) -> Self {
        self.checkpoint = file.into().or(self.checkpoint);
        self
    }

    /// The time from one checkpoint to the next. The default is ten minutes.
    pub fn checkpoint_every(mut self, interval: impl Into<Option<Duration>>) -> Self {
        self.checkpoint_every = interval.into().unwrap_or(self.checkpoint_every);
        self
    }
}
