//! Advancing one tile.

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(());

impl Isa {
    /// The fastest.
    pub fn best() -> Self {
        Self(())
    }

    /// All of them, fastest last.
    pub fn available() -> Vec<Self> {
        vec![Self(())]
    }

    /// The name in reports.
    pub fn name(self) -> &'static str {
        "portable"
    }
}
