//! What all parts of parlife share: grids, rules, cells, errors and the engine traits.
//!
//! Programs use `parlife-core`, which exports what they need of this crate.
//!
//! | Modules | Job |
//! |---|---|
//! | `grid`, `rect` | Where cells can be |
//! | `span`, `bitmap`, `packed`, `quadtree` | The forms that cells take, and `hash` their fingerprint |
//! | `source`, `soup`, `splitmix` | Where cells come from |
//! | `rule`, `circuit` | A rule's spelling and table, and its logic gates |
//! | `engine`, `reference` | What an engine must do, and the plain stepper that all are held to |
//! | `counts`, `wide_integer`, `error` | What a run reports |
//! | `machine` | The cores and the memory that are at hand |

mod bitmap;
pub mod circuit;
mod counts;
pub mod engine;
mod error;
mod grid;
pub mod hash;
pub mod machine;
pub mod packed;
pub mod quadtree;
mod rect;
pub mod reference;
mod rule;
mod soup;
mod source;
mod span;
pub mod splitmix;
pub mod wide_integer;

pub use bitmap::Bitmap;
pub use counts::{Cycle, MAX_GENERATIONS, Totals};
pub use engine::{EngineChoice, Settings};
pub use error::{Error, ErrorKind, Result, Shortfall, quote};
pub use ethnum::U256;
pub use grid::{Axis, Edges, Grid};
pub use hash::CellHash;
pub use quadtree::Quadtree;
pub use rect::Rect;
pub use rule::{Neighbourhood, Rule};
pub use soup::Soup;
pub use source::CellSource;
pub use span::{Span, SpanSink, SpanSource, inspect_spans, low_bits};
pub use splitmix::splitmix;
