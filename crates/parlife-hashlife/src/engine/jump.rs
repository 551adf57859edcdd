//! One jump, which may outlast several deadlines and collections.

use std::time::{Duration, Instant};

use parlife_model::quadtree::Square;
use parlife_model::{Error, ErrorKind, Rect, Result, U256};

use super::edges::{self, Pattern};
use super::state::{HashLifeEngine, Jump, Stage, unlocked};

/// The collections after which a jump is given up for shorter ones.
const MOST_COLLECTIONS: u32 = 32;
/// The most in a jump after which the next may be longer.
const FEW_COLLECTIONS: u32 = 4;

/// Where a jump ends. Its nodes last only until the next collection.
pub(super) struct Landing {
    pub(super) generations: u64,
    pub(super) births: U256,
    pub(super) pattern: Pattern,
}

impl HashLifeEngine {
    /// Computes a state from one to `most` generations on, which must be within reach. There is none
    /// if the deadline comes first, and the next call then goes on with the same jump.
    pub(super) fn jump(&mut self, most: u64, deadline: Option<Instant>) -> Result<Option<Landing>> {
        let Some(bounds) = self.pattern.bounds else {
            return Ok(Some(Landing {
                generations: most,
                births: U256::ZERO,
                pattern: self.pattern,
            }));
        };
        self.jump.take_if(|jump| jump.generations > most);
        let mut has_forgotten_all = false;
        loop {
            let mut jump = self.jump.take().unwrap_or_else(|| Jump {
                generations: most
                    .min(self.pace.longest)
                    .min(edges::longest_jump(self.grid)),
                stage: Stage::Planned,
                time: Duration::ZERO,
                collections: 0,
            });
            let start = Instant::now();
            let outcome = self.work_on(&mut jump, bounds, deadline);
            let time = start.elapsed();
            jump.time += time;
            self.pace.spend(time);

            let error = match outcome {
                Ok(landing) => {
                    if jump.collections <= FEW_COLLECTIONS && !has_forgotten_all {
                        self.pace.note_success(jump.generations, jump.time);
                    }
                    return Ok(Some(landing));
                }
                Err(error) => error,
            };
            match error.kind() {
                ErrorKind::Stopped => {
                    self.put_off(jump);
                    return Ok(None);
                }
                ErrorKind::Memory => self.make_room(jump, &mut has_forgotten_all, error)?,
                _ => return Err(error),
            }
        }
    }

    /// Takes a jump through its remaining stages.
    fn work_on(
        &mut self,
        jump: &mut Jump,
        bounds: Rect,
        deadline: Option<Instant>,
    ) -> Result<Landing> {
        let generations = jump.generations;
        loop {
            let store = unlocked(&mut self.store);
            store.release();
            jump.stage = match &mut jump.stage {
                Stage::Planned => {
                    let root = self.pattern.root;
                    let (square, clip) =
                        edges::take_off(store, self.grid, root, bounds, generations)?;
                    Stage::Solving(square, clip)
                }
                Stage::Solving(square, clip) => {
                    let solution = (self.solver).solve(
                        &mut self.store,
                        *square,
                        generations,
                        clip,
                        deadline,
                    )?;
                    let centre = edges::centre(*square);
                    let result = Square::around(centre, square.level - 1, solution.result);
                    Stage::Solved(result, solution.births)
                }
                Stage::Solved(result, births) => {
                    return Ok(Landing {
                        generations,
                        births: *births,
                        pattern: edges::land(store, self.grid, *result)?,
                    });
                }
            };
        }
    }

    /// Keeps a jump for the next advance, unless it has taken too long.
    fn put_off(&mut self, jump: Jump) {
        if jump.time > self.pace.patience() && jump.generations > 1 {
            self.pace.note_failure(jump.generations);
        } else {
            self.jump = Some(jump);
        }
    }

    /// Makes room for a jump that has filled the store, or for a shorter one. It fails with `error`
    /// if not even one generation fits beside the cells.
    fn make_room(
        &mut self,
        mut jump: Jump,
        has_forgotten_all: &mut bool,
        error: Error,
    ) -> Result<()> {
        jump.collections += 1;
        let (generations, collections) = (jump.generations, jump.collections);
        self.jump = Some(jump);
        if collections <= MOST_COLLECTIONS {
            self.collect();
            let store = unlocked(&mut self.store);
            if store.memory() <= store.limit - store.limit / 3 {
                return Ok(());
            }
        }
        self.pace.note_failure(generations);
        self.forget_all();
        if generations == 1 && *has_forgotten_all {
            return Err(error);
        }
        *has_forgotten_all = generations == 1;
        Ok(())
    }
}
