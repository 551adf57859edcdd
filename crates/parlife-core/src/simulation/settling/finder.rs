//! The way into the search for a cycle.

use std::time::Instant;

use parlife_cluster::Cancellation;
use parlife_cpu::one_piece::{Layout, Orbits, fill};
use parlife_model::{Bitmap, Cycle, Error, Grid, Result, Rule, Settings, Soup};

use super::hashes;
use crate::engine::policy::{self, CycleMethod, CycleSubject};
use crate::simulation::handle::Simulation;

impl Simulation {
    /// Advances to the first generation whose state recurs, if it has done so by generation `cap`.
    /// Otherwise it advances to `cap` and gives `None`. It may take three times the memory of
    /// [`Simulation::advance`].
    ///
    /// ```
    /// use parlife_core::{Cycle, Grid, Rule, Settings, Simulation};
    ///
    /// let mut diehard = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default())?;
    /// diehard.set_centred([(6, 0), (0, 1), (1, 1), (1, 2), (5, 2), (6, 2), (7, 2)])?;
    /// assert_eq!(diehard.advance_until_settled(1000)?, Some(Cycle { transient: 130, period: 1 }));
    /// assert_eq!((diehard.generation(), diehard.population()), (130, 0));
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn advance_until_settled(&mut self, cap: u64) -> Result<Option<Cycle>> {
        self.find_cycle(cap, false, |_| Ok(()))
    }

    /// Like [`Simulation::advance_until_settled`], but calls `observe` several times a second, as the
    /// search goes back and forth. After an error from `observe`, another call takes the search up again.
    ///
    /// With `rewind` it ends where it began, so that the run can be made again with a series or
    /// pictures, now that its end is known. The search itself gives no rows.
    pub fn find_cycle<E: From<Error>>(
        &mut self,
        cap: u64,
        rewind: bool,
        observe: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<Option<Cycle>, E> {
        let start = Start::Simulation {
            simulation: self,
            rewind,
        };
        let ending = CycleFinder::default().find(start, cap, observe)?;
        Ok(ending.cycle)
    }
}

/// What a search starts from.
pub(crate) enum Start<'a> {
    /// A simulation, which is left as [`Simulation::find_cycle`] says.
    Simulation {
        simulation: &'a mut Simulation,
        rewind: bool,
    },
    /// A soup, which gets a simulation only if it needs one.
    Soup {
        grid: Grid,
        rule: Rule,
        soup: Soup,
        settings: &'a Settings,
        cancellation: &'a Cancellation,
    },
}

/// What a search found.
pub(crate) struct Ending {
    /// `None` if the run did not settle by the cap.
    pub(crate) cycle: Option<Cycle>,
    /// The live cells where the search left the run.
    pub(crate) population: u128,
}

/// Finds the cycle of one run after another, each by the method that suits it. All must have the
/// same settings.
#[derive(Default)]
pub(crate) struct CycleFinder {
    /// The method for soups on the last grid. Choosing one takes as long as a tiny run.
    soup_method: Option<(Grid, CycleMethod)>,
    /// What followed the last small grid. For a run like the last, it is ready and its memory is warm.
    orbits: Option<(Purpose, Orbits)>,
}

/// What some [`Orbits`] were made for.
#[derive(Clone, Copy, PartialEq)]
struct Purpose {
    grid: Grid,
    rule: Rule,
    count_births: bool,
}

impl CycleFinder {
    /// Seeks the cycle up to generation `cap`. `observe` is called several times a second, while
    /// there is a simulation to observe.
    pub(crate) fn find<E: From<Error>>(
        &mut self,
        mut start: Start<'_>,
        cap: u64,
        observe: impl FnMut(&Simulation) -> Result<(), E>,
    ) -> Result<Ending, E> {
        if let CycleMethod::Orbit { layout, reach } = self.method_for(&start, cap)
            && let Some(ending) = self.follow_orbit(&mut start, layout, reach, cap)?
        {
            return Ok(ending);
        }
        self.orbits = None;
        let mut of_soup;
        let (simulation, rewind) = match start {
            Start::Simulation { simulation, rewind } => (simulation, rewind),
            Start::Soup {
                grid,
                rule,
                soup,
                settings,
                ..
            } => {
                of_soup = Simulation::new(grid, rule, settings)?;
                of_soup.fill(soup)?;
                (&mut of_soup, false)
            }
        };
        let cycle = hashes::find_cycle(simulation, cap, rewind, observe)?;
        Ok(Ending {
            cycle,
            population: simulation.population(),
        })
    }

