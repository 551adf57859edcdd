//! Arithmetic on rectangles.

use std::ops::Range;

use parlife_model::Rect;

/// The rectangle of some columns and rows. It is empty if a range runs backwards.
pub(super) fn rect(x: Range<u64>, y: Range<u64>) -> Rect {
    Rect {
        x: x.start,
        y: y.start,
        width: x.end.saturating_sub(x.start),
        height: y.end.saturating_sub(y.start),
    }
}

/// The smallest rectangle around those that there are.
pub(super) fn union(a: Option<Rect>, b: Option<Rect>) -> Option<Rect> {
    a.into_iter().chain(b).reduce(Rect::union)
}

pub(super) fn covers(outer: Rect, inner: Rect) -> bool {
    outer.union(inner) == outer
}

/// Up to four rectangles that make up what of `area` is not in `hole`.
pub(super) fn difference(area: Rect, hole: Rect) -> Vec<Rect> {
    let Some(hole) = hole.intersection(area) else {
        return vec![area];
    };
    let across = area.x..area.right();
    let beside = hole.y..hole.bottom();
    let sides = [
        rect(across.clone(), area.y..hole.y),
        rect(area.x..hole.x, beside.clone()),
        rect(hole.right()..area.right(), beside),
        rect(across, hole.bottom()..area.bottom()),
    ];
    sides.into_iter().filter(|side| side.cells() > 0).collect()
}
