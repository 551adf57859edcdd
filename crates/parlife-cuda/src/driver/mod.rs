//! The GPU's driver: what the engine asks of one, and NVIDIA's.

mod interface;
mod libcuda;
mod nvidia;

pub(crate) use self::interface::{Driver, Function};
pub(crate) use self::nvidia::Nvidia;
