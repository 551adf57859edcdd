//! A circuit that is being built.

use std::ops::Not;

use parlife_simd::{Gate, Gates, Operation, Program};

/// The gates that one instruction can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::circuit) enum Basis {
    /// Those of two inputs.
    Binary,
    /// Those of three.
    Ternary,
}

/// A node's value, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signal {
    node: usize,
    inverted: bool,
}

impl Signal {
    pub(super) const FALSE: Self = Self::of(0);

    const fn of(node: usize) -> Self {
        Self {
            node,
            inverted: false,
        }
    }

    /// Its value, given those of all nodes.
    pub(super) fn value<G: Gates>(self, values: &[G]) -> G {
        let value = values[self.node];
        if self.inverted { value.not() } else { value }
    }
}

impl Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        let inverted = !self.inverted;
        Self { inverted, ..self }
    }
}

/// The truth tables of a gate's three inputs. Logic on these gives the table of the gate.
pub(super) const A: u8 = 0xF0;
pub(super) const B: u8 = 0xCC;
pub(super) const C: u8 = 0xAA;

/// Bit `4a + 2b + c` of `table`, for the nodes `a`, `b` and `c`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    /// In rising order. A gate of two inputs has node 0 first.
    inputs: [usize; 3],
    table: u8,
}

/// A list of nodes: the constant false, then the inputs, then gates on earlier nodes.
///
/// Each gate is kept in one form, so a gate that is asked for twice is built once. In that form it
/// gives 0 when all its inputs are 0, and any inversion is left to its users. So inverting is free,
/// and AND, OR, XOR and AND NOT are the only gates of two inputs that are ever needed.
#[derive(Clone)]
pub(super) struct Netlist {
    pub(super) basis: Basis,
    first_gate: usize,
    gates: Vec<Node>,
}

impl Netlist {
    /// A netlist with no gates, and its inputs.
    pub(super) fn new<const INPUTS: usize>(basis: Basis) -> (Self, [Signal; INPUTS]) {
        let netlist = Self {
            basis,
            first_gate: 1 + INPUTS,
            gates: Vec::new(),
        };
        (netlist, std::array::from_fn(|index| Signal::of(1 + index)))
    }

    /// The gate with this truth table. In the binary basis, at most two inputs may matter.
    pub(super) fn gate(&mut self, table: u8, inputs: [Signal; 3]) -> Signal {
        let table_on = |nodes: [usize; 3]| {
            let [a, b, c] = inputs.map(|input| {
                let place = nodes
                    .iter()
                    .position(|&node| node == input.node && node != 0);
                let column = place.map_or(0, |place| [A, B, C][place]);
                if input.inverted { !column } else { column }
            });
            let rows = (0..8).filter(|row| (table >> row) & 1 == 1);
            let pick = |column: u8, is_set: bool| if is_set { column } else { !column };
            rows.fold(0, |union, row| {
                union | pick(a, row & 4 != 0) & pick(b, row & 2 != 0) & pick(c, row & 1 != 0)
            })
        };
        let mut nodes = inputs.map(|input| input.node);
        let first_table: u8 = table_on(nodes);
        for (node, (column, shift)) in nodes.iter_mut().zip([(A, 4), (B, 2), (C, 1)]) {
            let matters = (first_table & column) >> shift != first_table & !column;
            if !matters {
                *node = 0;
            }
        }
        nodes.sort_unstable();
        let table = table_on(nodes);
        let inverted = table & 1 == 1;
        let node = match nodes {
            [0, 0, only] => only,
            inputs => self.find_or_add(Node {
                inputs,
                table: if inverted { !table } else { table },
            }),
        };
        Signal { node, inverted }
    }

    fn find_or_add(&mut self, gate: Node) -> usize {
        let found = self.gates.iter().position(|&other| other == gate);
        let index = found.unwrap_or(self.gates.len());
        if found.is_none() {
            self.gates.push(gate);
        }
        self.first_gate + index
    }

    /// `outer(inner(a, b), c)`, for two functions that act on truth tables.
    pub(super) fn chain(&mut self, inner: Logic, outer: Logic, [a, b, c]: [Signal; 3]) -> Signal {
        match self.basis {
            Basis::Ternary => self.gate(outer(inner(A, B), C), [a, b, c]),
            Basis::Binary => {
                let first = self.pair(inner, a, b);
                self.pair(outer, first, c)
            }
        }
    }

