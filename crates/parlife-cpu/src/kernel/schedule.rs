//! Planning a visit: where each generation goes, and what is counted in it.

use super::shape::HALO;

/// What one visit is to do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Visit {
    /// At most [`HALO`]. With 0 the visit only publishes the border, for cells that were edited.
    pub(crate) generations: usize,
    /// Some of [`Visit::all_samples`].
    pub(crate) samples: GenerationSet,
    /// Whether to find out how much of the tile changes.
    pub(crate) measures_changes: bool,
}

impl Visit {
    /// All that it can sample: its own generations, and the next if the halo is deep enough.
    pub(crate) fn all_samples(self) -> GenerationSet {
        let last = HALO.min(self.generations + 1);
        GenerationSet((2 << last) - 2)
    }
}

/// A set of generations within a visit, counted from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct GenerationSet(u16);

impl GenerationSet {
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn insert(&mut self, generation: usize) {
        self.0 |= 1 << generation;
    }

    fn contains(self, generation: usize) -> bool {
        self.0 & (1 << generation) != 0
    }
}

/// The memory for one generation of a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Buffer {
    /// The tile's own cells, which are only read.
    Start,
    // These hold the generations in between.
    A,
    B,
    C,
    /// Receives the last generation.
    End,
}

/// The computing of one generation.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) generation: usize,
    pub(super) source: Buffer,
    pub(super) target: Buffer,
    /// Whether no later stage needs its halo, which is then left clear.
    pub(super) drops_halo: bool,
    /// If it counts births: the last generation that did, which is the source or the one before.
    /// That may be in the target, until the stage overwrites it.
    pub(super) births_since: Option<Buffer>,
    /// If it takes a sample: the generation that its activity is measured against.
    pub(super) sample_against: Option<Buffer>,
}

/// The stages of a visit, in order.
///
/// Generations take turns in two buffers, and the last goes to a third, which then becomes the
/// tile. No cell is born twice running, so births are counted only in every second generation:
///
/// ```text
/// generation   0      1   2   3   4   5   6
/// buffer       Start  A   B   A   B   A   End
/// births              └───┘   └───┘   └───┘
/// ```
///
/// A sample needs the births so far, and compares its generation with the one two before, which it
/// so must not overwrite. With a sample at generation 3:
///
/// ```text
/// generation   0      1   2   3   4   5   6
/// buffer       Start  A   B   C   A   B   End
/// births              └───┘   ╵   └───┘   ╵
/// ```
///
/// A sample just past the end needs the halo of the last generation, which `End` must not have. So
/// that generation is then computed twice.
#[derive(Default)]
pub(super) struct Schedule {
    visit: Visit,
    counts_births: bool,
    stages: Vec<Stage>,
}

impl Schedule {
    /// The stages of a visit. They are planned afresh only if it differs from the last.
    #[inline]
    pub(super) fn stages(&mut self, visit: Visit, counts_births: bool) -> &[Stage] {
        if visit != self.visit || counts_births != self.counts_births {
            self.plan(visit, counts_births);
        }
        &self.stages
    }

    fn plan(&mut self, visit: Visit, counts_births: bool) {
        self.visit = visit;
        self.counts_births = counts_births;
        self.stages.clear();

        let looks_past_end = visit.samples.contains(visit.generations + 1);
        let furthest = visit.generations + usize::from(looks_past_end);
        let mut source = Buffer::Start;
        // The generation before the source. Generation 1 has none.
        let mut two_back = None;
        let mut last_counted = (0, Buffer::Start);
        for generation in 1..=furthest {
            let is_last = generation == visit.generations;
            let is_sampled = visit.samples.contains(generation);
            let target = if is_last && !looks_past_end {
                Buffer::End
            } else if is_sampled {
                free_buffer(source, two_back)
            } else {
                free_buffer(source, None)
            };

            let mut stage = Stage {
                generation,
                source,
                target,
                drops_halo: generation == furthest,
                births_since: None,
                sample_against: None,
            };
            if is_last && looks_past_end {
                self.stages.push(Stage {
                    target: Buffer::End,
                    drops_halo: true,
                    ..stage
                });
            }
            let (counted_generation, counted_buffer) = last_counted;
            if counts_births && (is_sampled || is_last || generation == counted_generation + 2) {
                stage.births_since = Some(counted_buffer);
                last_counted = (generation, target);
            }
            if is_sampled {
                // Against itself, the first generation has no activity.
                stage.sample_against = Some(two_back.unwrap_or(target));
            }
            self.stages.push(stage);

            two_back = Some(source);
            source = target;
        }
    }
}

/// The first buffer for the generations in between that is neither of these.
fn free_buffer(source: Buffer, kept: Option<Buffer>) -> Buffer {
    [Buffer::A, Buffer::B, Buffer::C]
        .into_iter()
        .find(|&buffer| buffer != source && Some(buffer) != kept)
        .expect("two of three are taken at most")
}
