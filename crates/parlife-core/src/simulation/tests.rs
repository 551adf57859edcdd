//! Tests that need a hash that misleads. Those of ordinary runs are in `tests/long_runs`.

use parlife_model::{Edges, EngineChoice, Grid, Result, Rule, Settings, Soup};

use super::handle::Simulation;
use super::state::HASHES_COLLIDE;

#[test]
fn equal_hashes_prove_nothing() -> Result<()> {
    let settings = Settings {
        count_births: true,
        engine: EngineChoice::TilesOnly,
        ..Settings::default()
    };
    for (seed, rule) in (0..24).zip(
        [Rule::LIFE, "B36/S23".parse()?, "B2/S".parse()?]
            .into_iter()
            .cycle(),
    ) {
        let run = |collide| -> Result<_> {
            HASHES_COLLIDE.set(collide);
            let mut life = Simulation::new(Grid::new(12, 11, Edges::Wrap)?, rule, &settings)?;
            life.fill(Soup::new(0.4, seed)?)?;
            let cycle = life.advance_until_settled(200)?;
            life.advance(20_000)?;
            Ok((cycle, life.cells()?, life.totals()))
        };
        assert_eq!(run(true)?, run(false)?, "seed {seed}");
    }
    Ok(())
}
