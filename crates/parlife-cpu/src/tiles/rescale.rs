//! Choosing between small and large tiles, and changing from one to the other.
//!
//! Large tiles advance crowded activity about twice as fast, in little more than half the memory.
//! Small ones advance scattered activity several times faster. A file does not say which it
//! holds, and a run may turn one into the other, so the engine looks now and then.

use parlife_model::Result;
use rustc_hash::FxHashSet;

use super::cuts::HALO;
use super::map::{Slot, SpanWriter, TileMap};
use super::tiling::{Scale, Tiling};
use crate::kernel::Direction::{East, North, South, West};

/// Up to this many bytes, a change of scale may cost memory to save time.
const SPARE_MEMORY: u64 = 64 << 20;

/// The large tiles that are looked at to tell how full they all are.
const TILES_LOOKED_AT: usize = 32;

/// Whether the cells loaded so far would take less memory at the other scale.
pub(super) fn would_save_memory(map: &TileMap) -> bool {
    let other = map.tiling.at_scale(map.tiling.scale.other());
    // Large tiles get the benefit of the doubt: the last row of them is still being filled.
    let margin = match map.tiling.scale {
        Scale::Small => 1,
        Scale::Large => 2,
    };
    margin * bytes_in(map, &other) < u128::from(map.stored_bytes())
}

/// Whether the awake tiles would be advanced clearly faster at the other scale, in memory that can be had.
pub(super) fn would_save_time(map: &TileMap) -> bool {
    let other = map.tiling.at_scale(map.tiling.scale.other());
    let awake_after = match other.scale {
        Scale::Large => large_tiles_over(map, &other, map.awake().iter().copied()),
        Scale::Small => awake_small_tiles(map, &other),
    };
    let cost = map.awake().len() as u128 * u128::from(map.tiling.cost());
    let cost_after = awake_after * u128::from(other.cost());
    let room = map.slot_bytes().max(SPARE_MEMORY).min(map.budget.limit / 2);
    5 * cost_after < 4 * cost && bytes_in(map, &other) <= u128::from(room)
}

/// Moves all cells, the halo's too, to tiles of the other scale. If the memory does not hold both
/// sets of tiles, the cells stay where they are.
pub(super) fn change_scale(map: &mut TileMap) -> Result<()> {
    let mut shared_budget = map.budget;
    shared_budget.outside += map.memory();
    let tiling = map.tiling.at_scale(map.tiling.scale.other());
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

/// About how much memory the cells would take in tiles of the other scale.
fn bytes_in(map: &TileMap, other: &Tiling) -> u128 {
    let tiles = match other.scale {
        Scale::Large => large_tiles_over(map, other, map.own_slots()),
        Scale::Small => occupied_small_tiles(map, other),
    };
    TileMap::bytes_for(other, tiles)
}

/// About how many tiles of `large` it takes to cover some small tiles.
fn large_tiles_over(map: &TileMap, large: &Tiling, slots: impl Iterator<Item = Slot>) -> u128 {
    let mut positions = FxHashSet::default();
    for slot in slots {
        let area = map.area(slot);
        positions.insert(large.position(area.x + area.width / 2, area.y + area.height / 2));
    }
    positions.len() as u128
}

/// About how many tiles of `small` the live cells take, going by a few of the large tiles.
fn occupied_small_tiles(map: &TileMap, small: &Tiling) -> u128 {
    let stored = map.own_slots().count();
    let spacing = stored.div_ceil(TILES_LOOKED_AT).max(1);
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

/// About how many tiles of `small` would be awake. The sides of a large tile that the last pass
/// disturbed tell, for free, how widely its cells are changing.
fn awake_small_tiles(map: &TileMap, small: &Tiling) -> u128 {
    let in_a_large_tile = small.count().div_ceil(map.tiling.count());
    let mut awake = 0;
    for &slot in map.awake() {
        let outcome = map.last_outcome(slot);
        if outcome.changed {
            let is_side = |direction: &_| matches!(direction, North | South | West | East);
            let sides = outcome.disturbed.filter(is_side).count() as u128;
            awake += in_a_large_tile.min(2 + in_a_large_tile * sides * sides / 16);
        }
    }
    awake
}
