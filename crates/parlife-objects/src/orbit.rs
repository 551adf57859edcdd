//! The period and the phases of cells that are left alone.

use parlife_model::Result;

use crate::geometry::Cell;
use crate::plane::{Plane, Stride};
use crate::progress::Progress;
use crate::track::Motion;

/// Up to this generation each one is looked at. Later, only one in each pass is.
pub(crate) const CLOSELY_WATCHED: u64 = 1024;

/// The least period of some sorted cells, if they are seen to recur by generation `limit`.
pub(crate) fn find_motion(
    plane: &mut Plane,
    cells: &[Cell],
    limit: u64,
    progress: &mut Progress<'_, '_>,
) -> Result<Option<Motion>> {
    let Some(motion) = first_recurrence(plane, cells, limit, CLOSELY_WATCHED, progress)? else {
        return Ok(None);
    };
    if motion.period <= CLOSELY_WATCHED {
        return Ok(Some(motion));
    }
    // That may have been a multiple of the period.
    first_recurrence(plane, cells, motion.period, motion.period, progress)
}

fn first_recurrence(
    plane: &mut Plane,
    cells: &[Cell],
    limit: u64,
    closely_watched: u64,
    progress: &mut Progress<'_, '_>,
) -> Result<Option<Motion>> {
    plane.load(cells)?;
    while plane.generation() < limit && plane.activity() > 0 {
        let stride = if plane.generation() < closely_watched {
            Stride::Single
        } else {
            Stride::within(limit - plane.generation())
        };
        plane.step(stride, progress)?;
        if plane.population() != cells.len() as u64 {
            continue;
        }
        progress.add_work(cells.len())?;
        let now = plane.cells();
        let displacement = now[0] - cells[0];
        if cells.iter().map(|&cell| cell + displacement).eq(now) {
            return Ok(Some(Motion {
                period: plane.generation(),
                displacement,
            }));
        }
    }
    Ok(None)
}

/// Gives `visit` the sorted cells of each of the first `count` generations.
pub(crate) fn for_each_phase(
    plane: &mut Plane,
    cells: &[Cell],
    count: u64,
    progress: &mut Progress<'_, '_>,
    mut visit: impl FnMut(&[Cell]),
) -> Result<()> {
    plane.load(cells)?;
    for _ in 0..count {
        visit(&plane.cells());
        progress.add_work(plane.population() as usize)?;
        plane.step(Stride::Single, progress)?;
    }
    Ok(())
}
