//! `parlife.Simulation`.
//!
//! | Module | Its methods |
//! |---|---|
//! | `class` | Making one, and its attributes |
//! | `cells` | Reading and editing |
//! | `run` | Advancing |
//! | `objects` | Saying what the cells are |
//! | `files` | Saving, pickling and showing |

mod cells;
mod class;
mod files;
mod objects;
mod run;

pub(crate) use self::class::PySimulation;
