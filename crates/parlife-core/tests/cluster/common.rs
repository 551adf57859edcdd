//! The settings and cells that the tests share.

use std::num::NonZeroUsize;

use parlife_core::engine::EngineChoice;
use parlife_core::{Edges, Grid, Rect, Result, Rule, Settings, Simulation, Soup};

pub(crate) const GLIDER: [(u64, u64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

pub(crate) fn settings() -> Settings {
    Settings {
        threads: NonZeroUsize::MIN,
        count_births: true,
        engine: EngineChoice::TilesOnly,
        ..Settings::default()
    }
}

pub(crate) fn torus(width: u64, height: u64) -> Grid {
    Grid::new(width, height, Edges::Wrap).unwrap()
}

pub(crate) fn soup() -> Soup {
    Soup::new(0.4, 7).unwrap()
}

/// Puts a soup in `area`, as a list of spans.
pub(crate) fn load_soup(life: &mut Simulation, area: Rect) -> Result<()> {
    life.load(|sink| {
        let mut source = Simulation::new(torus(area.width, area.height), Rule::LIFE, &settings())?;
        source.fill(soup())?;
        source.for_each_span(source.grid().area(), &mut |mut span| {
            (span.x, span.y) = (span.x + area.x, span.y + area.y);
            sink(span)
        })
    })
}
