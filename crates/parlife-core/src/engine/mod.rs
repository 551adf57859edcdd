//! The interface of engines, and the choice among them.
//!
//! `policy` makes every choice, and `create` builds what it has chosen. On the processor that may
//! be an `adaptive` engine, which moves the cells from one `form` to another as the run goes.
//! Whether that is HashLife, a `race` decides, by giving the other side a `trial`.

mod adaptive;
mod create;
mod form;
pub(crate) mod policy;
mod race;
mod trial;

pub use parlife_model::engine::{
    BlockEngine, Device, Engine, EngineChoice, Exchange, Parcel, Part, Patch, Request, Sample,
    Settings, Tally, Usage,
};

pub(crate) use self::create::Holder;
pub use self::create::create;
