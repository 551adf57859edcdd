//! Taking in cells, in whatever order they come.

use parlife_model::{Rect, Result, Span};

use super::backlog::{Backlog, MOST_CELLS};
use super::map::{CELLS_AT_ONCE, SpanWriter, TileMap};
use super::rescale::{change_scale, tiling_to_save_memory};
use super::ships::Ships;
use super::tiling::{Scale, THIN};

/// The bytes in a batch of tiles, unless that is over an eighth of the limit.
const BATCH: u64 = 8 << 20;

/// This many of a batch's last tiles may still lack cells, and are searched again with the next.
const UNFINISHED: usize = 32;

/// Cells are scattered if their tiles take more than this many bytes for each word of their spans.
const SCATTERED: u64 = 128;

/// The bytes of tiles at which their scale is first reviewed.
const FIRST_REVIEW: u64 = 256 << 10;

/// The state of a run of insertions. Its coordinates are local.
///
/// Cells go straight into tiles, and each *batch* of new tiles is searched for ships, whose memory
/// the next batch reuses. A batch that got only a few cells for each tile shows that they come
/// scattered. Then they wait in the [`Backlog`], to be stored with their neighbours.
pub(super) struct Loader {
    is_under_way: bool,
    /// Where the present batch begins among the awake tiles.
    batch_start: usize,
    /// Where it will end.
    batch_end: usize,
    /// The words in the spans that it got.
    batch_words: u64,
    writer: SpanWriter,
    /// A few single cells that are about to be stored together.
    single_cells: Vec<(u64, u64)>,
    /// Set while the cells come scattered.
    backlog: Option<Backlog>,
    /// The bytes of tiles at which their scale is next reviewed.
    next_review: u64,
}

impl Loader {
    pub(super) fn new() -> Self {
        Self {
            is_under_way: false,
            batch_start: 0,
            batch_end: 0,
            batch_words: 0,
            writer: SpanWriter::default(),
            single_cells: Vec::new(),
            backlog: None,
            next_review: FIRST_REVIEW,
        }
    }

    /// The bytes of the cells that wait.
    #[inline]
    pub(super) fn bytes(&self) -> u64 {
        self.backlog.as_ref().map_or(0, Backlog::bytes)
    }

    /// Changes to large tiles, for a block that will be full though the first cells may not look it.
    pub(super) fn expect_dense(&mut self, map: &mut TileMap) -> Result<()> {
        let large = map.tiling_at(Scale::Large);
        TileMap::check_room_for_all(&large, map.budget.limit)?;
        self.next_review = u64::MAX;
        if map.tiling.scale != Scale::Large {
            change_scale(map, large)?;
            self.start_batch(map);
        }
        Ok(())
    }

    /// Brings to life the cells of `span` within `part`, by the end of [`Loader::finish`].
    #[inline]
    pub(super) fn insert(
        &mut self,
        map: &mut TileMap,
        ships: &mut Ships,
        span: Span<'_>,
        part: Rect,
    ) -> Result<()> {
        if !self.is_under_way {
            self.begin(map, ships)?;
        }
        if let Some(backlog) = &mut self.backlog
            && backlog.take(span, part)
        {
            if backlog.is_full() {
                self.grow_or_store_backlog(map, ships)?;
            }
            return Ok(());
        }
        self.batch_words += span.bits.len() as u64;
        if part.width == 1 && span.word_at(part.x) & 1 == 1 {
            self.single_cells.push((part.x, part.y));
            if self.single_cells.len() < CELLS_AT_ONCE {
                return Ok(());
            }
            self.store_single_cells(map)?;
        } else {
            self.writer.write(map, span, part)?;
        }
        if self.is_batch_complete(map) {
            if self.is_batch_scattered(map) {
                self.move_batch_to_backlog(map);
            }
            self.search_batch(map, ships)?;
        }
        self.review_scale(map);
        Ok(())
    }

    /// Lands the ships before a run of insertions, so that its end has only its own to check.
    fn begin(&mut self, map: &mut TileMap, ships: &mut Ships) -> Result<()> {
        map.has_unpublished_edits = true;
        map.reserve(0)?;
        ships.land_all(map)?;
        self.is_under_way = true;
        self.start_batch(map);
        Ok(())
    }

