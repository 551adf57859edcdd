//! Runs the text of a kernel on the host, a warp at a time from one barrier to the next.
//!
//! It knows the instructions that the generator uses, with the meanings that NVIDIA's PTX manual
//! gives them, and refuses any other. It shares no code with the generator.

use std::collections::HashMap;

use super::arithmetic::{Arithmetic, LANES, Register, arithmetic, number};
use super::memory::{Fault, Memory, Shared};

enum Operation {
    /// With the result's register and three sources, of which the last may repeat.
    Compute(Arithmetic, [usize; 4]),
    /// So many bytes for each register after, or before, the address.
    Load(u64),
    Store(u64),
    Reduce(u64, fn(u64, u64) -> u64),
    Prefetch,
    LoadShared,
    StoreShared,
    /// Goes to a label if the guard has this value.
    Branch(String, u64),
    Barrier,
    Return,
}

struct Instruction {
    text: String,
    guard: Option<usize>,
    operation: Operation,
    /// Constants, parameters and special registers are given registers too.
    operands: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Program {
    instructions: Vec<Instruction>,
    registers: HashMap<String, usize>,
    /// For each register, whether it has a value when a thread starts.
    is_preset: Vec<bool>,
    parameters: Vec<String>,
    labels: HashMap<String, usize>,
    block_size: u64,
    shared_bytes: u64,
    /// Those of one block. Making their registers anew would take longer than most launches.
    warps: Vec<Warp>,
}

impl Program {
    pub(super) fn parse(ptx: &str) -> Result<Self, Fault> {
        let mut program = Self::default();
        for line in ptx.lines() {
            let words: Vec<_> = line
                .split(|c| " ,;[]{}()".contains(c))
                .filter(|word| !word.is_empty())
                .collect();
            match words[..] {
                [".visible", ".entry", _, ref parameters @ ..] => {
                    program.parameters = parameters
                        .chunks(3)
                        .map(|declared| declared[2].into())
                        .collect();
                }
                [".maxntid", threads, "1", "1"] => {
                    program.block_size = number(threads).ok_or(line)?
                }
                [".shared", ".align", "16", ".b8", "shared", bytes] => {
                    program.shared_bytes = number(bytes).ok_or(line)?;
                }
                []
                | [
                    ".version" | ".target" | ".address_size" | ".minnctapersm" | ".reg",
                    ..,
                ] => {}
                [label] if label.ends_with(':') => {
                    program.labels.insert(
                        label.trim_end_matches(':').into(),
                        program.instructions.len(),
                    );
                }
                _ => {
                    let instruction = program.instruction(line, &words);
                    program
                        .instructions
                        .push(instruction.ok_or(format!("unknown instruction: {line}"))?);
                }
            }
        }
        let warp = |_| Warp {
            registers: vec![Register::default(); program.registers.len()],
            ..Warp::default()
        };
        program.warps = (0..program.block_size / LANES as u64).map(warp).collect();
        program.is_preset = vec![false; program.registers.len()];
        let names: Vec<_> = program.registers.keys().cloned().collect();
        for name in names {
            if let Some(value) = number(&name) {
                program.preset(&name, value);
            }
        }
        program.preset("shared", 0);
        Ok(program)
    }

    /// Gives a constant or a parameter its value in all threads, if the kernel uses it.
    fn preset(&mut self, name: &str, value: u64) {
        if let Some(&register) = self.registers.get(name) {
            self.is_preset[register] = true;
            for warp in &mut self.warps {
                warp.registers[register] = Register::from_fn(|_| value);
            }
        }
    }

    fn instruction(&mut self, text: &str, words: &[&str]) -> Option<Instruction> {
        let negated = words[0].starts_with("@!");
        let guard = words[0]
            .strip_prefix('@')
            .map(|name| self.register(&name[usize::from(negated)..]));
        let (&opcode, mut operands) = words[usize::from(guard.is_some())..].split_first()?;
        let operation = match opcode {
            "bra.uni" => {
                Operation::Branch(std::mem::take(&mut operands).concat(), u64::from(!negated))
            }
            _ if negated => return None,
            "ld.global.u32" | "ld.global.v4.u32" => Operation::Load(4),
            "st.global.v4.u32" => Operation::Store(4),
            "st.global.u64" => Operation::Store(8),
            "st.global.u16" => Operation::Store(2),
            "red.global.or.b32" => Operation::Reduce(4, |a, b| a | b),
            "red.global.add.u64" => Operation::Reduce(8, u64::wrapping_add),
            "red.global.max.u64" => Operation::Reduce(8, u64::max),
            "prefetch.global.L2" => Operation::Prefetch,
            "ld.shared.v4.u32" => Operation::LoadShared,
            "st.shared.v4.u32" => Operation::StoreShared,
            "bar.sync" if guard.is_none() && operands == ["0"] => Operation::Barrier,
            "ret" if guard.is_none() => Operation::Return,
            _ if guard.is_none() => {
                let arithmetic = arithmetic(opcode, operands)?;
                let last = operands.len().checked_sub(1)?;
                let registers = [0, 1, 2, 3].map(|index| self.register(operands[last.min(index)]));
                Operation::Compute(arithmetic, registers)
            }
            _ => return None,
        };
        let operands = operands.iter().map(|name| self.register(name)).collect();
        Some(Instruction {
            text: text.into(),
            guard,
            operation,
            operands,
        })
    }

