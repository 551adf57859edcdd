//! Runs the text of a kernel on the host, a warp at a time.
//!
//! It knows the instructions that the generator uses, with the meanings that NVIDIA's PTX manual
//! gives them, and refuses any other. It shares no code with the generator.

use std::array;
use std::collections::HashMap;

use super::memory::{Fault, Memory};

const LANES: usize = 32;

/// One register, in each lane of a warp.
type Lanes = [u64; LANES];

/// Gives a result from the sources.
type Arithmetic = Box<dyn Fn([&Lanes; 3]) -> Lanes + Send + Sync>;

enum Operation {
    Compute(Arithmetic),
    /// So many bytes for each register after, or before, the address.
    Load(u64),
    Store(u64),
    Reduce(u64, fn(u64, u64) -> u64),
    Prefetch,
    Branch(usize),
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
    parameters: Vec<String>,
    block_size: u64,
}

impl Program {
    pub(super) fn parse(ptx: &str) -> Result<Self, Fault> {
        let (mut program, mut labels) = (Self::default(), HashMap::new());
        for line in ptx.lines() {
            let words: Vec<_> =
                line.split(|c| " ,;[]{}()".contains(c)).filter(|word| !word.is_empty()).collect();
            match words[..] {
                [".visible", ".entry", _, ref parameters @ ..] => {
                    program.parameters = parameters.chunks(3).map(|declared| declared[2].into()).collect();
                }
                [".maxntid", threads, "1", "1"] => program.block_size = number(threads).ok_or(line)?,
                [] | [".version" | ".target" | ".address_size" | ".minnctapersm" | ".reg", ..] => {}
                [label] if label.ends_with(':') => {
                    labels.insert(label.trim_end_matches(':'), program.instructions.len());
                }
                _ => {
                    let instruction = program.instruction(line, &words, &labels);
                    program.instructions.push(instruction.ok_or(format!("unknown instruction: {line}"))?);
                }
            }
        }
        Ok(program)
    }

    fn instruction(
        &mut self,
        text: &str,
        words: &[&str],
        labels: &HashMap<&str, usize>,
    ) -> Option<Instruction> {
        let guard = words[0].strip_prefix('@').map(|name| self.register(name));
        let (&opcode, mut operands) = words[usize::from(guard.is_some())..].split_first()?;
        let operation = match opcode {
            "ld.global.u32" | "ld.global.v4.u32" => Operation::Load(4),
            "st.global.v4.u32" => Operation::Store(4),
            "st.global.u16" => Operation::Store(2),
            "red.global.or.b32" => Operation::Reduce(4, |a, b| a | b),
            "red.global.add.u64" => Operation::Reduce(8, u64::wrapping_add),
            "red.global.max.u64" => Operation::Reduce(8, u64::max),
            "prefetch.global.L2" => Operation::Prefetch,
            "bra.uni" => Operation::Branch(*labels.get(std::mem::take(&mut operands).first()?)?),
            "ret" if guard.is_none() => Operation::Return,
            _ if guard.is_none() => Operation::Compute(arithmetic(opcode, operands)?),
            _ => return None,
        };
        let operands = operands.iter().map(|name| self.register(name)).collect();
        Some(Instruction { text: text.into(), guard, operation, operands })
    }

    fn register(&mut self, name: &str) -> usize {
        let next = self.registers.len();
        *self.registers.entry(name.into()).or_insert(next)
    }

    /// Runs the warps one after another, from the last if `backwards`.
    pub(super) fn run(
        &self,
        memory: &mut Memory,
        blocks: u64,
        arguments: &[u64],
        backwards: bool,
    ) -> Result<(), Fault> {
        if blocks == 0 || arguments.len() != self.parameters.len() {
            return Err("a bad launch".into());
        }
        let mut warp = Warp { registers: vec![[0; LANES]; self.registers.len()], defined: Vec::new() };
        let mut constants = vec![false; self.registers.len()];
        for (name, &register) in &self.registers {
            let argument =
                self.parameters.iter().position(|parameter| parameter == name).map(|n| arguments[n]);
            if let Some(value) = number(name).or(argument).or((name == "%nctaid.x").then_some(blocks)) {
                (warp.registers[register], constants[register]) = ([value; LANES], true);
            }
        }
        let warps = blocks * self.block_size / LANES as u64;
        for index in 0..warps {
            let first_thread = if backwards { warps - 1 - index } else { index } * LANES as u64;
            let threads = array::from_fn(|lane| first_thread % self.block_size + lane as u64);
            warp.defined.clone_from(&constants);
            warp.set(self.registers["%tid.x"], threads);
            warp.set(self.registers["%ctaid.x"], [first_thread / self.block_size; LANES]);
            let mut next = Some(0);
            while let Some(at) = next {
                let instruction = &self.instructions[at];
                next = warp
                    .execute(instruction, at, memory)
                    .map_err(|fault| format!("{fault}: {}", instruction.text))?;
            }
        }
        Ok(())
    }
}

struct Warp {
    registers: Vec<Lanes>,
    defined: Vec<bool>,
}

impl Warp {
    fn get(&self, register: usize) -> Result<&Lanes, Fault> {
        if self.defined[register] {
            Ok(&self.registers[register])
        } else {
            Err("an undefined register".into())
        }
    }

    fn set(&mut self, register: usize, value: Lanes) {
        (self.registers[register], self.defined[register]) = (value, true);
    }

