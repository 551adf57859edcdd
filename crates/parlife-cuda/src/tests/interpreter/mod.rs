//! A GPU in software, which runs the text of the kernels and refuses what a real one might let pass.

mod arithmetic;
mod driver;
mod memory;
mod program;

pub(super) use self::driver::FakeCard;