    fn register(&mut self, name: &str) -> usize {
        let next = self.registers.len();
        *self.registers.entry(name.into()).or_insert(next)
    }

    /// Runs the blocks, and the warps in each, one after another: from the last if `backwards`.
    pub(super) fn run(
        &mut self,
        memory: &mut Memory,
        blocks: u64,
        arguments: &[u64],
        backwards: bool,
    ) -> Result<(), Fault> {
        if blocks == 0 || arguments.len() != self.parameters.len() {
            return Err("a bad launch".into());
        }
        self.preset("%nctaid.x", blocks);
        for (name, &value) in self.parameters.clone().iter().zip(arguments) {
            self.preset(name, value);
        }
        let in_turn = |index: u64, count: u64| if backwards { count - 1 - index } else { index };
        for block in 0..blocks {
            for (warp, index) in self.warps.iter_mut().zip(0..) {
                let first_thread = in_turn(index, self.block_size / LANES as u64) * LANES as u64;
                warp.defined.clone_from(&self.is_preset);
                warp.set(
                    self.registers["%tid.x"],
                    Register::from_fn(|lane| first_thread + lane as u64),
                );
                warp.set(
                    self.registers["%ctaid.x"],
                    Register::from_fn(|_| in_turn(block, blocks)),
                );
                warp.next = 0;
            }
            self.run_block(memory)?;
        }
        Ok(())
    }

    fn run_block(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        let mut shared = Shared::new(self.shared_bytes);
        loop {
            for warp in &mut self.warps {
                let mut running = true;
                while running {
                    let instruction = &self.instructions[warp.next];
                    warp.next += 1;
                    running = warp
                        .execute(instruction, &self.labels, memory, &mut shared)
                        .map_err(|fault| format!("{fault}: {}", instruction.text))?;
                }
            }
            let next = self.warps[0].next;
            if self.warps.iter().any(|warp| warp.next != next) {
                return Err("a block's warps wait at different places".into());
            }
            if matches!(self.instructions[next - 1].operation, Operation::Return) {
                return Ok(());
            }
            shared.barrier();
        }
    }
}

#[derive(Default)]
struct Warp {
    registers: Vec<Register>,
    defined: Vec<bool>,
    /// The place of its next instruction.
    next: usize,
}

impl Warp {
    fn check_defined(&self, registers: &[usize]) -> Result<(), Fault> {
        if registers.iter().all(|&register| self.defined[register]) {
            Ok(())
        } else {
            Err("an undefined register".into())
        }
    }

    fn set(&mut self, register: usize, value: Register) {
        self.registers[register] = value;
        self.defined[register] = true;
    }

    /// Says whether the warp goes on, and does not wait or end.
    fn execute(
        &mut self,
        instruction: &Instruction,
        labels: &HashMap<String, usize>,
        memory: &mut Memory,
        shared: &mut Shared,
    ) -> Result<bool, Fault> {
        let Instruction {
            guard,
            operation,
            operands,
            ..
        } = instruction;
        if let Operation::Compute(arithmetic, registers) = operation {
            self.check_defined(&registers[1..])?;
            arithmetic(&mut self.registers, registers);
            self.defined[registers[0]] = true;
            return Ok(true);
        }
        self.check_defined(guard.as_slice())?;
        self.check_defined(operands)?;
        let guard: [u64; LANES] = match *guard {
            Some(guard) => std::array::from_fn(|lane| self.registers[guard].get(lane)),
            None => [1; LANES],
        };
        match operation {
            Operation::Return | Operation::Barrier => return Ok(false),
            Operation::Branch(..) if guard != [guard[0]; LANES] => {
                return Err("the warp diverges".into());
            }
            Operation::Branch(label, wanted) if guard[0] == *wanted => {
                self.next = *labels.get(label).ok_or("an unknown label")?;
            }
            Operation::Branch(..) => {}
            _ => {
                for lane in (0..LANES).filter(|&lane| guard[lane] == 1) {
                    self.access(operation, operands, lane, memory, shared)?;
                }
            }
        }
        Ok(true)
    }

    fn access(
        &mut self,
        operation: &Operation,
        operands: &[usize],
        lane: usize,
        memory: &mut Memory,
        shared: &mut Shared,
    ) -> Result<(), Fault> {
        let count = operands.len() - 1;
        let value = |index: usize| self.registers[operands[index]].get(lane);
        let stored = || {
            (1..=count)
                .rev()
                .fold(0, |words, index| words << 32 | u128::from(value(index)))
        };
        let loaded = match *operation {
            Operation::Load(bytes) => memory.load(value(count), bytes * count as u64)?,
            Operation::Prefetch => return Ok(()),
            Operation::LoadShared => shared.load(value(count))?,
            Operation::Store(bytes) => {
                return memory.store(value(0), bytes * count as u64, stored(), false);
            }
            Operation::StoreShared => return shared.store(value(0), stored()),
            Operation::Reduce(bytes, combine) => {
                let old = memory.load(value(0), bytes)? as u64;
                return memory.store(value(0), bytes, combine(old, value(1)).into(), true);
            }
            _ => unreachable!("it is not an access"),
        };
        for (index, &register) in operands[..count].iter().enumerate() {
            let word = (loaded >> (32 * index)) as u32;
            self.registers[register].set(lane, word.into());
        }
        Ok(())
    }
}
