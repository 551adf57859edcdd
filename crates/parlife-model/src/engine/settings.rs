//! How a simulation uses the machine.

use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use parlife_simd::Isa;

use super::block::BlockEngine;
use crate::{Grid, Rect, Result, Rule, machine};

/// How a simulation uses the machine. No setting changes the cells.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most threads to use. The default is one for each core that the process may use.
    pub threads: NonZeroUsize,
    /// The most bytes to spend on cells. The default is [`machine::available_memory`].
    pub max_memory: u64,
    /// Whether to count births and deaths, which takes time. The default is not to.
    pub count_births: bool,
    /// The instruction set. The default is the best that this processor has.
    pub isa: Isa,
    /// Which of the processor's engines to use. The default is whichever is fastest at the time.
    pub engine: EngineChoice,
    /// What computes in place of the processor, which is the default. All ranks of a cluster must
    /// use the same kind.
    pub device: Option<Arc<dyn Device>>,
}

impl Default for Settings {
    fn default() -> Self {
        let resources = Resources::recent();
        Self {
            threads: resources.cores,
            max_memory: resources.memory,
            count_births: false,
            isa: Isa::best(),
            engine: EngineChoice::default(),
            device: None,
        }
    }
}

/// What the machine had for this process at one moment.
#[derive(Clone, Copy)]
struct Resources {
    cores: NonZeroUsize,
    memory: u64,
    measured_at: Instant,
}

impl Resources {
    /// Measuring reads several files, which takes longer than a small simulation does. So one
    /// measurement serves for this long.
    const LIFETIME: Duration = Duration::from_millis(100);

    fn measure() -> Self {
        Self {
            cores: machine::cores(),
            memory: machine::available_memory(),
            measured_at: Instant::now(),
        }
    }

    fn recent() -> Self {
        static LATEST: Mutex<Option<Resources>> = Mutex::new(None);

        // In the child of a `fork`, the lock may be held by a thread that no longer exists.
        let Ok(mut latest) = LATEST.try_lock() else {
            return Self::measure();
        };
        latest.take_if(|resources| resources.measured_at.elapsed() > Self::LIFETIME);
        *latest.get_or_insert_with(Self::measure)
    }
}

/// Which of the processor's engines to use. Forcing one is for comparing their speed or memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineChoice {
    /// Whichever is fastest. The cells move from one to another as the run goes.
    #[default]
    Auto,
    /// Tiles or one piece, whichever is faster, and never HashLife. This is `--engine tiles`.
    Tiles,
    /// HashLife, in one process. Tiles take over under a rule with B0, and beside a dead border.
    HashLife,
    /// Tiles, which skip what is empty or settled, and are shared among threads and ranks.
    TilesOnly,
    /// A bounded grid in one piece, on one thread of one process.
    OnePiece,
}

/// Hardware apart from the processor, with a memory and an engine of its own.
pub trait Device: Debug + Send + Sync {
    /// An empty engine for `block`, a rectangle of `grid` with at least one cell.
    fn create(
        &self,
        grid: Grid,
        block: Rect,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Box<dyn BlockEngine>>;
}