    fn method_for(&mut self, start: &Start<'_>, cap: u64) -> CycleMethod {
        match *start {
            Start::Simulation { ref simulation, .. } => method_for_simulation(simulation, cap),
            Start::Soup { grid, settings, .. } => {
                self.soup_method.take_if(|(last, _)| *last != grid);
                let choose = || {
                    (
                        grid,
                        policy::cycle_method(grid, settings, CycleSubject::Soup),
                    )
                };
                let (_, method) = self.soup_method.get_or_insert_with(choose);
                *method
            }
        }
    }

    /// Follows the run in one piece for `reach` generations at most. If that does not decide the
    /// matter, it changes nothing and gives `None`.
    fn follow_orbit(
        &mut self,
        start: &mut Start<'_>,
        layout: Layout,
        reach: u64,
        cap: u64,
    ) -> Result<Option<Ending>> {
        match *start {
            Start::Simulation {
                ref mut simulation,
                rewind,
            } => self.follow_simulation(simulation, rewind, layout, reach, cap),
            Start::Soup {
                grid,
                rule,
                soup,
                settings,
                cancellation,
            } => {
                let mut cells = Bitmap::new(grid.area());
                fill(&mut cells, soup, settings.isa);
                let orbits = self.orbits_for(
                    Purpose {
                        grid,
                        rule,
                        count_births: false,
                    },
                    layout,
                );
                let (cycle, end) =
                    orbits.follow(&cells, cap.min(reach), || cancellation.check())?;
                let population = orbits.population(&end).into();
                Ok((cycle.is_some() || cap <= reach).then_some(Ending { cycle, population }))
            }
        }
    }

    fn follow_simulation(
        &mut self,
        simulation: &mut Simulation,
        rewind: bool,
        layout: Layout,
        reach: u64,
        cap: u64,
    ) -> Result<Option<Ending>> {
        let start_time = Instant::now();
        let first = simulation.generation();
        let area = simulation.grid().area();
        simulation.state.prepare_to_advance(cap - first)?;
        let mut cells = Bitmap::new(area);
        simulation.for_each_span(area, &mut |span| {
            cells.insert(span);
            Ok(())
        })?;

        let purpose = Purpose {
            grid: simulation.grid(),
            rule: simulation.rule(),
            count_births: simulation.state.ledger.is_some() && !rewind,
        };
        let orbits = self.orbits_for(purpose, layout);
        let reach = reach.min(cap - first);
        let (cycle, end) = orbits.follow(&cells, reach, || Ok(()))?;
        if cycle.is_none() && first + reach < cap {
            return Ok(None);
        }

        let generations = cycle.map_or(reach, |cycle| cycle.transient);
        let state = &mut simulation.state;
        state
            .cells
            .add_work(u128::from(generations) * area.cells(), start_time.elapsed());
        if !rewind && generations > 0 {
            state.cells.add_engine(policy::ONE_PIECE);
            state
                .cells
                .replace(|sink| orbits.cells(&end).for_each_span(area, sink))?;
            state.count(generations, end.births.into());
            if let Some(series) = &mut simulation.series {
                series.next_activity = None;
            }
        }
        let cycle = cycle.map(|cycle| Cycle {
            transient: first + cycle.transient,
            ..cycle
        });
        Ok(Some(Ending {
            cycle,
            population: simulation.population(),
        }))
    }

    fn orbits_for(&mut self, purpose: Purpose, layout: Layout) -> &mut Orbits {
        self.orbits.take_if(|(last, _)| *last != purpose);
        let new = || {
            (
                purpose,
                Orbits::new(layout, purpose.rule, purpose.count_births),
            )
        };
        let (_, orbits) = self.orbits.get_or_insert_with(new);
        orbits
    }
}

fn method_for_simulation(simulation: &Simulation, cap: u64) -> CycleMethod {
    let cells = &simulation.state.cells;
    let can_start_afresh = cells.is_in_one_process()
        && cells.check_sound().is_ok()
        && simulation.search.is_none()
        && simulation.generation() <= cap;
    if !can_start_afresh {
        return CycleMethod::Hashes;
    }
    let population = simulation.population();
    policy::cycle_method(
        cells.grid,
        &cells.settings,
        CycleSubject::Simulation { population },
    )
}
