//! The arithmetic of the hash: numbers modulo its prime, and [weights](Weight) in Montgomery's form.

use parlife_model::hash::{MODULUS, MODULUS_INVERSE, Weight};

use crate::frame::QUAD;
use crate::ptx::{Code, Long};

/// The product of any number and a weight. If the number is a weight, so is the product.
pub(super) fn scale<'a>(code: &'a Code, number: Long<'a>, weight: Long<'a>) -> Long<'a> {
    let multiple = (number * weight * MODULUS_INVERSE).mul_high(code.constant(MODULUS));
    let difference = number.mul_high(weight) - multiple;
    difference.min(difference + MODULUS)
}

/// The sum of two numbers below the prime.
pub(super) fn add<'a>(a: Long<'a>, b: Long<'a>) -> Long<'a> {
    let sum = a + b;
    sum.min(sum - MODULUS)
}

/// The weight of a move by so many quads to the right and rows down, by repeated squaring. All
/// threads must have the same `limits`, which those two distances do not pass.
pub(super) fn of_move<'a>(
    code: &'a Code,
    distances: [Long<'a>; 2],
    limits: [Long<'a>; 2],
) -> Long<'a> {
    let one = Weight::ONE.to_bits();
    let bases = [Weight::of_move(QUAD.into(), 0), Weight::of_move(0, 1)];
    let weight = code.constant(one);
    for ((distance, limit), base) in distances.into_iter().zip(limits).zip(bases) {
        let bit = code.constant::<64>(1);
        let square = code.constant(base.to_bits());
        code.repeat(|| {
            let factor = (square ^ one).only_if((distance & bit).differs(0)) ^ one;
            weight.set(scale(code, weight, factor));
            square.set(scale(code, square, square));
            bit.set(bit + bit);
            bit.below(limit + 1)
        });
    }
    weight
}
