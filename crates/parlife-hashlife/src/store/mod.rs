//! The nodes, and all that is known of their futures.
//!
//! The [`Store`] has a `table` for each level in `levels`. A table is an array of `key`s and results
//! in a `buffer`, with an `index` and perhaps the `births`. When memory runs out, `collect` keeps
//! what is still in use.

mod births;
mod buffer;
mod collect;
mod index;
mod key;
mod levels;
mod table;

pub(crate) use self::collect::Keep;
pub(crate) use self::key::{FIRST_MARK, Key, UNCLAIMED};
pub(crate) use self::levels::{LOWEST_BRANCH, Store, TableId};
pub(crate) use self::table::{Lookups, Table};
