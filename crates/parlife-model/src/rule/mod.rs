//! Rules, and how people write them.
//!
//! | Module | Job |
//! |---|---|
//! | `neighbourhood` | Three by three cells as a number, and its mirror images |
//! | `table` | A set of neighbourhoods |
//! | `definition` | The [`Rule`] |
//! | `counts`, `hensel`, `map`, `names` | The notations |
//! | `spelling` | Reading and writing a rule in any of them |

mod counts;
mod definition;
mod hensel;
mod map;
mod names;
pub(crate) mod neighbourhood;
mod spelling;
mod table;

pub use definition::Rule;
pub use neighbourhood::Neighbourhood;
pub(crate) use table::Table;
