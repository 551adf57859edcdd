//! Writing a tree, in a form that depends on its cells alone.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use parlife_model::quadtree::{EMPTY, LEAF_LEVEL, Leaf, Point, SpanCollector};
use parlife_model::{Error, Quadtree, Result, Span, machine, refuse};
use rustc_hash::FxBuildHasher;

use crate::encode::encoder::Encoder;
use crate::metadata::description::Description;
use crate::stream::output::Output;
use crate::syntax::rule::format_rule;

/// What cutting a leaf into bitmaps takes at most: four of them, their numbers, and their places in
/// an index that may be half empty.
const BYTES_PER_LEAF: u64 = 4 * (8 + 4 + 12);

/// Writes a whole file, in at most `max_memory` bytes beside the tree's own.
///
/// The root is the smallest around Golly's centre. The bitmaps come first and then the branches,
/// level by level, each in the order that [`Quadtree`] keeps.
pub(crate) fn write(
    tree: &Quadtree,
    description: &Description,
    max_memory: u64,
    output: &mut Output<'_>,
) -> Result<()> {
    let Description {
        grid,
        rule,
        generation,
        ..
    } = *description;
    let tree = tree.centred_on(Point::centre_of(grid), max_memory)?;
    let (bitmaps, leaves) = cut_into_bitmaps(&tree, max_memory)?;

    output.put(format!("[M2] (parlife)\n#R {}\n", format_rule(rule, grid)))?;
    if generation > 0 {
        output.put(format!("#G {generation}\n"))?;
    }
    for &bitmap in &bitmaps {
        write_bitmap(bitmap, output)?;
    }
    // The file numbers the nodes of all levels together, from 1.
    let mut before_level_below = 0;
    let mut written = bitmaps.len();
    for level in LEAF_LEVEL..=tree.root().level {
        let branches = match level {
            LEAF_LEVEL => &leaves[..],
            _ => &tree.branches(level)[1..],
        };
        for quarters in branches {
            let numbers = quarters.map(|node| match node {
                EMPTY => 0,
                _ => before_level_below + node as usize,
            });
            write_branch(level, numbers, output)?;
        }
        before_level_below = written;
        written += branches.len();
    }
    Ok(())
}

/// The different bitmaps that have live cells, and the four of each such leaf, counted from 1.
fn cut_into_bitmaps(tree: &Quadtree, max_memory: u64) -> Result<(Vec<u64>, Vec<[u32; 4]>)> {
    let leaves = &tree.leaves()[1..];
    let needed = BYTES_PER_LEAF * leaves.len() as u64;
    if needed > max_memory {
        return Err(Error::memory(needed.into(), max_memory));
    }
    if leaves.len() >= 1 << 30 {
        refuse!(Limit, "the tree has too many nodes for a macrocell file");
    }
    let mut bitmaps = Vec::with_capacity(4 * leaves.len());
    let mut index = HashTable::with_capacity(4 * leaves.len());
    let mut number_of = |bitmap: u64| {
        if bitmap == 0 {
            return EMPTY;
        }
        let hash = |bitmap: u64| FxBuildHasher.hash_one(bitmap);
        let stored = |number: &u32| bitmaps[*number as usize - 1];
        let entry = index.entry(
            hash(bitmap),
            |number| stored(number) == bitmap,
            |number| hash(stored(number)),
        );
        let add = || {
            bitmaps.push(bitmap);
            bitmaps.len() as u32
        };
        *entry.or_insert_with(add).get()
    };
    let quarters = leaves
        .iter()
        .map(|leaf| bitmaps_of(leaf).map(&mut number_of))
        .collect();
    Ok((bitmaps, quarters))
}

/// A leaf's quarters, each with a byte a row.
fn bitmaps_of(leaf: &Leaf) -> [u64; 4] {
    [(0, 0), (8, 0), (0, 8), (8, 8)].map(|(left, top)| {
        u64::from_le_bytes(std::array::from_fn(|y| (leaf[top + y] >> left) as u8))
    })
}

/// Writes a line such as `.*$..*$***$`, which leaves out the dead cells and rows at the ends.
fn write_bitmap(mut bitmap: u64, output: &mut Output<'_>) -> Result<()> {
    let mut line = [0; 8 * 9 + 1];
    let mut length = 0;
    while bitmap != 0 {
        let row = bitmap as u8;
        let symbols: [u8; 8] = std::array::from_fn(|x| b".*"[usize::from(row >> x & 1)]);
        line[length..][..8].copy_from_slice(&symbols);
        length += 8 - row.leading_zeros() as usize;
        line[length] = b'$';
        length += 1;
        bitmap >>= 8;
    }
    line[length] = b'\n';
    output.put_start(line, length + 1)
}

/// Writes a line such as `4 0 0 0 1`.
fn write_branch(level: u32, numbers: [usize; 4], output: &mut Output<'_>) -> Result<()> {
    let mut digits = itoa::Buffer::new();
    output.put(digits.format(level))?;
    for number in numbers {
        output.put(b" ")?;
        output.put(digits.format(number))?;
    }
    output.put(b"\n")
}

/// Writes nothing yet: no line is known before the last cell is.
pub(crate) fn begin(description: &Description) -> TreeEncoder {
    let max_memory = machine::available_memory();
    let centre = Point::centre_of(description.grid);
    TreeEncoder {
        description: *description,
        collector: Some(SpanCollector::new(centre, max_memory)),
        max_memory,
    }
}

/// For cells that come as spans.
pub(crate) struct TreeEncoder {
    description: Description,
    /// `None` once the file is written.
    collector: Option<SpanCollector>,
    max_memory: u64,
}

impl Encoder for TreeEncoder {
    fn put(&mut self, span: Span<'_>, _: &mut Output<'_>) -> Result<()> {
        let collector = self.collector.as_mut().expect("it is not finished");
        collector.add(span)
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        let collector = self.collector.take().expect("it is finished once");
        let tree = collector.finish()?;
        write(&tree, &self.description, self.max_memory, output)
    }
}
