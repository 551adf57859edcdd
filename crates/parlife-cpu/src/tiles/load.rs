//! Taking in cells, in whatever order they come.
//!
//! Cells go straight into tiles, and each *batch* of new tiles is searched for ships, whose memory
//! the next batch reuses. A batch that got only a few cells for each tile shows that they come
//! scattered. Then they wait in the [`Backlog`], to be stored with their neighbours.

use parlife_model::{Rect, Result, Span};

use super::backlog::{Backlog, MOST_CELLS};
use super::rows::LOOSE_CELLS;
use super::{THIN, TiledEngine};

/// The bytes in a batch of tiles, unless that is over an eighth of the limit.
const BATCH: u64 = 8 << 20;

/// This many of a batch's last tiles may still lack cells, and are searched again with the next.
const UNFINISHED: usize = 32;

/// Cells are scattered if their tiles take more than this many bytes for each word of their spans.
const SCATTERED: u64 = 128;

/// The state of a run of insertions. Its coordinates are local.
#[derive(Default)]
pub(super) struct Loading {
    is_under_way: bool,
    /// Where the present batch begins among the awake tiles.
    batch_start: usize,
    /// Where it will end.
    batch_end: usize,
    /// The words in the spans that it got.
    words: u64,
    /// A few single cells that are about to be stored together.
    loose: Vec<(u64, u64)>,
    /// Set while the cells come scattered.
    backlog: Option<Backlog>,
}

impl TiledEngine {
    /// Brings to life the cells of `span` within `part`, by the end of [`TiledEngine::end_loading`].
    #[inline]
    pub(super) fn load_span(&mut self, span: Span<'_>, part: Rect) -> Result<()> {
        if !self.loading.is_under_way {
            self.begin_loading()?;
        }
        self.edited = true;
        if let Some(backlog) = &mut self.loading.backlog
            && backlog.take(span, part)
        {
            if backlog.is_full() {
                self.grow_or_store_backlog()?;
            }
            return Ok(());
        }
        self.loading.words += span.bits.len() as u64;
        if part.width == 1 && span.word_at(part.x) & 1 == 1 {
            self.loading.loose.push((part.x, part.y));
            if self.loading.loose.len() < LOOSE_CELLS {
                return Ok(());
            }
            self.store_loose()?;
        } else {
            self.board.write(span, part)?;
        }
        if self.is_batch_complete() {
            if self.is_batch_scattered() {
                self.move_batch_to_backlog();
            }
            self.search_batch()?;
        }
        self.review_while_loading();
        Ok(())
    }

    /// Lands the ships before a run of insertions, so that its end has only its own to check.
    fn begin_loading(&mut self) -> Result<()> {
        self.board.reserve(0)?;
        self.fleet.land_all(&mut self.board)?;
        self.passes_to_search = 0;
        self.loading.is_under_way = true;
        self.restart_batch();
        Ok(())
    }

    /// Stores all cells that are still waiting.
    pub(super) fn end_loading(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.loading.is_under_way) {
            return Ok(());
        }
        let loose = self.store_loose();
        let backlog = self.store_backlog();
        // Cells may have been inserted on a ship after its launch. They must not be counted twice.
        let landed = self.fleet.clear_the_way(&mut self.board, &mut Vec::new());
        self.fleet.free_scratch();
        loose.and(backlog).and(landed)
    }

    fn store_loose(&mut self) -> Result<()> {
        let stored = self.board.set(&self.loading.loose);
        self.loading.loose.clear();
        stored
    }

    fn grow_or_store_backlog(&mut self) -> Result<()> {
        let room = self.board.spare() / 2;
        if let Some(backlog) = &mut self.loading.backlog
            && !backlog.is_crowded()
            && backlog.grow(room)
        {
            return self.board.reserve(self.bytes_beside_tiles());
        }
        self.store_backlog()
    }

    fn store_backlog(&mut self) -> Result<()> {
        let Some(mut backlog) = self.loading.backlog.take() else {
            return Ok(());
        };
        backlog.sort();
        while !backlog.is_empty() {
            self.board.reserve(self.fleet.bytes() + backlog.bytes())?;
            self.board.set(backlog.next_cells(LOOSE_CELLS))?;
            backlog.discard(LOOSE_CELLS);
            if self.is_batch_complete() {
                self.search_batch()?;
                self.board.reserve(self.fleet.bytes() + backlog.bytes())?;
            }
            self.review_while_loading();
        }
        self.restart_batch();
        self.board.reserve(self.fleet.bytes())
    }

    /// Begins a batch with the next new tile.
    pub(super) fn restart_batch(&mut self) {
        let bytes = BATCH.min(self.board.budget.limit / 8);
        let tiles = bytes.div_ceil(self.board.bytes_a_tile()) as usize;
        self.loading.batch_start = self.board.awake.len();
        self.loading.batch_end = self.board.awake.len() + tiles;
        self.loading.words = 0;
    }

    #[inline]
    fn is_batch_complete(&self) -> bool {
        self.board.awake.len() >= self.loading.batch_end && !self.board.keeps_empty_tiles
    }

    fn is_batch_scattered(&self) -> bool {
        let tiles = (self.board.awake.len() - self.loading.batch_start) as u64;
        // A thin block has no room for ships, and one size of tile, so the order makes no difference.
        let is_thin = self.block.width.min(self.block.height) <= THIN;
        !is_thin && tiles * self.board.bytes_a_tile() > SCATTERED * self.loading.words
    }

    /// Starts a backlog with the cells of the batch's emptiest tiles, which would mislead a review.
    fn move_batch_to_backlog(&mut self) {
        let board = &mut self.board;
        let backlog = self.loading.backlog.get_or_insert_default();
        for index in self.loading.batch_start..board.awake.len() {
            let slot = board.awake[index];
            if board.cells(slot).population(board.isa) <= MOST_CELLS as u64 {
                board.inspect_tile(slot, |span| backlog.extend(span));
                board.erase(slot, board.area(slot));
            }
        }
    }

    fn search_batch(&mut self) -> Result<()> {
        let start = self.loading.batch_start;
        self.fleet.launch(&mut self.board, start, &mut Vec::new());
        self.board.drop_void_tiles(start);
        self.restart_batch();
        self.loading.batch_start = start.max(self.board.awake.len().saturating_sub(UNFINISHED));
        self.board.reserve(self.bytes_beside_tiles())
    }

    pub(super) fn bytes_beside_tiles(&self) -> u64 {
        self.fleet.bytes() + self.loading.backlog.as_ref().map_or(0, Backlog::bytes)
    }
}
