//! Choosing the scale of the tiles, and changing it.
//!
//! Medium and large tiles advance crowded activity about twice as fast as small ones, in half the
//! memory. Small ones advance scattered activity several times faster. A file does not say which it
//! holds, and a run may turn one into the other, so the engine looks now and then.

use parlife_model::Result;
use rustc_hash::FxHashSet;

use super::cuts::HALO;
use super::map::{Slot, SpanWriter, TileMap};
use super::tiling::{Position, Scale, Tiling};

/// Up to this many bytes, a change of scale may cost memory to save time.
const SPARE_MEMORY: u64 = 64 << 20;

/// The cells of about so many lines of tiles are looked at, to tell how full all tiles are.
const LINES_LOOKED_AT: usize = 1 << 14;

/// The tiles in which the cells loaded so far would take less memory, if there are such.
pub(super) fn tiling_to_save_memory(map: &TileMap) -> Option<Tiling> {
    let other = alternative(map);
    // Tiles for crowds get the benefit of the doubt: the last row of them is still being filled.
    let margin = if other.scale == Scale::Small { 2 } else { 1 };
    (margin * bytes_in(map, &other) < u128::from(map.stored_bytes())).then_some(other)
}

/// The tiles that would be advanced clearly faster, in memory that can be had, if there are such.
/// The last pass must have measured its changes, unless the tiles are small.
pub(super) fn tiling_to_save_time(map: &TileMap) -> Option<Tiling> {
    let other = alternative(map);
    let awake_after = if other.scale == Scale::Small {
        awake_small_tiles(map, &other)
    } else {
        tiles_over(map, &other, map.awake().iter().copied()).len() as u128
    };
    let cost = map.awake().len() as u128 * u128::from(map.tiling.cost());
    let cost_after = awake_after * u128::from(other.cost());
    let room = map.slot_bytes().max(SPARE_MEMORY).min(map.budget.limit / 2);
    (5 * cost_after < 4 * cost && bytes_in(map, &other) <= u128::from(room)).then_some(other)
}

/// The tiles that the present ones are compared with. For small ones, those are large if the cells
/// span the block from side to side, and otherwise medium.
fn alternative(map: &TileMap) -> Tiling {
    if map.tiling.scale != Scale::Small {
        return map.tiling_at(Scale::Small);
    }
    let medium = map.tiling_at(Scale::Medium);
    // With fewer tiles than that, the cells cannot span the block.
    if medium.x.count <= map.len() as u64 {
        let tiles = tiles_over(map, &medium, map.own_slots());
        let columns: FxHashSet<u64> = tiles.iter().map(|tile| tile.column).collect();
        if columns.len() as u64 == medium.x.count {
            return map.tiling_at(Scale::Large);
        }
    }
    medium
}

/// Moves all cells, the halo's too, to other tiles. If the memory does not hold both sets of tiles,
/// the cells stay where they are.
pub(super) fn change_scale(map: &mut TileMap, tiling: Tiling) -> Result<()> {
    let mut shared_budget = map.budget;
    shared_budget.outside += map.memory();
    let mut new = map.empty_like(tiling, shared_budget);
    let mut writer = SpanWriter::default();
    for slot in map.slots_in(tiling.block().grown(HALO)) {
        map.read_tile(slot, &mut |span| match span.live_part() {
            Some(part) => writer.write(&mut new, span, part),
            None => Ok(()),
        })?;
    }
    writer.flush(&mut new)?;
    new.take_over_exchange(map)?;
    new.budget = map.budget;
    new.has_unpublished_edits = true;
    *map = new;
    Ok(())
}

/// About how much memory the cells would take in other tiles.
fn bytes_in(map: &TileMap, other: &Tiling) -> u128 {
    let tiles = if other.scale == Scale::Small {
        occupied_small_tiles(map, other)
    } else {
        tiles_over(map, other, map.own_slots()).len() as u128
    };
    TileMap::bytes_for(other, tiles)
}

/// The tiles of `coarse` that hold the middles of some small tiles.
fn tiles_over(
    map: &TileMap,
    coarse: &Tiling,
    slots: impl Iterator<Item = Slot>,
) -> FxHashSet<Position> {
    let areas = slots.map(|slot| map.area(slot));
    areas
        .map(|area| coarse.position(area.x + area.width / 2, area.y + area.height / 2))
        .collect()
}

/// About how many tiles of `small` the live cells take, going by a few of the present ones.
fn occupied_small_tiles(map: &TileMap, small: &Tiling) -> u128 {
    let stored = map.own_slots().count();
    let wanted = LINES_LOOKED_AT / map.tiling.shape.lines();
    let spacing = stored.div_ceil(wanted).max(1);
    let mut positions = FxHashSet::default();
    for slot in map.own_slots().step_by(spacing) {
        map.inspect_tile(slot, |span| {
            if let Some(part) = span.live_part() {
                positions.extend(small.positions(part));
            }
        });
    }
    let looked_at = stored.div_ceil(spacing).max(1);
    small
        .count()
        .min((positions.len() * stored / looked_at) as u128)
}

/// About how many tiles of `small` would be awake, going by the changes in the last pass.
fn awake_small_tiles(map: &TileMap, small: &Tiling) -> u128 {
    let in_a_tile = small.count().div_ceil(map.tiling.count());
    let mut awake = 0;
    for &slot in map.awake() {
        let outcome = map.last_outcome(slot);
        if outcome.changed {
            awake += (in_a_tile * u128::from(outcome.busy_percent)).div_ceil(100);
        }
    }
    awake
}
