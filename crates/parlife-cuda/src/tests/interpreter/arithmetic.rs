//! The instructions that only compute, as the interpreter runs them.

use std::array;

pub(super) const LANES: usize = 32;

/// One register, in each lane of a warp. Nearly all are 32 bits wide and never touch `high`, which
/// halves the work and the memory that it goes through.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Register {
    low: [u32; LANES],
    high: [u32; LANES],
}

impl Register {
    pub(super) fn from_fn(value: impl Fn(usize) -> u64) -> Self {
        let mut register = Self::default();
        for lane in 0..LANES {
            register.set(lane, value(lane));
        }
        register
    }

    #[inline]
    pub(super) fn get(&self, lane: usize) -> u64 {
        u64::from(self.high[lane]) << 32 | u64::from(self.low[lane])
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, value: u64) {
        self.low[lane] = value as u32;
        self.high[lane] = (value >> 32) as u32;
    }
}

/// Sets the first of four registers from the other three.
pub(super) type Arithmetic = Box<dyn Fn(&mut [Register], &[usize; 4]) + Send + Sync>;

pub(super) fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// The widths of an instruction's sources and its result.
#[derive(Clone, Copy)]
struct Width {
    has_64_bits: bool,
    result_mask: u64,
}

/// The same function in every lane.
fn each(
    width: Width,
    function: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static,
) -> Arithmetic {
    let mask = width.result_mask;
    if width.has_64_bits {
        return Box::new(move |registers, &[result, a, b, c]| {
            let [a, b, c] = [a, b, c].map(|source| &registers[source]);
            registers[result] =
                Register::from_fn(|lane| function(a.get(lane), b.get(lane), c.get(lane)) & mask);
        });
    }
    each_word(move |a, b, c| (function(a.into(), b.into(), c.into()) & mask) as u32)
}

/// The same on 32 bits.
fn each_word(function: impl Fn(u32, u32, u32) -> u32 + Send + Sync + 'static) -> Arithmetic {
    Box::new(move |registers, &[result, a, b, c]| {
        let [a, b, c] = [a, b, c].map(|source| &registers[source].low);
        let mut lanes = [0; LANES];
        for lane in 0..LANES {
            lanes[lane] = function(a[lane], b[lane], c[lane]);
        }
        registers[result].low = lanes;
    })
}

pub(super) fn arithmetic(opcode: &str, operands: &[&str]) -> Option<Arithmetic> {
    let (name, kind) = opcode.rsplit_once('.')?;
    let result_mask = match kind {
        "pred" => 1,
        "b32" | "u32" => u32::MAX.into(),
        "b64" | "u64" => u64::MAX,
        _ => return None,
    };
    let has_64_bits = result_mask == u64::MAX;
    let usual = Width {
        has_64_bits,
        result_mask,
    };
    let comparison = Width {
        has_64_bits,
        result_mask: 1,
    };
    let widening = Width {
        has_64_bits: true,
        result_mask: u64::MAX,
    };
    Some(match (name, kind) {
        ("mov" | "ld.param", _) => each(usual, |a, _, _| a),
        ("cvt.u32", "u64") | ("cvt.u64", "u32") => each(widening, |a, _, _| a & 0xFFFF_FFFF),
        ("add", _) => each(usual, |a, b, _| a.wrapping_add(b)),
        ("sub", _) => each(usual, |a, b, _| a.wrapping_sub(b)),
        ("mul.lo", _) => each(usual, |a, b, _| a.wrapping_mul(b)),
        ("mul.wide", "u32") => each(widening, |a, b, _| a * b),
        ("mul.hi", "u64") => each(usual, |a, b, _| {
            ((u128::from(a) * u128::from(b)) >> 64) as u64
        }),
        ("div", _) => each(usual, |a, b, _| a / b),
        ("min", _) => each(usual, |a, b, _| a.min(b)),
        ("max", _) => each(usual, |a, b, _| a.max(b)),
        ("and", _) => each(usual, |a, b, _| a & b),
        ("or", _) => each(usual, |a, b, _| a | b),
        ("xor", _) => each(usual, |a, b, _| a ^ b),
        ("not", _) => each(usual, |a, _, _| !a),
        ("shl", _) => each(usual, |a, b, _| a.unbounded_shl(b as u32)),
        ("shr", _) => each(usual, |a, b, _| a.unbounded_shr(b as u32)),
        ("shf.r.wrap", "b32") => each(usual, |a, b, c| (b << 32 | a) >> (c & 31)),
        ("popc", _) => each(usual, |a, _, _| a.count_ones().into()),
        ("clz", "b64") => each(usual, |a, _, _| a.leading_zeros().into()),
        ("brev", "b32") => each(usual, |a, _, _| (a as u32).reverse_bits().into()),
        ("selp", _) => each(usual, |a, b, c| if c == 1 { a } else { b }),
        ("setp.lo", _) => each(comparison, |a, b, _| (a < b).into()),
        ("setp.eq", _) => each(comparison, |a, b, _| (a == b).into()),
        ("setp.ne", _) => each(comparison, |a, b, _| (a != b).into()),
        ("lop3", "b32") => {
            let table = u32::try_from(number(operands.get(4)?)?).ok()?;
            let entries: [u32; 8] = array::from_fn(|entry| (table >> entry & 1).wrapping_neg());
            let choose = |choice: u32, set: u32, clear: u32| clear ^ (choice & (set ^ clear));
            each_word(move |a, b, c| {
                let by_c = |entry: usize| choose(c, entries[entry + 1], entries[entry]);
                choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
            })
        }
        ("vote.sync.any", "pred") if operands.get(2) == Some(&"0xffffffff") => {
            Box::new(|registers, &[result, flags, ..]| {
                let any = registers[flags].low.contains(&1);
                registers[result].low = [any.into(); LANES];
            })
        }
        ("shfl.sync.up" | "shfl.sync.down", "b32") if operands.get(4) == Some(&"0xffffffff") => {
            let up = name.ends_with("up");
            // The third source bounds the lane that is read: from below going up, and from above going down.
            Box::new(move |registers, &[result, values, distance, bound]| {
                let [values, distance, bound] =
                    [values, distance, bound].map(|source| &registers[source].low);
                let shuffled = array::from_fn(|lane| {
                    let (distance, bound) = (i64::from(distance[lane]), i64::from(bound[lane]));
                    let source = if up {
                        lane as i64 - distance
                    } else {
                        lane as i64 + distance
                    };
                    let exists = if up { source >= bound } else { source <= bound };
                    values[if exists { source as usize } else { lane }]
                });
                registers[result].low = shuffled;
            })
        }
        _ => return None,
    })
}
