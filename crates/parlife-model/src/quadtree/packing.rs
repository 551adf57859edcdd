//! A tree as a string of bytes. Checkpoints store this form, so it cannot change: see
//! `docs/checkpoint-format.md`.

use std::io::{Read, Write};

use integer_encoding::{VarIntReader, VarIntWriter};

use super::builder::TreeBuilder;
use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, MAX_LEVEL, NodeId, Point, Square};
use super::tree::Quadtree;
use crate::{Result, refuse};

impl Quadtree {
    /// Writes the root's level and corner, and then the nodes level by level.
    pub fn pack(&self, mut out: impl Write) -> Result<()> {
        let root = self.root();
        out.write_varint(root.level)?;
        out.write_all(&root.corner.x.to_le_bytes())?;
        out.write_all(&root.corner.y.to_le_bytes())?;

        let leaves = &self.leaves()[1..];
        out.write_varint(leaves.len())?;
        for leaf in leaves {
            out.write_all(leaf.map(u16::to_le_bytes).as_flattened())?;
        }
        for level in LEAF_LEVEL + 1..=root.level {
            let branches = &self.branches(level)[1..];
            out.write_varint(branches.len())?;
            for &quarter in branches.as_flattened() {
                out.write_varint(quarter)?;
            }
        }
        Ok(())
    }

    /// Reads what [`Quadtree::pack`] wrote, and no more, in at most `max_memory` bytes.
    pub fn unpack(mut input: impl Read, max_memory: u64) -> Result<Self> {
        let top: u64 = input.read_varint()?;
        if !(LEAF_LEVEL.into()..=MAX_LEVEL.into()).contains(&top) {
            refuse!(Malformed, "a tree cannot have level {top}");
        }
        let corner = Point {
            x: read_coordinate(&mut input)?,
            y: read_coordinate(&mut input)?,
        };

        let mut builder = TreeBuilder::new(max_memory);
        // The builder's numbers for the nodes of one level, which differ if a node is repeated.
        let mut numbers = Vec::new();
        for level in LEAF_LEVEL..=top as u32 {
            let below = std::mem::replace(&mut numbers, vec![EMPTY]);
            for _ in 0..input.read_varint::<u64>()? {
                builder.reserve(size_of::<NodeId>())?;
                numbers.push(match level {
                    LEAF_LEVEL => read_leaf(&mut input, &mut builder)?,
                    _ => read_branch(&mut input, &mut builder, level, &below)?,
                });
            }
        }
        builder.finish(Square {
            level: top as u32,
            node: numbers[numbers.len() - 1],
            corner,
        })
    }
}

fn read_coordinate(input: &mut impl Read) -> Result<i128> {
    let mut bytes = [0; _];
    input.read_exact(&mut bytes)?;
    let coordinate = i128::from_le_bytes(bytes);
    if !(-1 << MAX_LEVEL..1 << 64).contains(&coordinate) {
        refuse!(Malformed, "a tree lies outside any grid");
    }
    Ok(coordinate)
}

fn read_leaf(input: &mut impl Read, builder: &mut TreeBuilder) -> Result<NodeId> {
    let mut rows = [[0; 2]; LEAF_SIDE];
    input.read_exact(rows.as_flattened_mut())?;
    builder.add_leaf(rows.map(u16::from_le_bytes))
}

fn read_branch(
    input: &mut impl Read,
    builder: &mut TreeBuilder,
    level: u32,
    below: &[NodeId],
) -> Result<NodeId> {
    let mut quarters = [EMPTY; 4];
    for quarter in &mut quarters {
        let number: usize = input.read_varint()?;
        let Some(&node) = below.get(number) else {
            refuse!(
                Malformed,
                "a tree has no node {number} on level {}",
                level - 1
            )
        };
        *quarter = node;
    }
    builder.add_branch(level, quarters)
}
