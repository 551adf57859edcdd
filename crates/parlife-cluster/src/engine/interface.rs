//! A cluster as an [`Engine`].

use std::num::NonZeroU64;

use parlife_model::engine::{Engine, Request, Tally, Usage};
use parlife_model::{CellHash, Rect, Result, Soup, SpanSink, SpanSource};

use super::state::ClusterEngine;

impl Engine for ClusterEngine {
    fn name(&self) -> &'static str {
        "cluster"
    }

    fn advanced_by(&self) -> Vec<&'static str> {
        self.own().map(Engine::advanced_by).unwrap_or_default()
    }

    fn reserve_dense(&mut self) -> Result<()> {
        self.is_placed = true;
        self.edit_all(|engine| engine.reserve_dense())
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        if self.distribution.is_in_blocks() {
            self.load_from_root(source)
        } else {
            self.edit_all(|engine| engine.load(source))
        }
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        // No rank allocates anything unless all have room.
        self.reserve_dense()?;
        self.edit_all(|engine| engine.fill(soup))
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.edit_all(|engine| engine.clear(area))
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        self.advance_in_rounds(request)
    }

    fn stride(&self) -> u64 {
        self.stride
    }

    /// Collective.
    fn stride_with_samples(&self, spacing: NonZeroU64) -> u64 {
        let own = self
            .own()
            .map_or(1, |engine| engine.stride_with_samples(spacing));
        self.cluster.all_reduce(own, u64::max)
    }

    fn skips_repeats(&self) -> bool {
        self.is_settled
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.cluster
            .merge(&self.partition, |sink| self.own_spans(area, sink), sink)
    }

    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        let own = self
            .own()
            .map_or(Ok(false), |engine| engine.is_alive(x, y))?;
        Ok(self.cluster.any(own))
    }

    fn population(&self) -> u128 {
        self.cluster.sum(self.own().map_or(0, Engine::population))
    }

    fn bounds(&self) -> Option<Rect> {
        let own = self.own().and_then(Engine::bounds);
        self.cluster
            .all_reduce(own, |a, b| a.into_iter().chain(b).reduce(Rect::union))
    }

    fn hash(&self) -> CellHash {
        let own = self.own().map(Engine::hash).unwrap_or_default();
        CellHash::from_sum(self.cluster.all_reduce(own.to_sum(), u128::wrapping_add))
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.try_clone()?))
    }

    fn usage(&self) -> Usage {
        Usage {
            memory: self.own_usage().memory,
            work: self.done.work,
        }
    }

    fn set_aside(&mut self, bytes: u64) {
        self.set_aside = bytes;
        self.share_the_limit();
    }
}
