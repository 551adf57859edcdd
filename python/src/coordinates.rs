//! Python's coordinates, which are those of a listing: a bounded axis counts from its first cell,
//! and an unbounded one from the origin.

use parlife_core::Axis;
use pyo3::exceptions::{PyIndexError, PyOverflowError};
use pyo3::prelude::*;

/// An axis, with the name that messages call it by.
#[derive(Clone, Copy)]
pub(crate) struct NamedAxis(pub(crate) &'static str, pub(crate) Axis);

impl NamedAxis {
    /// The grid coordinate of a position, which must be on the axis.
    pub(crate) fn locate(self, position: i64) -> PyResult<u64> {
        let Self(_, axis) = self;
        let located = axis.zero().checked_add_signed(position);
        located
            .filter(|&located| axis.admits(located))
            .ok_or_else(|| self.outside(position))
    }

    /// The same for an index, which on a bounded axis counts from the end if it is negative.
    pub(crate) fn index(self, index: &Bound<'_, PyAny>) -> PyResult<u64> {
        let Self(_, axis) = self;
        let position = match index.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(index.py()) => {
                return Err(self.outside(index));
            }
            position => position?,
        };
        match axis.size() {
            Some(size) if position < 0 => size
                .checked_add_signed(position)
                .ok_or_else(|| self.outside(position)),
            _ => self.locate(position),
        }
    }

    fn outside(self, position: impl std::fmt::Display) -> PyErr {
        let Self(name, axis) = self;
        PyIndexError::new_err(match axis.size() {
            Some(size) => format!("{name} = {position} is outside an axis of {size} cells"),
            None => format!("{name} = {position} is too far from the origin"),
        })
    }
}

/// The position of a grid coordinate.
pub(crate) fn position(axis: Axis, coordinate: u64) -> i64 {
    coordinate as i64 - axis.zero() as i64
}
