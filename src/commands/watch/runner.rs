//! Advancing the simulation on a thread of its own, so that keys never wait for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use parlife_core::picture::{Raster, View};
use parlife_core::{
    Error, ErrorKind, Grid, MAX_GENERATIONS, Rect, Result, Rule, Settings, Simulation,
};

use super::camera::Camera;
use super::keeping::{self, Start};
use super::pace::{Pace, Speed};

/// The time from one snapshot of a running simulation to the next.
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 32);

/// A step that has taken so many times as long as it should is cut short.
const PATIENCE: u32 = 4;

/// What the viewer asks of the runner.
pub(super) enum Control {
    RunOrPause,
    /// Pause, and advance one generation.
    Step,
    Speed(Speed),
    Show(Camera),
    /// Go back to the first generation.
    Restart,
    /// Write the present generation to a file.
    Save,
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
    /// What came of the last restart or save, until the next key.
    pub(super) message: Option<String>,
    /// The one that it was taken with, which may have followed the cells.
    pub(super) camera: Option<Camera>,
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
    settings: Settings,
    /// If it could not be kept, that matters only once it is asked for.
    start: Result<Start>,
    /// The generation to pause at, on the way from the start.
    stop: Option<u64>,
    speed: Speed,
    camera: Camera,
    message: Option<String>,
    /// `None` while paused.
    pace: Option<Pace>,
}

impl Runner {
    pub(super) fn new(
        simulation: Simulation,
        settings: Settings,
        is_running: bool,
        stop: Option<u64>,
    ) -> Self {
        Self {
            start: Start::keep(&simulation),
            camera: Camera::new(simulation.grid()),
            simulation,
            settings,
            stop,
            speed: Speed::FIRST,
            message: None,
            pace: (is_running && stop != Some(0)).then(Pace::new),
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
        self.message = None;
        match control {
            Control::RunOrPause if self.pace.is_some() => self.pace = None,
            Control::RunOrPause => self.pace = Some(Pace::new()),
            Control::Step => {
                self.pace = None;
                self.advance_towards_stop(1, Duration::MAX)?;
            }
            Control::Speed(speed) => self.speed = speed,
            Control::Show(camera) => self.camera = camera,
            Control::Restart => self.restart()?,
            Control::Save => {
                self.message = Some(match keeping::save(&self.simulation) {
                    Ok(name) => format!("saved {name}"),
                    Err(error) => format!("not saved: {error}"),
                });
            }
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        match &mut self.start {
            Ok(start) => {
                // The present cells go first, to make room.
                self.simulation = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default())?;
                self.simulation = start.load(&self.settings)?;
                if self.camera.is_following {
                    self.camera.fit(self.simulation.bounds());
                }
                if self.pace.is_some() {
                    self.pace = Some(Pace::new());
                }
            }
            Err(error) => self.message = Some(format!("the start was not kept: {error}")),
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
        let step = pace.take_due(self.speed, stride);
        let generations = self.advance_towards_stop(step, PATIENCE * budget)?;
        let Some(pace) = &mut self.pace else {
            // It has paused at its stop.
            return Ok(true);
        };
        pace.record(generations, stride, budget);
        Ok(generations > 0)
    }

    /// Gives the generations that were done, which are fewer if they took longer than `time`, or if
    /// the run has reached its stop. It then pauses, and may go on.
    fn advance_towards_stop(&mut self, generations: u64, time: Duration) -> Result<u64> {
        let first = self.simulation.generation();
        let last = MAX_GENERATIONS - self.simulation.first_generation();
        let stop = self
            .stop
            .filter(|&stop| stop > first)
            .unwrap_or(last)
            .min(last);
        let began = Instant::now();
        let keep_time = |_: &Simulation, _: &[_]| {
            if began.elapsed() > time {
                return Err(Error::stopped());
            }
            Ok(())
        };
        match self
            .simulation
            .advance_observed(generations.min(stop - first), keep_time)
        {
            Err(error) if error.kind() == ErrorKind::Stopped => {}
            outcome => outcome?,
        }
        if self.simulation.generation() == stop {
            self.pace = None;
        }
        Ok(self.simulation.generation() - first)
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let simulation = &self.simulation;
        let bounds = simulation.bounds();
        self.camera.follow(bounds);
        let view = self.camera.view();
        let shades = match view {
            Some(view) => Raster::of(simulation, view)?.shades(),
            None => Vec::new(),
        };
        Ok(Snapshot {
            generation: simulation.generation(),
            population: simulation.population(),
            bounds,
            is_running: self.pace.is_some(),
            rate: self.pace.as_ref().and_then(Pace::rate),
            message: self.message.clone(),
            camera: Some(self.camera),
            view,
            shades,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_run_pauses_at_its_stop_and_steps_on() {
        let simulation = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default()).unwrap();
        let (controls, inbox) = mpsc::channel();
        let (outbox, snapshots) = mpsc::channel();
        let runner = Runner::new(simulation, Settings::default(), true, Some(50));
        std::thread::spawn(move || runner.serve(&inbox, |snapshot| outbox.send(snapshot).unwrap()));
        let next_pause = || {
            snapshots
                .iter()
                .find(|snapshot| !snapshot.is_running)
                .unwrap()
                .generation
        };

        controls
            .send(Control::Speed(Speed::FIRST.doubled(100)))
            .unwrap();
        assert_eq!(next_pause(), 50);
        controls.send(Control::Step).unwrap();
        assert_eq!(next_pause(), 51);
        controls.send(Control::Restart).unwrap();
        assert_eq!(next_pause(), 0);
        controls.send(Control::RunOrPause).unwrap();
        assert_eq!(next_pause(), 50);
    }
}
