//! A [`Word`](crate::Word) for each instruction set.

pub(crate) mod portable;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86;