    /// Stores all cells that are still waiting.
    pub(super) fn finish(&mut self, map: &mut TileMap, ships: &mut Ships) -> Result<()> {
        if !self.is_under_way {
            return Ok(());
        }
        self.is_under_way = false;
        // Each of these is tried even if one before it fails.
        let spans = std::mem::take(&mut self.writer).flush(map);
        let single_cells = self.store_single_cells(map);
        let backlog = self.store_backlog(map, ships);
        // Cells may have been inserted on a ship after its launch. They must not be counted twice.
        let landings = ships.clear_the_way(map, &mut Vec::new());
        ships.free_scratch();
        spans.and(single_cells).and(backlog).and(landings)
    }

    fn store_single_cells(&mut self, map: &mut TileMap) -> Result<()> {
        let stored = map.set_cells(&self.single_cells);
        self.single_cells.clear();
        stored
    }

    fn grow_or_store_backlog(&mut self, map: &mut TileMap, ships: &mut Ships) -> Result<()> {
        if let Some(backlog) = &mut self.backlog
            && !backlog.is_crowded()
            && backlog.grow(map.spare() / 2)
        {
            return map.reserve(ships.bytes() + backlog.bytes());
        }
        self.store_backlog(map, ships)
    }

    fn store_backlog(&mut self, map: &mut TileMap, ships: &mut Ships) -> Result<()> {
        let Some(mut backlog) = self.backlog.take() else {
            return Ok(());
        };
        backlog.sort();
        while !backlog.is_empty() {
            map.reserve(ships.bytes() + backlog.bytes())?;
            map.set_cells(backlog.next_cells(CELLS_AT_ONCE))?;
            backlog.discard(CELLS_AT_ONCE);
            if self.is_batch_complete(map) {
                self.search_batch(map, ships)?;
                map.reserve(ships.bytes() + backlog.bytes())?;
            }
            self.review_scale(map);
        }
        self.start_batch(map);
        map.reserve(ships.bytes())
    }

    /// Begins a batch with the next new tile.
    fn start_batch(&mut self, map: &TileMap) {
        let bytes = BATCH.min(map.budget.limit / 8);
        self.batch_start = map.awake().len();
        self.batch_end = self.batch_start + bytes.div_ceil(map.bytes_a_tile()) as usize;
        self.batch_words = 0;
    }

    #[inline]
    fn is_batch_complete(&self, map: &TileMap) -> bool {
        map.awake().len() >= self.batch_end && !map.keeps_empty_tiles
    }

    fn is_batch_scattered(&self, map: &TileMap) -> bool {
        let block = map.tiling.block();
        // A thin block has no room for ships, and one size of tile, so the order makes no difference.
        let is_thin = block.width.min(block.height) <= THIN;
        let tiles = (map.awake().len() - self.batch_start) as u64;
        !is_thin && tiles * map.bytes_a_tile() > SCATTERED * self.batch_words
    }

    /// Starts a backlog with the cells of the batch's emptiest tiles, which would mislead a review.
    fn move_batch_to_backlog(&mut self, map: &mut TileMap) {
        let backlog = self.backlog.get_or_insert_default();
        for index in self.batch_start..map.awake().len() {
            let slot = map.awake()[index];
            if map.population(slot) <= MOST_CELLS as u64 {
                map.inspect_tile(slot, |span| backlog.extend(span));
                map.clear(slot, map.area(slot));
            }
        }
    }

    fn search_batch(&mut self, map: &mut TileMap, ships: &mut Ships) -> Result<()> {
        let start = self.batch_start;
        ships.launch(map, start, &mut Vec::new());
        map.drop_empty_tiles(start);
        self.start_batch(map);
        self.batch_start = start.max(map.awake().len().saturating_sub(UNFINISHED));
        map.reserve(ships.bytes() + self.bytes())
    }

    /// Each time the tiles have grown by a quarter, changes their scale if that takes less memory.
    #[inline]
    fn review_scale(&mut self, map: &mut TileMap) {
        let bytes = map.stored_bytes();
        if bytes < self.next_review {
            return;
        }
        self.next_review = bytes + bytes / 4;
        // The load can go on without the change.
        if let Some(tiling) = tiling_to_save_memory(map)
            && change_scale(map, tiling).is_ok()
        {
            self.start_batch(map);
        }
    }
}
