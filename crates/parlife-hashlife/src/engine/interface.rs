//! The [`Engine`]: editing and reading the cells.

use parlife_model::engine::{Engine, Request, Tally, Usage};
use parlife_model::quadtree::{self, EMPTY, Point, Quadtree, Reshape};
use parlife_model::{CellHash, Error, Rect, Result, Soup, Span, SpanSink, SpanSource, low_bits};

use super::edges::Pattern;
use super::state::{HashLifeEngine, store_limit, unlocked};

/// A tree of cells with no order in them takes about a byte for this many, while it is being made.
const DENSE_CELLS_PER_BYTE: u128 = 2;

impl HashLifeEngine {
    /// What it is called.
    pub const NAME: &str = "hashlife";

    /// Another engine with the same cells, and none of the results.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::new(self.grid, self.rule, &self.settings)?;
        copy.load_tree(self.finished_tree())?;
        Ok(copy)
    }

    /// The generations in the jump that the last deadline interrupted, or 0.
    pub fn unfinished_jump(&self) -> u64 {
        self.jump.as_ref().map_or(0, |jump| jump.generations)
    }

    /// The number of squares of 64 × 64 cells that have live ones, unless it is over `most`. It takes
    /// time in proportion.
    pub fn occupied_squares(&self, most: u64) -> Option<u64> {
        let store = self.store();
        let mut pending = vec![self.pattern.root];
        let mut count = 0;
        while let Some(square) = pending.pop() {
            if square.level > 6 {
                let quarters = square.quarters(&*store).into_iter();
                pending.extend(quarters.filter(|quarter| quarter.node != EMPTY));
            } else if count == most {
                return None;
            } else {
                count += 1;
            }
        }
        Some(count)
    }

    /// The cells as a tree of their own. The store leaves room for it.
    fn finished_tree(&self) -> &Quadtree {
        self.tree.get_or_init(|| {
            let copy = Quadtree::copy_of(&*self.store(), self.pattern.root, u64::MAX);
            copy.expect("the cells lie in the grid")
        })
    }
}

impl Engine for HashLifeEngine {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn reserve_dense(&mut self) -> Result<()> {
        let needed = self.grid.area().cells() / DENSE_CELLS_PER_BYTE;
        if needed > u128::from(self.settings.max_memory) {
            return Err(Error::memory(needed, self.settings.max_memory));
        }
        Ok(())
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        if self.usage().memory > self.settings.max_memory / 2 {
            self.forget_all();
        }
        let room = self.settings.max_memory.saturating_sub(self.usage().memory);
        // The cells that come before a fault are kept.
        let mut read = Ok(());
        let read_all = |sink: &mut SpanSink<'_>| {
            read = source(sink);
            Ok(())
        };
        let tree = Quadtree::from_spans(read_all, Point::centre_of(self.grid), room);
        read.and(tree.and_then(|tree| self.load_tree(&tree)))
    }

    fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let Some(bounds) = tree.bounds() else {
            return Ok(());
        };
        let pattern = self.with_room(|engine| {
            let store = unlocked(&mut engine.store);
            let mut root = store.add_tree(tree)?;
            if engine.pattern.bounds.is_some() {
                let own = engine.pattern.covering(store, bounds)?;
                root = store.combine(own, root, |a, b| a | b)?;
            }
            let bounds = engine
                .pattern
                .bounds
                .map_or(bounds, |own| own.union(bounds));
            Ok(Pattern {
                root,
                bounds: Some(bounds),
            })
        });
        let pattern = pattern.map_err(|_| Error::past_limit(self.settings.max_memory))?;
        self.replace(pattern);
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        self.reserve_dense()?;
        let area = self.grid.area();
        self.load(Box::new(|sink| {
            for y in 0..area.height {
                for x in (0..area.width).step_by(64) {
                    let [cells] = soup.words(x / 64, y);
                    let bits = &[cells & low_bits(area.width - x)];
                    sink(Span { x, y, bits })?;
                }
            }
            Ok(())
        }))
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        let pattern = self.with_room(|engine| {
            let (store, root) = (unlocked(&mut engine.store), engine.pattern.root);
            let cleared = store.crop(root, area)?;
            let rest = store.combine(root, cleared, |a, b| a & !b)?;
            Pattern::new(store, rest)
        })?;
        self.replace(pattern);
        Ok(())
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        self.run(request)
    }

    fn stride(&self) -> u64 {
        1
    }

    fn meets_deadlines(&self) -> bool {
        true
    }

    fn skips_repeats(&self) -> bool {
        true
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        quadtree::for_each_span(&*self.store(), self.pattern.root, area, sink)
    }

    fn holds_tree(&self) -> bool {
        true
    }

    fn tree(&self, _centre: Point, _max_memory: u64) -> Result<Quadtree> {
        Ok(self.finished_tree().clone())
    }

    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        Ok(quadtree::is_alive(&*self.store(), self.pattern.root, x, y))
    }

    fn population(&self) -> u128 {
        self.finished_tree().population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.pattern.bounds
    }

    fn hash(&self) -> CellHash {
        CellHash::of_tree(self.finished_tree(), self.grid)
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.try_clone()?))
    }

    fn usage(&self) -> Usage {
        Usage {
            memory: self.store().memory() + self.tree.get().map_or(0, Quadtree::memory),
            work: self.solver.work(),
        }
    }

    fn set_aside(&mut self, bytes: u64) {
        let own = self.settings.max_memory.saturating_sub(bytes);
        unlocked(&mut self.store).limit = store_limit(own);
    }
}
