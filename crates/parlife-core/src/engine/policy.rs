//! Every choice among engines. No choice changes a result.
//!
//! | Question | Answer |
//! |---|---|
//! | Which engine holds a grid in one process? | [`plan`] |
//! | When do its cells move between tiles and one piece? | [`Selector`] |
//! | When do they move to HashLife and back? | [`Race`] |
//! | Is a grid cut into blocks for the ranks? | [`is_worth_cutting`] |
//! | How is a cycle found? | [`cycle_method`] |
//! | What advances an array? | [`batch_method`] |
//!
//! A new engine for the processor is a new [`Form`], with its case in [`plan`].
//!
//! Times are in the unit of [`Layout::cost`].

use std::ops::Range;

use parlife_cpu::one_piece::{Layout, OnePieceEngine, Orbits, SQUARE};
use parlife_cpu::stacked::Strips;
use parlife_cpu::tiles::{THIN, with_halos};
use parlife_model::engine::Device;
use parlife_model::{EngineChoice, Grid, Rect, Result, Rule, Settings, refuse};

use super::form::{Form, Kind};
use super::race::Race;

/// The longest generation in one piece that is as quick as in full tiles on one thread.
const SMALL_FOR_ONE_THREAD: u128 = 1_300_000;
/// The same against tiles on several threads.
const SMALL_FOR_THREADS: u128 = 700_000;
/// The longest generation in one piece that is cheap even for a lone glider.
const TINY: u128 = 1 << 17;
/// What tiles take in a generation for each square that changes.
const SQUARE_IN_TILES: u128 = 5 * (SQUARE * SQUARE) as u128;
/// A move takes about as long as this many generations in one piece.
const GENERATIONS_A_MOVE: u128 = 240;

/// What holds a grid in one process.
#[allow(
    clippy::large_enum_variant,
    reason = "it is used at once, and a box would slow small runs"
)]
pub(super) enum Plan<'a> {
    Device(&'a dyn Device),
    /// One of the processor's engines, for good.
    Fixed(Kind),
    /// Whichever is the best at the time.
    Adaptive(Choosers),
}

/// The form in which cells start, and what may move them.
pub(super) struct Choosers {
    pub(super) first: Kind,
    /// Chooses between tiles and one piece.
    pub(super) selector: Option<Selector>,
    /// Chooses between those and HashLife.
    pub(super) race: Option<Race>,
}

pub(super) fn plan(grid: Grid, rule: Rule, settings: &Settings) -> Result<Plan<'_>> {
    if let Some(device) = &settings.device {
        return Ok(Plan::Device(&**device));
    }
    let layout = Layout::of(grid, settings.isa);
    let race = match (settings.engine, layout) {
        (EngineChoice::OnePiece, Some(layout)) => return Ok(Plan::Fixed(Kind::OnePiece(layout))),
        (EngineChoice::OnePiece, None) => refuse!(Invalid, "{grid} cannot be held in one piece"),
        (EngineChoice::TilesOnly, _) => return Ok(Plan::Fixed(Kind::Tiles)),
        // HashLife needs empty space to stay empty.
        _ if rule.fills_empty_space() => None,
        (EngineChoice::Auto, _) => Some(Race::new(false)),
        (EngineChoice::HashLife, _) => Some(Race::new(true)),
        _ => None,
    };
    let selector = layout
        .filter(|&layout| suits_one_piece(grid, layout, settings))
        .map(|layout| Selector::new(grid, layout, settings));
    let first = match (&race, &selector) {
        (Some(race), _) if race.is_forced() => Kind::HashLife,
        (_, Some(selector)) => selector.first(rule),
        (Some(_), None) => Kind::Tiles,
        (None, None) => return Ok(Plan::Fixed(Kind::Tiles)),
    };
    Ok(Plan::Adaptive(Choosers {
        first,
        selector,
        race,
    }))
}

/// Refuses settings with which several ranks cannot share a grid.
pub(super) fn check_for_a_cluster(settings: &Settings) -> Result<()> {
    if settings.engine == EngineChoice::HashLife {
        refuse!(
            Invalid,
            "HashLife runs in one process, so several ranks cannot share a grid on it: use one rank, or another engine"
        );
    }
    Ok(())
}

/// The settings for a grid that one rank of a cluster holds alone. It never gets HashLife.
pub(super) fn for_a_cluster(settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    if settings.engine == EngineChoice::Auto {
        settings.engine = EngineChoice::Tiles;
    }
    settings
}

/// Whether the policy is free to choose between tiles and one piece.
fn is_free(settings: &Settings) -> bool {
    settings.device.is_none() && matches!(settings.engine, EngineChoice::Auto | EngineChoice::Tiles)
}

/// Whether the cells are in the memory that [`Settings::max_memory`] limits.
pub(crate) fn is_in_host_memory(settings: &Settings) -> bool {
    settings.device.is_none()
}

/// The name of the engine that holds a grid in one piece.
pub(crate) const ONE_PIECE: &str = "one piece";

