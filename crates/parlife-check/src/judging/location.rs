//! Saying where the wrong cells lie, when no known mistake put them there.
//!
//! Errors spread from where they were made. So if they all keep close to the seams of some
//! partition, those seams are what the program's author should look at.

use rustc_hash::FxHashSet;

use super::difference::Difference;
use super::wording::{counted, listed};
use crate::cells::area::{Area, Cell};
use crate::cells::partition::{Partition, Seams, Site};

/// A region that covers more of the grid than this says nothing.
const LARGEST_SHARE: f64 = 0.8;
/// Seams are preferred to a rectangle, unless they cover this many times as much.
const PREFERENCE: f64 = 2.0;
/// Over a thousand regions are tried, so one must be less likely than this to fit by chance.
const CHANCE: f64 = 1e-5;
/// Wrong cells in a square of this side are taken for one error.
const PATCH: i64 = 4;

/// A sentence, if any cell is wrong. `size` is that of a bounded grid.
pub(super) fn describe(
    difference: Difference<'_>,
    size: Option<(u64, u64)>,
    partitions: &[Partition],
) -> Option<String> {
    let bounds = difference.bounds()?;
    if bounds.size() == (1, 1) {
        return Some(format!(
            "Only the cell {}, {} is wrong.",
            bounds.left, bounds.top
        ));
    }
    let place = match size {
        Some(size) if Area::of_size(size).encloses(bounds) => {
            place_on_grid(difference, bounds, size, partitions)
        }
        _ => rectangle(bounds),
    };
    Some(format!("The wrong cells are all {place}."))
}

fn place_on_grid(
    difference: Difference<'_>,
    bounds: Area,
    size: (u64, u64),
    partitions: &[Partition],
) -> String {
    let cells = |(width, height)| width as f64 * height as f64;
    let share_of_bounds = cells(bounds.size()) / cells(size);
    let sample = difference.sample();
    let patches: FxHashSet<Cell> = sample.iter().map(|(x, y)| (x / PATCH, y / PATCH)).collect();
    let mut share_to_beat = LARGEST_SHARE
        .min(PREFERENCE * share_of_bounds)
        .min(CHANCE.powf(1.0 / patches.len() as f64));

    let mut best = None;
    let whole = Partition::whole(size);
    for mut region in [&whole]
        .into_iter()
        .chain(partitions)
        .flat_map(|p| regions(p, size))
    {
        if region.widen_to_hold(sample.iter().copied(), share_to_beat) {
            share_to_beat = region.share();
            best = Some(region);
        }
    }
    if let Some(mut region) = best
        && region.widen_to_hold(difference.cells(), 1.0)
    {
        return region.describe();
    }
    if share_of_bounds > LARGEST_SHARE {
        return "over the grid".into();
    }
    rectangle(bounds)
}

fn rectangle(area: Area) -> String {
    let range = |noun: &str, first: i64, last: i64| {
        if first == last {
            format!("{noun} {first}")
        } else {
            format!("{noun}s {first} to {last}")
        }
    };
    format!(
        "in {} and {}",
        range("column", area.left, area.right),
        range("row", area.top, area.bottom)
    )
}

/// The cells within some distance of some seams.
struct Region {
    seams: Seams,
    site: Site,
    distance: u64,
    size: (u64, u64),
}

/// The regions around a partition's seams, with and without the grid's edges.
fn regions(partition: &Partition, size: (u64, u64)) -> impl Iterator<Item = Region> {
    let edges = [(false, false), (false, true), (true, false), (true, true)];
    edges
        .into_iter()
        .flat_map(move |(left_and_right, top_and_bottom)| {
            [Site::Lines, Site::Corners].map(|site| Region {
                seams: partition.seams(left_and_right, top_and_bottom),
                site,
                distance: 0,
                size,
            })
        })
}

impl Region {
    /// Widens it to hold the cells, and says whether it then covers less than `share` of the grid.
    fn widen_to_hold(&mut self, cells: impl Iterator<Item = Cell>, share: f64) -> bool {
        for cell in cells {
            let distance = self.seams.distance(self.site, cell);
            if distance > self.distance {
                self.distance = distance;
                if distance == u64::MAX || self.share() >= share {
                    return false;
                }
            }
        }
        true
    }

    /// About how much of the grid it covers.
    fn share(&self) -> f64 {
        let along = |lines: &[i64], length: u64| {
            let sides = |&line: &i64| if is_edge(line, length) { 1.0 } else { 2.0 };
            let sides: f64 = lines.iter().map(sides).sum();
            f64::min(1.0, sides * self.distance as f64 / length as f64)
        };
        let across = along(&self.seams.columns, self.size.0);
        let down = along(&self.seams.rows, self.size.1);
        match self.site {
            Site::Lines => across + down - across * down,
            Site::Corners => across * down,
        }
    }

    fn describe(&self) -> String {
        let names = |lines: &[i64], length: u64, axis: &str, edges: &str| {
            let inner = lines.iter().filter(|&&line| !is_edge(line, length));
            let mut names: Vec<_> = inner.map(|line| format!("{axis} = {line}")).collect();
            if names.len() < lines.len() {
                names.push(format!("the {edges} edges"));
            }
            names
        };
        let columns = names(&self.seams.columns, self.size.0, "x", "left and right");
        let rows = names(&self.seams.rows, self.size.1, "y", "top and bottom");
        let unit = match (columns.is_empty(), rows.is_empty()) {
            (true, _) => "row",
            (_, true) => "column",
            _ => "cell",
        };
        let place = match self.site {
            Site::Lines => listed(&[columns, rows].concat(), "and"),
            Site::Corners => format!(
                "the crossings of {} with {}",
                listed(&columns, "and"),
                listed(&rows, "and")
            ),
        };
        format!("within {} of {place}", counted(self.distance, unit))
    }
}

fn is_edge(line: i64, length: u64) -> bool {
    line == 0 || line as u64 == length
}