    pub(super) fn pair(&mut self, logic: Logic, a: Signal, b: Signal) -> Signal {
        self.gate(logic(A, B), [a, b, Signal::FALSE])
    }

    /// The value of each node, given those of the inputs.
    pub(super) fn evaluate<G: Gates>(&self, inputs: &[G]) -> Vec<G> {
        let mut values = vec![inputs[0].and_not(inputs[0])];
        values.extend_from_slice(inputs);
        for gate in &self.gates {
            let [a, b, c] = gate.inputs.map(|node| values[node]);
            values.push(G::look_up(gate.table, a, b, c));
        }
        values
    }

    /// The gates that `signals` need, each after those that it needs itself. The order keeps few
    /// values alive at a time.
    fn needed_by(&self, signals: &[Signal]) -> Vec<usize> {
        let mut order = Vec::new();
        let mut is_listed = vec![false; self.gates.len()];
        for signal in signals {
            self.list(signal.node, &mut is_listed, &mut order);
        }
        order
    }

    fn list(&self, node: usize, is_listed: &mut [bool], order: &mut Vec<usize>) {
        if let Some(index) = node.checked_sub(self.first_gate)
            && !is_listed[index]
        {
            is_listed[index] = true;
            for input in self.gates[index].inputs.into_iter().rev() {
                self.list(input, is_listed, order);
            }
            order.push(node);
        }
    }

    /// The number of gates that `signals` need.
    pub(super) fn cost(&self, signals: &[Signal]) -> usize {
        self.needed_by(signals).len()
    }

    /// Whether a signal of this netlist, or of a longer one, is in this one.
    pub(super) fn has(&self, signal: Signal) -> bool {
        signal.node < self.first_gate + self.gates.len()
    }

    /// The results of the gates that `signal` needs.
    pub(super) fn parts_of(&self, signal: Signal) -> impl Iterator<Item = Signal> + use<> {
        self.needed_by(&[signal]).into_iter().map(Signal::of)
    }

    /// Builds here what another netlist makes `output` of, on these inputs.
    pub(super) fn include(&mut self, other: &Self, output: Signal, inputs: &[Signal]) -> Signal {
        let mut copies = [&[Signal::FALSE], inputs].concat();
        copies.resize(other.first_gate + other.gates.len(), Signal::FALSE);
        for node in other.needed_by(&[output]) {
            let gate = other.gates[node - other.first_gate];
            copies[node] = self.gate(gate.table, gate.inputs.map(|input| copies[input]));
        }
        let copy = copies[output.node];
        if output.inverted { !copy } else { copy }
    }

    /// The gates that `outputs` need, as a program.
    pub(super) fn program<const INPUTS: usize>(&self, outputs: [Signal; 2]) -> Program<INPUTS> {
        let mut gates = Vec::new();
        let mut add = |operation, inputs| {
            gates.push(Gate { operation, inputs });
            INPUTS + gates.len() - 1
        };
        // By node, its number in the program, which has no constant.
        let mut numbers: Vec<_> = (0..self.first_gate + self.gates.len())
            .map(|node| node.saturating_sub(1))
            .collect();
        for node in self.needed_by(&outputs) {
            let gate = self.gates[node - self.first_gate];
            let [a, b, c] = gate.inputs.map(|input| numbers[input]);
            numbers[node] = match gate.table {
                table if gate.inputs[0] != 0 => add(Operation::Table(table), [a, b, c]),
                table if table == B & C => add(Operation::And, [b, c, 0]),
                table if table == B | C => add(Operation::Or, [b, c, 0]),
                table if table == B ^ C => add(Operation::Xor, [b, c, 0]),
                table if table == B & !C => add(Operation::AndNot, [b, c, 0]),
                _ => add(Operation::AndNot, [c, b, 0]),
            };
        }
        let outputs = outputs.map(|output| {
            let mut number = numbers[output.node];
            if output.node == 0 {
                number = add(Operation::Xor, [0; 3]);
            }
            if output.inverted {
                let ones = add(Operation::Ones, [0; 3]);
                number = add(Operation::Xor, [number, ones, 0]);
            }
            number
        });
        Program::new(gates, outputs)
    }
}

/// A function of two inputs, which acts on their truth tables.
pub(super) type Logic = fn(u8, u8) -> u8;

pub(super) const AND: Logic = |a, b| a & b;
pub(super) const OR: Logic = |a, b| a | b;
pub(super) const XOR: Logic = |a, b| a ^ b;
