//! Gates as data.

use crate::gates::Gates;

/// What a gate does with its inputs `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Every bit set.
    Ones,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// `a & !b`.
    AndNot,
    /// Bit `4a + 2b + c` of the table. It is only for words whose gates are [ternary](Gates::TERNARY).
    Table(u8),
}

/// One gate of a list. *Signals* are numbered: first the list's inputs, and then each gate's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    /// What it does.
    pub operation: Operation,
    /// Earlier signals. Those that the operation does not use are ignored.
    pub inputs: [usize; 3],
}

impl Gate {
    /// The signals that it uses.
    pub(super) fn operands(&self) -> &[usize] {
        match self.operation {
            Operation::Ones => &[],
            Operation::Table(_) => &self.inputs,
            _ => &self.inputs[..2],
        }
    }

    #[inline(always)]
    fn apply<G: Gates>(&self, signals: &[G]) -> G {
        let input = |index: usize| signals[self.inputs[index]];
        match self.operation {
            Operation::Ones => G::function(0b1111, signals[0], signals[0]),
            Operation::And => input(0) & input(1),
            Operation::Or => input(0) | input(1),
            Operation::Xor => input(0) ^ input(1),
            Operation::AndNot => input(0).and_not(input(1)),
            Operation::Table(table) => G::look_up(table, input(0), input(1), input(2)),
        }
    }
}

/// Gates, each of which uses only earlier signals, and the two signals that are their results.
#[derive(Debug)]
pub(super) struct GateList {
    pub(super) inputs: usize,
    pub(super) gates: Vec<Gate>,
    pub(super) outputs: [usize; 2],
}

impl GateList {
    /// Works through the gates one by one.
    pub(super) fn interpret<G: Gates>(&self, inputs: &[G]) -> [G; 2] {
        let mut signals = Vec::with_capacity(self.inputs + self.gates.len());
        signals.extend_from_slice(inputs);
        for gate in &self.gates {
            signals.push(gate.apply(&signals));
        }
        self.outputs.map(|output| signals[output])
    }
}