    /// Gives the place of the next instruction, if there is one.
    fn execute(
        &mut self,
        instruction: &Instruction,
        at: usize,
        memory: &mut Memory,
    ) -> Result<Option<usize>, Fault> {
        let Instruction { guard, operation, operands, .. } = instruction;
        if let Operation::Compute(arithmetic) = operation {
            let source = |index: usize| self.get(operands[index.min(operands.len() - 1)]);
            let result = arithmetic([source(1)?, source(2)?, source(3)?]);
            self.set(operands[0], result);
            return Ok(Some(at + 1));
        }
        let guard = guard.map_or(Ok([1; LANES]), |guard| self.get(guard).copied())?;
        operands.iter().try_for_each(|&register| self.get(register).map(drop))?;
        match *operation {
            Operation::Return => return Ok(None),
            Operation::Branch(target) if guard == [1; LANES] => return Ok(Some(target)),
            Operation::Branch(_) if guard != [0; LANES] => return Err("the warp diverges".into()),
            _ => {}
        }
        for lane in (0..LANES).filter(|&lane| guard[lane] == 1) {
            self.access(operation, operands, lane, memory)?;
        }
        Ok(Some(at + 1))
    }

    fn access(
        &mut self,
        operation: &Operation,
        operands: &[usize],
        lane: usize,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let (count, value) = (operands.len() - 1, |index: usize| self.registers[operands[index]][lane]);
        match *operation {
            Operation::Load(bytes) => {
                let loaded = memory.load(value(count), bytes * count as u64)?;
                for (index, &register) in operands[..count].iter().enumerate() {
                    self.registers[register][lane] = u64::from((loaded >> (32 * index)) as u32);
                }
                Ok(())
            }
            Operation::Store(bytes) => {
                let stored = (1..=count).rev().fold(0, |words, index| words << 32 | u128::from(value(index)));
                memory.store(value(0), bytes * count as u64, stored, false)
            }
            Operation::Reduce(bytes, combine) => {
                let old = memory.load(value(0), bytes)? as u64;
                memory.store(value(0), bytes, combine(old, value(1)).into(), true)
            }
            _ => memory.find(value(0), 4).map(drop),
        }
    }
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
}

/// The same function in every lane, cut to `mask`.
fn each(mask: u64, function: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static) -> Arithmetic {
    Box::new(move |[a, b, c]| {
        let mut result = [0; LANES];
        for lane in 0..LANES {
            result[lane] = function(a[lane], b[lane], c[lane]) & mask;
        }
        result
    })
}

fn arithmetic(opcode: &str, operands: &[&str]) -> Option<Arithmetic> {
    let (name, kind) = opcode.rsplit_once('.')?;
    let mask = match kind {
        "pred" => 1,
        "b32" | "u32" => u32::MAX.into(),
        "b64" | "u64" => u64::MAX,
        _ => return None,
    };
    Some(match (name, kind) {
        ("mov" | "ld.param", _) => each(mask, |a, _, _| a),
        ("cvt.u32", "u64") | ("cvt.u64", "u32") => each(u32::MAX.into(), |a, _, _| a),
        ("add", _) => each(mask, |a, b, _| a.wrapping_add(b)),
        ("sub", _) => each(mask, |a, b, _| a.wrapping_sub(b)),
        ("mul.lo", _) => each(mask, |a, b, _| a.wrapping_mul(b)),
        ("mul.wide", "u32") => each(u64::MAX, |a, b, _| a * b),
        ("mul.hi", "u64") => each(mask, |a, b, _| ((u128::from(a) * u128::from(b)) >> 64) as u64),
        ("div", _) => each(mask, |a, b, _| a / b),
        ("min", _) => each(mask, |a, b, _| a.min(b)),
        ("max", _) => each(mask, |a, b, _| a.max(b)),
        ("and", _) => each(mask, |a, b, _| a & b),
        ("or", _) => each(mask, |a, b, _| a | b),
        ("xor", _) => each(mask, |a, b, _| a ^ b),
        ("not", _) => each(mask, |a, _, _| !a),
        ("shl", _) => each(mask, |a, b, _| a.unbounded_shl(b as u32)),
        ("shr", _) => each(mask, |a, b, _| a.unbounded_shr(b as u32)),
        ("shf.r.wrap", "b32") => each(mask, |a, b, c| (b << 32 | a) >> (c & 31)),
        ("popc", _) => each(mask, |a, _, _| a.count_ones().into()),
        ("clz", "b64") => each(mask, |a, _, _| a.leading_zeros().into()),
        ("selp", _) => each(mask, |a, b, c| if c == 1 { a } else { b }),
        ("setp.lo", _) => each(1, |a, b, _| (a < b).into()),
        ("setp.eq", _) => each(1, |a, b, _| (a == b).into()),
        ("setp.ne", _) => each(1, |a, b, _| (a != b).into()),
        ("lop3", "b32") => {
            let table = number(operands.get(4)?)?;
            let entries: [u64; 8] = array::from_fn(|entry| (table >> entry & 1).wrapping_neg());
            let choose = |choice: u64, set: u64, clear: u64| set & choice | clear & !choice;
            each(mask, move |a, b, c| {
                let by_c = |entry: usize| choose(c, entries[entry + 1], entries[entry]);
                choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
            })
        }
        ("shfl.sync.up" | "shfl.sync.down", "b32") if operands.get(4) == Some(&"0xffffffff") => {
            let up = name.ends_with("up");
            // The third source bounds the lane that is read: from below going up, and from above going down.
            Box::new(move |[values, distance, bound]| {
                array::from_fn(|lane| {
                    let (distance, bound) = (distance[lane] as i64, bound[lane] as i64);
                    let source = if up { lane as i64 - distance } else { lane as i64 + distance };
                    let exists = if up { source >= bound } else { source <= bound };
                    values[if exists { source as usize } else { lane }]
                })
            })
        }
        _ => return None,
    })
}
