//! Advancing the simulation on a thread of its own, so that keys never wait for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use parlife_core::picture::{Raster, View};
use parlife_core::{MAX_GENERATIONS, Rect, Simulation};

const FRAME: Duration = Duration::from_millis(33);
/// The rate is an average over at least this long.
const RATE_WINDOW: Duration = Duration::from_millis(500);

pub(super) enum Order {
    RunOrPause,
    /// Pause, and advance one generation.
    Step,
    /// The most generations a second, which may be infinite.
    Speed(f64),
    Show(Option<View>),
}

/// The state of the run at one moment.
#[derive(Default)]
pub(super) struct Snapshot {
    pub(super) generation: u64,
    pub(super) population: u64,
    pub(super) bounds: Option<Rect>,
    pub(super) running: bool,
    /// In generations a second, once it has been measured.
    pub(super) rate: Option<f64>,
    picture: Option<(View, Vec<u8>)>,
}

impl Snapshot {
    /// The shade at a cell, or 0 if the cell was out of view.
    pub(super) fn shade(&self, x: u64, y: u64) -> u8 {
        self.picture
            .as_ref()
            .and_then(|(view, shades)| Some(shades[view.dot_at(x, y)?]))
            .unwrap_or(0)
    }
}

pub(super) struct Runner {
    simulation: Simulation,
    /// The generation to pause at.
    stop: u64,
    speed: f64,
    view: Option<View>,
    /// `None` while paused.
    pace: Option<Pace>,
}

/// Keeps a run to its speed, or to what the machine can do in a frame.
struct Pace {
    /// The generations that were due at `updated` and are not done.
    owed: f64,
    updated: Instant,
    /// The most passes in a frame.
    passes: u64,
    /// The time and the generation that the rate is being measured from.
    mark: (Instant, u64),
    rate: Option<f64>,
}

impl Pace {
    fn new(generation: u64) -> Self {
        let now = Instant::now();
        Self {
            owed: 0.0,
            updated: now,
            passes: 1,
            mark: (now, generation),
            rate: None,
        }
    }
}

impl Runner {
    pub(super) fn new(simulation: Simulation, running: bool, stop: Option<u64>) -> Self {
        let pace = running.then(|| Pace::new(simulation.generation()));
        Self {
            simulation,
            stop: stop.unwrap_or(MAX_GENERATIONS),
            speed: 0.0,
            view: None,
            pace,
        }
    }

    /// Follows orders until their sender is dropped, and publishes a snapshot after each change.
    pub(super) fn serve(
        mut self,
        orders: &Receiver<Order>,
        publish: impl Fn(Snapshot),
    ) -> Result<()> {
        let (mut wait, mut drawing) = (Duration::MAX, Duration::ZERO);
        loop {
            let first = match orders.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                order => order.ok(),
            };
            let (start, ordered) = (Instant::now(), first.is_some());
            for order in first.into_iter().chain(orders.try_iter()) {
                self.obey(order)?;
            }
            // An order is answered at once. A slow picture does not take most of the run's time.
            if ordered || self.advance(FRAME.max(drawing))? {
                let advanced = Instant::now();
                publish(self.snapshot()?);
                drawing = advanced.elapsed();
            }
            wait = self
                .pace
                .as_ref()
                .map_or(Duration::MAX, |_| FRAME.saturating_sub(start.elapsed()));
        }
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        let generation = self.simulation.generation();
        match order {
            Order::RunOrPause => self.pace = self.pace.is_none().then(|| Pace::new(generation)),
            Order::Step => {
                self.pace = None;
                self.advance_towards_stop(1)?;
            }
            Order::Speed(speed) => self.speed = speed,
            Order::Show(view) => self.view = view,
        }
        Ok(())
    }

    /// Advances by the generations that are due, for about `budget` at most. False if none are.
    fn advance(&mut self, budget: Duration) -> Result<bool> {
        let Some(mut pace) = self.pace.take() else {
            return Ok(false);
        };
        let (start, pass) = (Instant::now(), self.simulation.stride());
        let most = pace.passes.saturating_mul(pass);
        pace.owed =
            (pace.owed + self.speed * (start - pace.updated).as_secs_f64()).min(most as f64);
        let due = pace.owed as u64;
        // Whole passes let settled parts of the grid sleep.
        let generations = if due < pass { due } else { due - due % pass };
        (pace.owed, pace.updated) = (pace.owed - generations as f64, start);
        if self.advance_towards_stop(generations)? {
            return Ok(true);
        }

        if start.elapsed() > budget {
            pace.passes = pace.passes.div_ceil(2);
        } else if generations == most {
            pace.passes = pace.passes.saturating_mul(2);
        }
        let (elapsed, generation) = (pace.mark.0.elapsed(), self.simulation.generation());
        if generations > 0 && elapsed >= RATE_WINDOW {
            pace.rate = Some((generation - pace.mark.1) as f64 / elapsed.as_secs_f64());
            pace.mark = (Instant::now(), generation);
        }
        self.pace = Some(pace);
        Ok(generations > 0)
    }

    /// True if the run has reached its stop, after which it may go on.
    fn advance_towards_stop(&mut self, generations: u64) -> Result<bool> {
        self.simulation
            .advance(generations.min(self.stop - self.simulation.generation()))?;
        let stopped = self.simulation.generation() == self.stop;
        if stopped {
            self.stop = MAX_GENERATIONS;
        }
        Ok(stopped)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let simulation = &self.simulation;
        let picture = self
            .view
            .map(|view| Raster::of(simulation, view).map(|raster| (view, raster.shades())));
        Ok(Snapshot {
            generation: simulation.generation(),
            population: simulation.population().try_into().unwrap_or(u64::MAX),
            bounds: simulation.bounds(),
            running: self.pace.is_some(),
            rate: self.pace.as_ref().and_then(|pace| pace.rate),
            picture: picture.transpose()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use parlife_core::{Grid, Rule, Settings};

    use super::*;

    #[test]
    fn a_run_pauses_at_its_stop_and_steps_on() {
        let simulation = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default()).unwrap();
        let ((orders, inbox), (outbox, snapshots)) = (mpsc::channel(), mpsc::channel());
        let runner = Runner::new(simulation, true, Some(50));
        std::thread::spawn(move || runner.serve(&inbox, |snapshot| outbox.send(snapshot).unwrap()));
        let next_pause = || {
            snapshots
                .iter()
                .find(|snapshot| !snapshot.running)
                .unwrap()
                .generation
        };

        orders.send(Order::Speed(f64::INFINITY)).unwrap();
        assert_eq!(next_pause(), 50);
        orders.send(Order::Step).unwrap();
        assert_eq!(next_pause(), 51);
    }
}
