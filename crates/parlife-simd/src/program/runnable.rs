//! A list of gates, with the machine code that has been made of it.

use std::marker::PhantomData;
#[cfg(target_arch = "x86_64")]
use std::sync::OnceLock;

use super::gate::{Gate, GateList};
#[cfg(target_arch = "x86_64")]
use super::x86;
use crate::gates::Gates;
use crate::word::Word;

/// Gates that turn `INPUTS` words, which are 10 or 12, into two.
///
/// On AVX2 and AVX-512 they become machine code, one instruction a gate, which a loop calls with its
/// words in registers. Other words can interpret them.
/// The call is cheapest if the inputs that the loop needs afterwards come after the first six.
#[derive(Debug)]
pub struct Program<const INPUTS: usize> {
    list: GateList,
    /// Each is made when it is first needed.
    #[cfg(target_arch = "x86_64")]
    avx2: OnceLock<Option<memmap2::Mmap>>,
    #[cfg(target_arch = "x86_64")]
    avx512: OnceLock<Option<memmap2::Mmap>>,
}

impl<const INPUTS: usize> Program<INPUTS> {
    /// The program whose results are the signals `outputs`.
    ///
    /// # Panics
    ///
    /// If a signal is used before it is computed.
    pub fn new(gates: Vec<Gate>, outputs: [usize; 2]) -> Self {
        const { assert!(INPUTS == 10 || INPUTS == 12) };
        for (gate, result) in gates.iter().zip(INPUTS..) {
            assert!(gate.operands().iter().all(|&operand| operand < result));
        }
        assert!(outputs.iter().all(|&output| output < INPUTS + gates.len()));
        Self {
            list: GateList {
                inputs: INPUTS,
                gates,
                outputs,
            },
            #[cfg(target_arch = "x86_64")]
            avx2: OnceLock::new(),
            #[cfg(target_arch = "x86_64")]
            avx512: OnceLock::new(),
        }
    }

    /// The program with no machine code, for words that write code of their own, such as a GPU's.
    pub fn interpreted(&self) -> Runnable<'_, (), INPUTS> {
        Runnable {
            list: &self.list,
            code: std::ptr::null(),
            word: PhantomData,
        }
    }

    /// The program with its machine code for `W`, unless `W` has none or the system forbids new code.
    #[inline]
    pub fn compiled<W: Word>(&self) -> Option<Runnable<'_, W, INPUTS>> {
        Some(Runnable {
            list: &self.list,
            code: self.machine_code(W::BYTES)?.as_ptr(),
            word: PhantomData,
        })
    }

    fn machine_code(&self, word_bytes: usize) -> Option<&[u8]> {
        match word_bytes {
            #[cfg(target_arch = "x86_64")]
            32 => self
                .avx2
                .get_or_init(|| x86::AVX2.compile(&self.list))
                .as_deref(),
            #[cfg(target_arch = "x86_64")]
            64 => self
                .avx512
                .get_or_init(|| x86::AVX512.compile(&self.list))
                .as_deref(),
            _ => None,
        }
    }
}

/// A [`Program`] that is ready to run, with its machine code for `W` if that is a word.
///
/// The type says whether there is code, because a branch to the interpreter would have a loop keep
/// its words in memory even if it was never taken.
#[derive(Clone, Copy, Debug)]
pub struct Runnable<'a, W, const INPUTS: usize> {
    list: &'a GateList,
    code: *const u8,
    word: PhantomData<W>,
}

impl<W, const INPUTS: usize> Runnable<'_, W, INPUTS> {
    /// The outputs. Any words but `W` interpret the gates.
    #[inline(always)]
    pub fn run<G: Gates>(self, inputs: [G; INPUTS]) -> [G; 2] {
        if const { G::HAS_MACHINE_CODE && size_of::<G>() == size_of::<W>() } {
            // SAFETY: the code was compiled for words of this size, and for so many inputs.
            unsafe { G::call_machine_code(self.code, inputs) }
        } else {
            self.list.interpret(&inputs)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Isa, Operation, Task};

    /// A random program of `gates` gates.
    struct Compare {
        seed: u64,
        gates: usize,
    }

    impl Compare {
        fn draw(&mut self) -> u64 {
            self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            self.seed ^ self.seed >> 32
        }

        fn signal(&mut self, below: usize) -> usize {
            self.draw() as usize % below
        }

        #[inline(always)]
        fn with_inputs<W: Word, const INPUTS: usize>(&mut self) {
            let mut gates = Vec::new();
            for result in INPUTS..INPUTS + self.gates {
                let operation = match self.draw() % 16 {
                    0 => Operation::Ones,
                    1 => Operation::And,
                    2 => Operation::Or,
                    3 => Operation::AndNot,
                    4..10 if W::TERNARY => Operation::Table(self.draw() as u8),
                    _ => Operation::Xor,
                };
                let inputs = [(); 3].map(|()| self.signal(result));
                gates.push(Gate { operation, inputs });
            }
            let outputs = [(); 2].map(|()| INPUTS + self.gates - 1 - self.signal(INPUTS));
            let program = Program::<INPUTS>::new(gates, outputs);
            let inputs = [(); INPUTS].map(|()| W::from_lanes([(); 8].map(|()| self.draw())));

            let expected = program.interpreted().run(inputs).map(W::to_lanes);
            let compiled = program.compiled::<W>();
            let outputs = compiled.map(|code| code.run(inputs).map(W::to_lanes));
            assert_eq!(outputs, W::HAS_MACHINE_CODE.then_some(expected));
        }
    }

    impl Task for Compare {
        type Output = ();

        #[inline(always)]
        fn run<W: Word>(mut self) {
            self.with_inputs::<W, 10>();
            self.with_inputs::<W, 12>();
        }
    }

    /// The longer programs need many slots on the stack.
    #[test]
    fn machine_code_does_what_the_interpreter_does() {
        for isa in Isa::available() {
            for seed in 0..200 {
                let gates = [0, 3, 40, 400][seed as usize % 4];
                isa.run(Compare { seed, gates });
            }
        }
    }
}
