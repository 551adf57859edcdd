//! Holds the engine to the cell-by-cell reference: cells, births and deaths, on every instruction
//! set of this machine and on several thread counts.

mod batches;
mod common;
mod editing;
#[path = "../harness/mod.rs"]
mod harness;
mod hashlife;
mod objects;
mod one_piece;
mod rules;
mod ships;
mod tiles;
