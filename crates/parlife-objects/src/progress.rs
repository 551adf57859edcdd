//! Calling the caller back during long work.

use parlife_model::Result;

/// Is called several times a second with the generation that has been reached. An error from it
/// stops the work.
pub type OnProgress<'a> = dyn FnMut(u64) -> Result<()> + 'a;

/// About this many visits to a tile lie between two calls.
const WORK_BETWEEN_CALLS: usize = 1 << 18;

/// Counts work, and calls back whenever enough has been done.
pub(crate) struct Progress<'a, 'b> {
    callback: &'a mut OnProgress<'b>,
    work: usize,
    /// How far the pattern itself has been run. Runs of its parts do not count.
    pub(crate) generation: u64,
}

impl<'a, 'b> Progress<'a, 'b> {
    pub(crate) fn new(callback: &'a mut OnProgress<'b>) -> Self {
        Self {
            callback,
            work: 0,
            generation: 0,
        }
    }

    /// Takes note of so many visits to a tile, or of as many cells handled one by one.
    #[inline]
    pub(crate) fn add_work(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work < WORK_BETWEEN_CALLS {
            return Ok(());
        }
        self.report()
    }

    /// Calls back now.
    pub(crate) fn report(&mut self) -> Result<()> {
        self.work = 0;
        (self.callback)(self.generation)
    }
}
