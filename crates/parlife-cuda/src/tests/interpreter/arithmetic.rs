//! The instructions that only compute, as the interpreter runs them.

use std::array;

pub(super) const LANES: usize = 32;

/// One register, in each lane of a warp.
pub(super) type Lanes = [u64; LANES];

/// Gives a result from the sources.
pub(super) type Arithmetic = Box<dyn Fn([&Lanes; 3]) -> Lanes + Send + Sync>;

pub(super) fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x")
        .map_or(text.parse(), |digits| u64::from_str_radix(digits, 16))
        .ok()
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

pub(super) fn arithmetic(opcode: &str, operands: &[&str]) -> Option<Arithmetic> {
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
        ("mul.hi", "u64") => each(mask, |a, b, _| {
            ((u128::from(a) * u128::from(b)) >> 64) as u64
        }),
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
        ("brev", "b32") => each(mask, |a, _, _| (a as u32).reverse_bits().into()),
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
        ("vote.sync.any", "pred") if operands.get(2) == Some(&"0xffffffff") => {
            Box::new(|[flags, ..]| [flags.contains(&1).into(); LANES])
        }
        ("shfl.sync.up" | "shfl.sync.down", "b32") if operands.get(4) == Some(&"0xffffffff") => {
            let up = name.ends_with("up");
            // The third source bounds the lane that is read: from below going up, and from above going down.
            Box::new(move |[values, distance, bound]| {
                array::from_fn(|lane| {
                    let (distance, bound) = (distance[lane] as i64, bound[lane] as i64);
                    let source = if up {
                        lane as i64 - distance
                    } else {
                        lane as i64 + distance
                    };
                    let exists = if up { source >= bound } else { source <= bound };
                    values[if exists { source as usize } else { lane }]
                })
            })
        }
        _ => return None,
    })
}
