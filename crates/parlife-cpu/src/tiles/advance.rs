//! Advancing pass by pass, and stopping between two of them if memory runs out.
//!
//! Tiles advance in place, so a pass cannot be undone. But visiting tiles takes no memory. All
//! that does comes before the visits or after them, and changes no cell: landing ships, storing
//! the tiles that cells are about to enter, and changing scale. So when any of that fails, the
//! cells are at one generation.
//!
//! The exception is a halo that arrives while the block's interior is already being visited.
//! Blocks that are short of memory therefore go in lockstep, and wait for their halos first.

use std::num::NonZeroU64;

use parlife_model::engine::{Exchange, Request, Tally};
use parlife_model::{ErrorKind, Result};

use super::cuts::HALO;
use super::map::TileMap;
use super::rescale::{change_scale, tiling_to_save_time};
use super::ships::Ships;
use super::tiling::Scale;
use crate::kernel::Visit;

/// The passes over all stored tiles from one review of their scale to the next. A change costs about six.
const PASSES_BETWEEN_REVIEWS: u64 = 32;

/// The generations in a pass that also samples the generation after it. Its halo must last for that one too.
const SHORT_PASS: u64 = HALO - 2;

/// The generations in each pass of a series whose samples are so far apart.
///
/// A spacing that shares no factor with a full pass puts some samples just after one. If these come
/// often, all passes are short, since each change of length wakes every tile.
pub(super) fn pass_for_series(spacing: NonZeroU64) -> u64 {
    let spacing = spacing.get();
    let shares_a_factor = spacing.is_multiple_of(2) || spacing.is_multiple_of(3);
    if spacing <= 20 * HALO && !shares_a_factor {
        SHORT_PASS
    } else {
        HALO
    }
}

/// The generations in each pass of a request, but for its last.
fn pass_for(request: Request<'_>) -> u64 {
    let follows_a_pass = |&generation: &u64| generation % HALO == 1 && generation > 1;
    if request.sample_at.iter().any(follows_a_pass) {
        return SHORT_PASS;
    }
    request.sample_spacing.map_or(HALO, pass_for_series)
}

/// What is carried over from one advance to the next.
pub(super) struct History {
    /// The generations in the last pass. Sleeping tiles are known to repeat only over that many.
    pub(super) last_pass: u64,
    /// The cell updates that were computed.
    pub(super) work: u128,
    visits_since_review: u64,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            last_pass: HALO,
            work: 0,
            visits_since_review: 0,
        }
    }
}

/// Does the work of [`Engine::advance`](parlife_model::engine::Engine::advance).
pub(super) fn advance(
    map: &mut TileMap,
    ships: &mut Ships,
    history: &mut History,
    request: Request<'_>,
    exchange: Option<&mut dyn Exchange>,
) -> Result<Tally> {
    let can_stop = exchange
        .as_ref()
        .is_none_or(|exchange| exchange.is_in_lockstep());
    let mut tally = Tally::default();
    let outcome = map.with_threads(|map| {
        let mut advance = Advance {
            map,
            ships,
            history,
            tally: &mut tally,
        };
        advance.run(request, exchange)
    });
    ships.free_scratch();
    match outcome {
        Ok(()) => (),
        Err(error) if error.kind() == ErrorKind::Memory && can_stop => tally.out_of_memory = true,
        Err(error) => return Err(error),
    }
    Ok(tally)
}

/// An advance that is under way.
struct Advance<'a> {
    map: &'a mut TileMap,
    ships: &'a mut Ships,
    history: &'a mut History,
    /// How far it has come.
    tally: &'a mut Tally,
}

impl Advance<'_> {
    fn run(&mut self, request: Request<'_>, mut exchange: Option<&mut dyn Exchange>) -> Result<()> {
        let usual_length = pass_for(request);
        let mut sample_at = request.sample_at;
        while self.tally.generations < request.generations {
            let done = self.tally.generations;
            let length = usual_length.min(request.generations - done);
            self.prepare_pass(length)?;

            // A pass takes the samples up to the generation after its last.
            let count = sample_at.partition_point(|&generation| generation <= done + length + 1);
            let (due, later) = sample_at.split_at(count);
            sample_at = later;

            let is_asleep = self.map.awake().is_empty() && self.ships.is_empty();
            if is_asleep && exchange.is_none() && due.is_empty() {
                let mut end = request.generations;
                if let Some(next_sample) = later.first() {
                    // Its activity needs the two generations before it.
                    end = end.min(next_sample - 2);
                }
                self.skip_passes((end - done) / length, length);
            } else {
                // The cast shortens the borrow to this pass.
                let exchange = exchange.as_deref_mut().map(|to| to as &mut dyn Exchange);
                let ends_in_review = self.is_review_due();
                self.run_pass(length, due, ends_in_review, exchange)?;
                self.map.conclude_pass()?;
                if ends_in_review {
                    self.review_scale();
                }
            }
        }
        Ok(())
    }

    /// Readies the ships and the tiles for a pass of so many generations.
    fn prepare_pass(&mut self, length: u64) -> Result<()> {
        let mut edited = self.ships.prepare_pass(self.map)?;
        if self.map.has_unpublished_edits {
            self.map.publish_awake()?;
        } else if !edited.is_empty() {
            self.map.publish(&mut edited)?;
        }
        if self.history.last_pass != length {
            self.history.last_pass = length;
            self.map.wake_all();
        }
        Ok(())
    }

    /// Counts passes in which every tile sleeps.
    fn skip_passes(&mut self, passes: u64, length: u64) {
        self.tally.births += u128::from(passes) * u128::from(self.map.births());
        self.tally.generations += passes * length;
    }

    /// Advances the tiles and the ships by one pass, with a sample at each generation that is `due`.
    fn run_pass(
        &mut self,
        length: u64,
        due: &[u64],
        ends_in_review: bool,
        exchange: Option<&mut dyn Exchange>,
    ) -> Result<()> {
        let start = self.tally.generations;
        let mut visit = Visit {
            generations: length as usize,
            measures_changes: ends_in_review && self.map.tiling.scale != Scale::Small,
            ..Visit::default()
        };
        for generation in due {
            visit.samples.insert((generation - start) as usize);
        }
        let visited_cells = self.map.pass(visit, exchange)?;
        self.history.visits_since_review += self.map.awake().len() as u64;
        self.history.work += u128::from(length * visited_cells);

        if !due.is_empty() {
            let mut sums = self.map.sample_sums();
            self.ships.add_samples(&mut sums);
            for generation in due {
                let sample = sums.at(generation - start, self.tally.births);
                self.tally.samples.push(sample);
            }
        }
        let ship_births = self.ships.fly(length, &self.map.kernel);
        self.tally.births += u128::from(self.map.births() + ship_births);
        self.tally.generations += length;
        Ok(())
    }

    fn is_review_due(&self) -> bool {
        // The few tiles that are added keep a tiny pattern from being reviewed all the time.
        let visits_between = PASSES_BETWEEN_REVIEWS * (self.map.len() as u64 + 8);
        self.history.visits_since_review >= visits_between && !self.map.keeps_empty_tiles
    }

    /// Changes the scale of the tiles if that is faster.
    fn review_scale(&mut self) {
        self.history.visits_since_review = 0;
        if let Some(tiling) = tiling_to_save_time(self.map) {
            // The run can go on without the change.
            let _ = change_scale(self.map, tiling);
        }
    }
}
