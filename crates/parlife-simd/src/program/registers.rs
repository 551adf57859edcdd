//! Fitting the signals of a list of gates into registers.
//!
//! The list has no branches, so every later use of a signal is known. When registers run out, the
//! signal that is needed last goes to a *slot* on the stack, which is the best that can be done.

use super::gate::{Gate, GateList, Operation};

pub(super) type Register = usize;

/// Where generated code finds its inputs, and which registers it may change.
pub(super) struct Convention<'a> {
    pub(super) inputs: &'a [Register],
    /// The outputs are left in the first two. There are at least four.
    pub(super) changeable: &'a [Register],
}

/// An instruction, for any processor.
pub(super) enum Instruction {
    /// For a [table](Operation::Table), the target is the first source.
    Compute {
        operation: Operation,
        target: Register,
        sources: [Register; 3],
    },
    Copy {
        target: Register,
        source: Register,
    },
    Load {
        target: Register,
        slot: usize,
    },
    /// Each goes to a new slot, from 0 up.
    Store {
        slot: usize,
        source: Register,
    },
}

pub(super) fn allocate(list: &GateList, convention: &Convention<'_>) -> Vec<Instruction> {
    let mut allocator = Allocator::new(list, convention);
    for (index, gate) in list.gates.iter().enumerate() {
        allocator.compute(list.inputs + index, *gate);
    }
    allocator.deliver(list.outputs);
    allocator.instructions
}

#[derive(Clone, Default)]
struct Signal {
    register: Option<Register>,
    slot: Option<usize>,
    /// The indices of the gates that have yet to use it, with the next one last.
    uses: Vec<usize>,
}

struct Allocator<'a> {
    changeable: &'a [Register],
    signals: Vec<Signal>,
    /// By register, the signal that it holds, if that is still needed.
    contents: [Option<usize>; 32],
    slots: usize,
    instructions: Vec<Instruction>,
}

impl<'a> Allocator<'a> {
    fn new(list: &GateList, convention: &Convention<'a>) -> Self {
        let mut signals = vec![Signal::default(); list.inputs + list.gates.len()];
        for output in list.outputs {
            signals[output].uses.push(list.gates.len());
        }
        for (index, gate) in list.gates.iter().enumerate().rev() {
            for &operand in gate.operands() {
                signals[operand].uses.push(index);
            }
        }
        let mut allocator = Self {
            changeable: convention.changeable,
            signals,
            contents: [None; _],
            slots: 0,
            instructions: Vec::new(),
        };
        for input in 0..list.inputs {
            allocator.place(input, convention.inputs[input]);
        }
        allocator
    }

    fn compute(&mut self, result: usize, gate: Gate) {
        let operands = gate.operands();
        let mut sources = [0; 3];
        for (index, &operand) in operands.iter().enumerate() {
            sources[index] = self.fetch(operand, operands);
        }
        for (&operand, register) in operands.iter().zip(sources) {
            let uses = &mut self.signals[operand].uses;
            uses.pop();
            if uses.is_empty() {
                self.contents[register] = None;
            }
        }
        let mut operation = gate.operation;
        let target = if let Operation::Table(table) = &mut operation {
            self.put_target_first(table, &mut sources, operands)
        } else {
            self.free_register(&[])
        };
        self.instructions.push(Instruction::Compute {
            operation,
            target,
            sources,
        });
        self.place(result, target);
    }

    /// Makes the first source a register that may be overwritten, and gives it.
    fn put_target_first(
        &mut self,
        table: &mut u8,
        sources: &mut [Register; 3],
        operands: &[usize],
    ) -> Register {
        let is_spent =
            |source: Register| self.contents[source].is_none() && self.changeable.contains(&source);
        if let Some(spent) = sources.iter().copied().position(is_spent) {
            sources.swap(0, spent);
            *table = with_inputs_swapped(*table, spent);
        } else {
            let target = self.free_register(operands);
            let source = std::mem::replace(&mut sources[0], target);
            self.instructions.push(Instruction::Copy { target, source });
        }
        sources[0]
    }

    /// Moves the outputs to the first two changeable registers.
    fn deliver(&mut self, outputs: [usize; 2]) {
        let [first, mut second] = outputs.map(|output| self.fetch(output, &outputs));
        let mut copy = |target, source| {
            if target != source {
                self.instructions.push(Instruction::Copy { target, source });
            }
        };
        if second == self.changeable[0] {
            let spare = self.changeable[if first == self.changeable[2] { 3 } else { 2 }];
            copy(spare, second);
            second = spare;
        }
        copy(self.changeable[0], first);
        copy(self.changeable[1], second);
    }

    /// The register of a signal, which is loaded if need be. The `kept` signals stay where they are.
    fn fetch(&mut self, signal: usize, kept: &[usize]) -> Register {
        if let Some(register) = self.signals[signal].register {
            return register;
        }
        let target = self.free_register(kept);
        let slot = self.signals[signal].slot.expect("it was put aside");
        self.instructions.push(Instruction::Load { target, slot });
        self.place(signal, target);
        target
    }

    /// A register to write to. Any signal but the `kept` ones may be put aside to free it.
    fn free_register(&mut self, kept: &[usize]) -> Register {
        let next_use = |&register: &Register| match self.contents[register] {
            None => Some(usize::MAX),
            Some(signal) if kept.contains(&signal) => None,
            Some(signal) => self.signals[signal].uses.last().copied(),
        };
        let registers = self.changeable.iter().rev().copied();
        let source = registers.max_by_key(next_use).expect("there are registers");
        if let Some(signal) = self.contents[source].take() {
            let signal = &mut self.signals[signal];
            signal.register = None;
            if signal.slot.is_none() {
                let slot = *signal.slot.insert(self.slots);
                self.slots += 1;
                self.instructions.push(Instruction::Store { slot, source });
            }
        }
        source
    }

    fn place(&mut self, signal: usize, register: Register) {
        if !self.signals[signal].uses.is_empty() {
            self.signals[signal].register = Some(register);
            self.contents[register] = Some(signal);
        }
    }
}

/// The table of the same gate, when its first input has changed places with another.
fn with_inputs_swapped(table: u8, other: usize) -> u8 {
    let both = 0b100 | 0b100 >> other;
    let entry = |row: u8| {
        let differ = row & both != 0 && row & both != both;
        let old_row = if differ { row ^ both } else { row };
        ((table >> old_row) & 1) << row
    };
    (0..8).map(entry).sum()
}
