//! Advancing the simulation on a thread of its own, so that keys never wait for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use parlife_core::picture::{Raster, View};
use parlife_core::{MAX_GENERATIONS, Rect, Result, Simulation};

use super::pace::Pace;

/// The time from one snapshot of a running simulation to the next.
const FRAME: Duration = Duration::from_millis(33);

/// What the viewer asks of the runner.
pub(super) enum Control {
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
    pub(super) population: u128,
    pub(super) bounds: Option<Rect>,
    pub(super) is_running: bool,
    /// In generations a second, once it has been measured.
    pub(super) rate: Option<f64>,
    view: Option<View>,
    /// One for each dot of the view.
    shades: Vec<u8>,
}

impl Snapshot {
    /// The shade at a cell, or 0 if the cell was out of view.
    pub(super) fn shade(&self, x: u64, y: u64) -> u8 {
        match self.view.and_then(|view| view.dot_at(x, y)) {
            Some(dot) => self.shades[dot],
            None => 0,
        }
    }
}

/// The thread that simulates.
pub(super) struct Runner {
    simulation: Simulation,
    /// The generation to pause at.
    stop: u64,
    speed: f64,
    view: Option<View>,
    /// `None` while paused.
    pace: Option<Pace>,
}

impl Runner {
    pub(super) fn new(simulation: Simulation, is_running: bool, stop: Option<u64>) -> Self {
        Self {
            simulation,
            stop: stop.unwrap_or(MAX_GENERATIONS),
            speed: 0.0,
            view: None,
            pace: is_running.then(Pace::new),
        }
    }

    /// Follows controls until their sender is dropped, and publishes a snapshot after each change.
    pub(super) fn serve(
        mut self,
        controls: &Receiver<Control>,
        publish: impl Fn(Snapshot),
    ) -> Result<()> {
        let mut wait = Duration::MAX;
        let mut snapshot_time = Duration::ZERO;
        loop {
            let received = controls.recv_timeout(wait);
            let start = Instant::now();
            let has_changed = match received {
                // Controls are answered at once, before any more generations.
                Ok(first) => {
                    self.apply(first)?;
                    for control in controls.try_iter() {
                        self.apply(control)?;
                    }
                    true
                }
                // A slow snapshot does not take most of the run's time.
                Err(RecvTimeoutError::Timeout) => self.advance(FRAME.max(snapshot_time))?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            if has_changed {
                let advanced = Instant::now();
                publish(self.snapshot()?);
                snapshot_time = advanced.elapsed();
            }
            wait = match self.pace {
                Some(_) => FRAME.saturating_sub(start.elapsed()),
                None => Duration::MAX,
            };
        }
    }

    fn apply(&mut self, control: Control) -> Result<()> {
        match control {
            Control::RunOrPause if self.pace.is_some() => self.pace = None,
            Control::RunOrPause => self.pace = Some(Pace::new()),
            Control::Step => {
                self.pace = None;
                self.advance_towards_stop(1)?;
            }
            Control::Speed(speed) => self.speed = speed,
            Control::Show(view) => self.view = view,
        }
        Ok(())
    }

    /// Advances by the generations that are due, for about `budget` at most, and says whether
    /// anything has changed.
    fn advance(&mut self, budget: Duration) -> Result<bool> {
        let Some(pace) = &mut self.pace else {
            return Ok(false);
        };
        let stride = self.simulation.stride();
        let generations = pace.take_due(self.speed, stride);
        self.advance_towards_stop(generations)?;
        let Some(pace) = &mut self.pace else {
            // It has paused at its stop.
            return Ok(true);
        };
        pace.record(generations, stride, budget);
        Ok(generations > 0)
    }

    /// Pauses if the run reaches its stop, after which it may go on.
    fn advance_towards_stop(&mut self, generations: u64) -> Result<()> {
        let left = self.stop - self.simulation.generation();
        self.simulation.advance(generations.min(left))?;
        if self.simulation.generation() == self.stop {
            self.stop = MAX_GENERATIONS;
            self.pace = None;
        }
        Ok(())
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let simulation = &self.simulation;
        let shades = match self.view {
            Some(view) => Raster::of(simulation, view)?.shades(),
            None => Vec::new(),
        };
        Ok(Snapshot {
            generation: simulation.generation(),
            population: simulation.population(),
            bounds: simulation.bounds(),
            is_running: self.pace.is_some(),
            rate: self.pace.as_ref().and_then(Pace::rate),
            view: self.view,
            shades,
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
        let (controls, inbox) = mpsc::channel();
        let (outbox, snapshots) = mpsc::channel();
        let runner = Runner::new(simulation, true, Some(50));
        std::thread::spawn(move || runner.serve(&inbox, |snapshot| outbox.send(snapshot).unwrap()));
        let next_pause = || {
            snapshots
                .iter()
                .find(|snapshot| !snapshot.is_running)
                .unwrap()
                .generation
        };

        controls.send(Control::Speed(f64::INFINITY)).unwrap();
        assert_eq!(next_pause(), 50);
        controls.send(Control::Step).unwrap();
        assert_eq!(next_pause(), 51);
    }
}