/// The name under which users know an engine. To them, one piece is how tiles hold a small grid.
pub(crate) fn public_name(name: &'static str) -> &'static str {
    if name == ONE_PIECE { "tiles" } else { name }
}

/// Whether a grid can be better off in one piece.
fn suits_one_piece(grid: Grid, layout: Layout, settings: &Settings) -> bool {
    let small = if settings.threads.get() == 1 {
        SMALL_FOR_ONE_THREAD
    } else {
        SMALL_FOR_THREADS
    };
    // Full tiles take less memory than one piece, so they stay where memory is short.
    let is_small = layout.cost() <= small
        && 2 * OnePieceEngine::bytes(layout) <= u128::from(settings.max_memory);
    is_small || short_side(grid) <= THIN
}

fn short_side(grid: Grid) -> u64 {
    grid.area().width.min(grid.area().height)
}

/// Whether so many ranks should each hold a block. If not, rank 0 holds the whole grid.
pub(super) fn is_worth_cutting(grid: Grid, ranks: usize, settings: &Settings) -> bool {
    /// The cells of a grid that may be worth keeping on one rank. A larger one can only be sparse.
    const THIN_GRIDS: Range<u128> = 1 << 20..1 << 40;

    if !is_free(settings) {
        return settings.device.is_some() || settings.engine == EngineChoice::TilesOnly;
    }
    // One piece on one rank takes less time and memory than a rank's share of such mostly empty tiles.
    let is_too_thin = short_side(grid) <= THIN / ranks as u64;
    !(is_too_thin && THIN_GRIDS.contains(&grid.area().cells()))
}

/// Decides when the cells of a small or thin grid move from one form to another.
///
/// One piece computes every cell and wastes nothing. Tiles skip what is empty or settled, and pay
/// for halos and overhang. Nobody knows how the run will go on. So the selector adds up its
/// *regret*, the time that the other form would have saved, and calls for a move once that is as
/// much as the move takes.
#[derive(Clone, Copy)]
pub(super) struct Selector {
    area: Rect,
    layout: Layout,
    one_piece_bytes: u128,
    max_memory: u128,
    regret: u128,
    /// How many moves' time in regret calls for one. It doubles with each try, so that wrong
    /// guesses cost little.
    patience: u128,
}

impl Selector {
    fn new(grid: Grid, layout: Layout, settings: &Settings) -> Self {
        Self {
            area: grid.area(),
            layout,
            one_piece_bytes: OnePieceEngine::bytes(layout),
            max_memory: settings.max_memory.into(),
            regret: 0,
            patience: 1,
        }
    }

    fn first(&self, rule: Rule) -> Kind {
        let prefers_one_piece = self.layout.cost() <= TINY || rule.fills_empty_space();
        if prefers_one_piece && self.one_piece_bytes <= self.max_memory {
            Kind::OnePiece(self.layout)
        } else {
            Kind::Tiles
        }
    }

    /// The bytes that cells all over the grid take in the form that suits them.
    pub(super) fn dense_bytes(&self) -> u128 {
        self.one_piece_bytes
    }

    /// The form for cells all over the grid, if it is not the present one.
    pub(super) fn for_dense_cells(&self, form: &Form) -> Option<Kind> {
        match form {
            Form::Tiles(_) => Some(Kind::OnePiece(self.layout)),
            Form::OnePiece(_) | Form::HashLife(_) => None,
        }
    }

    /// The form for the rest of a load, if it is not the present one. A list of cells counts as
    /// dense once it takes half the memory of one piece.
    #[inline]
    pub(super) fn while_loading(&self, form: &Form) -> Option<Kind> {
        let kind = self.for_dense_cells(form)?;
        let is_dense = 2 * u128::from(form.engine().usage().memory) > self.one_piece_bytes;
        (is_dense && self.one_piece_bytes <= self.max_memory).then_some(kind)
    }

    /// Takes note of some generations and of the cell updates that they took. Gives the form to
    /// move to, if a move is due and may fit in the `spare` bytes.
    pub(super) fn review(
        &mut self,
        form: &Form,
        generations: u64,
        work: u128,
        spare: u64,
    ) -> Option<Kind> {
        let cost = self.layout.cost();
        let (other, time_taken, time_in_other) = match form {
            Form::OnePiece(piece) => {
                // On a grid of a few tiles, they take the time of two squares at least.
                let squares = piece.changed_squares()?.max(2);
                // The generations that it skipped, tiles would have skipped too.
                let computed = work / self.area.cells();
                let in_tiles = computed * SQUARE_IN_TILES * u128::from(squares);
                (Kind::Tiles, computed * cost, in_tiles)
            }
            Form::HashLife(_) => return None,
            Form::Tiles(_) => {
                let in_one_piece = cost.saturating_mul(generations.into());
                (
                    Kind::OnePiece(self.layout),
                    with_halos(work, self.area),
                    in_one_piece,
                )
            }
        };
        self.regret = (self.regret + time_taken).saturating_sub(time_in_other);
        if self.regret <= cost.saturating_mul(GENERATIONS_A_MOVE * self.patience) {
            return None;
        }
        self.patience *= 2;
        match other {
            Kind::OnePiece(_) if self.one_piece_bytes > u128::from(spare) => None,
            _ => Some(other),
        }
    }

    /// The bytes that tiles may take in order to save time: the more time, the more bytes.
    pub(super) fn room_for_tiles(&self, spare: u64) -> u64 {
        let deserved = self
            .one_piece_bytes
            .max(1 << 20)
            .saturating_mul(self.patience);
        deserved.min(spare.into()) as u64
    }

    pub(super) fn note_move(&mut self) {
        self.regret = 0;
    }
}

/// How to advance the grids of a [`Batch`](crate::Batch).
pub(crate) enum BatchMethod {
    /// As they lie in their array.
    Stacked(Strips),
    /// Each in a simulation with this engine.
    Simulated(EngineChoice),
}

pub(crate) fn batch_method(
    grid: Grid,
    grids: usize,
    generations: u64,
    settings: &Settings,
) -> BatchMethod {
    /// The updates that a stack does in the time that it takes to set up a simulation.
    const FOR_EACH_GRID: u128 = 1 << 19;
    /// The same for moving a cell into a simulation and out again.
    const FOR_EACH_CELL: u128 = 16;
    /// In so few generations, tiles do not make up for the time that they take to load.
    const SHORT_RUN: u64 = 256;
    /// The most bytes of a grid in one piece that does not wait for memory.
    const CACHED: u128 = 8 << 20;

    if !is_free(settings) {
        return BatchMethod::Simulated(settings.engine);
    }
    let overhead = grids as u128 * (FOR_EACH_GRID + FOR_EACH_CELL * grid.area().cells());
    if let Some(strips) = Strips::new(grid, grids, generations)
        && strips.work() <= overhead
        && 2 * strips.stack_bytes() as u64 <= settings.max_memory
    {
        return BatchMethod::Stacked(strips);
    }
    let room = CACHED.min(settings.max_memory.into());
    let fits = |layout| OnePieceEngine::bytes(layout) <= room;
    if generations <= SHORT_RUN && Layout::of(grid, settings.isa).is_some_and(fits) {
        return BatchMethod::Simulated(EngineChoice::OnePiece);
    }
    BatchMethod::Simulated(settings.engine)
}

/// How to find the cycle of a run.
#[derive(Clone, Copy)]
pub(crate) enum CycleMethod {
    /// Follow its [`Orbits`] in one piece, for so many generations at most. Nothing can be observed
    /// or saved meanwhile.
    Orbit { layout: Layout, reach: u64 },
    /// Run it on its own engine, and compare hashes.
    Hashes,
}

/// Whose cycle is sought.
#[derive(Clone, Copy)]
pub(crate) enum CycleSubject {
    /// A soup, which nobody watches.
    Soup,
    /// A simulation in one process, which must show its progress.
    Simulation { population: u128 },
}

pub(crate) fn cycle_method(grid: Grid, settings: &Settings, subject: CycleSubject) -> CycleMethod {
    /// The longest generation in one piece that is worth it however many cells there are.
    const LONGEST_GENERATION: u128 = 600_000;
    /// What tiles would take for each live cell of a crowd that is settling.
    const CELL_IN_TILES: u128 = 64;
    /// Under a tenth of a second.
    const LONGEST_UNOBSERVED: u128 = 1 << 33;

    let fits =
        |&layout: &Layout| Orbits::memory(layout).is_some_and(|bytes| bytes <= settings.max_memory);
    let layout = Layout::of(grid, settings.isa).filter(fits);
    let (Some(layout), true) = (layout, is_free(settings)) else {
        return CycleMethod::Hashes;
    };
    let reach = match subject {
        CycleSubject::Soup => u64::MAX,
        CycleSubject::Simulation { population } => {
            if layout.cost() > LONGEST_GENERATION.min(TINY + CELL_IN_TILES * population) {
                return CycleMethod::Hashes;
            }
            (LONGEST_UNOBSERVED / layout.cost()) as u64
        }
    };
    CycleMethod::Orbit { layout, reach }
}

/// How many searches for the cycle of a soup on this grid there is room for at once.
pub(crate) fn room_for_searches(grid: Grid, settings: &Settings) -> u64 {
    // A device has one memory, which a run may fill.
    if !is_in_host_memory(settings) {
        return 1;
    }
    // Tiles need under six bits a cell, but they overhang a thin grid.
    let ample_for_tiles = (grid.area().width + 1024).saturating_mul(grid.area().height + 1024);
    let for_orbits = Layout::of(grid, settings.isa).and_then(Orbits::memory);
    settings.max_memory / for_orbits.unwrap_or(ample_for_tiles)
}

/// The fewest generations from one hash of a run to the next, whatever a hash seems to cost.
pub(crate) fn least_gap_between_hashes(settings: &Settings) -> u64 {
    // A device hashes whenever it stops, which takes about a pass and cannot be timed apart.
    if settings.device.is_some() { 1200 } else { 0 }
}
