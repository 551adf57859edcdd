//! A driver whose GPU is the interpreter.

use std::sync::{Arc, Mutex};

use parlife_model::{Error, ErrorKind, Result, refuse};

use super::memory::{Fault, Memory};
use super::program::Program;
use crate::Gpu;
use crate::card::{Card, lock};
use crate::driver::{Driver, Function};

/// What the interpreted GPU is like. The default is small, so that small grids need many strips and batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FakeCard {
    pub(crate) multiprocessors: u64,
    pub(crate) memory: u64,
    pub(crate) staging_bytes: u64,
    /// The calls that work before it breaks down.
    pub(crate) lifetime: u64,
    /// Text that it misreads in every kernel, and what it reads instead.
    pub(crate) defect: Option<(&'static str, &'static str)>,
}

impl Default for FakeCard {
    fn default() -> Self {
        Self {
            multiprocessors: 1,
            memory: 1 << 28,
            staging_bytes: 4096,
            lifetime: u64::MAX,
            defect: None,
        }
    }
}

impl FakeCard {
    pub(crate) fn driver(self) -> Arc<InterpretingDriver> {
        Arc::new(InterpretingDriver {
            card: self,
            state: Mutex::default(),
        })
    }

    pub(crate) fn gpu(self) -> Result<Arc<Gpu>> {
        Ok(Gpu::on(Card::new(self.driver(), self.staging_bytes)?).into())
    }
}

pub(crate) struct InterpretingDriver {
    card: FakeCard,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    memory: Memory,
    programs: Vec<Program>,
    calls: u64,
}

impl InterpretingDriver {
    fn call<T>(&self, call: impl FnOnce(&mut State) -> Result<T, Fault>) -> Result<T> {
        let mut state = lock(&self.state);
        state.calls += 1;
        state.memory.next_epoch();
        if state.calls > self.card.lifetime {
            refuse!(Device, "broken");
        }
        call(&mut state).map_err(|fault| Error::new(ErrorKind::Device, fault))
    }

    fn store(&self, address: u64, words: impl Iterator<Item = u64>) -> Result<()> {
        let mut words = (address..).step_by(8).zip(words);
        self.call(|state| {
            words.try_for_each(|(address, word)| state.memory.store(address, 8, word.into(), false))
        })
    }
}

impl Driver for InterpretingDriver {
    fn multiprocessors(&self) -> u64 {
        self.card.multiprocessors
    }

    fn free_memory(&self) -> Result<u64> {
        self.call(|state| Ok(self.card.memory - state.memory.bytes_in_use()))
    }

    fn allocate(&self, bytes: u64) -> Result<Option<u64>> {
        let fits = bytes <= self.free_memory()?;
        self.call(|state| Ok(fits.then(|| state.memory.allocate(bytes))))
    }

    fn free(&self, address: u64) {
        lock(&self.state).memory.free(address);
    }

    fn zero(&self, address: u64, bytes: u64) -> Result<()> {
        self.store(address, (0..bytes.div_ceil(8)).map(|_| 0))
    }

    fn upload(&self, address: u64, words: &[u64]) -> Result<()> {
        self.store(address, words.iter().copied())
    }

    fn download(&self, address: u64, words: &mut [u64]) -> Result<()> {
        self.call(|state| {
            for (address, word) in (address..).step_by(8).zip(words) {
                *word = state.memory.load(address, 8)? as u64;
            }
            Ok(())
        })
    }

    fn compile(&self, ptx: &str) -> Result<Function> {
        let ptx = self
            .card
            .defect
            .map_or(ptx.into(), |(right, wrong)| ptx.replace(right, wrong));
        self.call(|state| {
            state.programs.push(Program::parse(&ptx)?);
            Ok(Function {
                handle: state.programs.len() - 1,
                occupancy: 2,
            })
        })
    }

    unsafe fn launch(&self, function: Function, blocks: u32, arguments: &[u64]) -> Result<()> {
        self.call(|state| {
            // Nothing may depend on the order of the threads.
            let backwards = state.calls % 2 == 1;
            let program = &mut state.programs[function.handle];
            program.run(&mut state.memory, blocks.into(), arguments, backwards)
        })
    }
}
