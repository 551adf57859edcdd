//! The code that runs on the GPU.
//!
//! A kernel is a type that implements [`Kernel`](crate::card::Kernel). It stands beside the function
//! that launches it, since that function's arguments are its parameters, in the same order.

pub(crate) mod advance;
mod quad;
pub(crate) mod read;
mod splitmix;
mod weight;
pub(crate) mod write;
