//! Compiling work on a tile apart for the usual small and medium shapes, so that its short loops unroll.

use parlife_simd::{Isa, Task, Word};

use super::Shape;

/// A [`Task`] that depends on a shape.
pub(crate) trait ShapeTask {
    type Output;

    fn run<W: Word>(self, shape: Shape) -> Self::Output;
}

impl Shape {
    /// Runs `task` for tiles of this shape.
    #[inline]
    pub(crate) fn run<T: ShapeTask>(self, isa: Isa, task: T) -> T::Output {
        match (self.planes, self.plane_lines) {
            (2, 16) => isa.run(WithShape::<2, 16, T>(self, task)),
            (2, _) => isa.run(WithShape::<2, ANY, T>(self, task)),
            (6, _) => isa.run(WithShape::<6, ANY, T>(self, task)),
            _ => isa.run(WithShape::<ANY, ANY, T>(self, task)),
        }
    }
}

/// Stands for a number that is known only at run time.
const ANY: usize = 0;

struct WithShape<const PLANES: usize, const PLANE_LINES: usize, T>(Shape, T);

impl<const PLANES: usize, const PLANE_LINES: usize, T: ShapeTask> Task
    for WithShape<PLANES, PLANE_LINES, T>
{
    type Output = T::Output;

    #[inline(always)]
    fn run<W: Word>(self) -> T::Output {
        let Self(mut shape, task) = self;
        // Saying a number again makes it a constant.
        if PLANES != ANY {
            shape.planes = PLANES;
        }
        if PLANE_LINES != ANY {
            shape.plane_lines = PLANE_LINES;
        }
        task.run::<W>(shape)
    }
}
