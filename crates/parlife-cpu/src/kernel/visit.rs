//! A visit: advancing one tile by several generations while it is in the cache.

use parlife_model::circuit::CompiledRule;
use parlife_simd::Isa;

use super::changes::{BusyPercent, Differ};
use super::direction::Directions;
use super::halo::FillHalo;
use super::prefetch::Prefetcher;
use super::publish::Publish;
use super::schedule::Visit;
use super::scratch::{Advance, Scratch};
use super::shape::HALO;
use super::tile::{Surroundings, Tile};

/// What stays the same in every visit of a run.
#[derive(Clone)]
pub(crate) struct Kernel {
    pub(crate) isa: Isa,
    pub(crate) rule: CompiledRule,
    pub(crate) counts_births: bool,
}

/// What a visit did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// Whether the own cells differ from those before the visit.
    pub(crate) changed: bool,
    /// The neighbours whose halos differ as a result.
    pub(crate) disturbed: Directions,
    /// Whether the tile and its halo were empty and stayed so.
    pub(crate) empty: bool,
    pub(crate) births: u32,
    /// Whether it took all the samples that such a visit can.
    pub(crate) fully_sampled: bool,
    /// If it measured its changes: the percentage of the tile over which small tiles would stay awake.
    pub(crate) busy_percent: u8,
}

impl Kernel {
    /// Advances a tile and publishes its border. `prefetcher` is for the tile that comes next.
    pub(crate) fn visit(
        &self,
        visit: Visit,
        tile: &mut Tile,
        surroundings: &Surroundings<'_>,
        scratch: &mut Scratch,
        prefetcher: &mut Prefetcher,
    ) -> Outcome {
        let shape = scratch.shape;
        let mut outcome = if visit.generations > 0 {
            self.advance(visit, tile, surroundings, scratch, prefetcher)
        } else {
            Outcome {
                changed: true,
                ..Outcome::default()
            }
        };
        let publish = Publish {
            size: surroundings.size,
            tile: &tile.cells.0,
            old: surroundings.border,
            new: &mut tile.next_border,
        };
        outcome.disturbed = shape.run(self.isa, publish);
        outcome
    }

    /// All of a visit but the publishing.
    #[inline]
    fn advance(
        &self,
        visit: Visit,
        tile: &mut Tile,
        surroundings: &Surroundings<'_>,
        scratch: &mut Scratch,
        prefetcher: &mut Prefetcher,
    ) -> Outcome {
        assert!(visit.generations <= HALO);
        let fill_halo = FillHalo {
            tile: &mut tile.cells.0,
            surroundings,
            prefetcher,
        };
        scratch.shape.run(self.isa, fill_halo);

        scratch.own.fit(surroundings.size.own());
        let advance = Advance {
            visit,
            counts_births: self.counts_births,
            in_grid: surroundings.in_grid,
            tile,
            scratch,
            prefetcher,
        };
        let births = self.rule.run_on(self.isa, advance);

        let differ = Differ {
            mask: &scratch.own,
            tiles: [&tile.cells.0, &scratch.end.0],
        };
        let changed = self.isa.run(differ);
        let busy_percent = if visit.measures_changes && changed {
            let shape = scratch.shape;
            self.isa.run(BusyPercent { shape, differ })
        } else {
            0
        };
        // The old cells still have their halo.
        let empty = !changed && tile.cells.is_empty();
        std::mem::swap(&mut tile.cells, &mut scratch.end);
        Outcome {
            changed,
            disturbed: Directions::default(),
            empty,
            births,
            fully_sampled: visit.samples == visit.all_samples(),
            busy_percent,
        }
    }
}
