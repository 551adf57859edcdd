//! Powers of the hash's two bases, modulo its prime.

/// The prime p. It is below 2^61, so eight products of a word and a weight fit in 128 bits. Since
/// (p - 1) / 2 is prime too, the powers of a base do not repeat before the (p - 1)th.
pub const MODULUS: u64 = 0x1e37_79b9_7f4a_8413;

/// The number whose product with [`MODULUS`] is 1, modulo 2^64.
pub const MODULUS_INVERSE: u64 = {
    // Each step of Newton's method doubles the number of right bits.
    let mut inverse = 1u64;
    while MODULUS.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(MODULUS.wrapping_mul(inverse)));
    }
    inverse
};

/// The base for columns. With 2, a word of cells is its own sum of powers.
static ACROSS: Powers = Powers::of(Weight::new(2));

/// The base for rows, which is arbitrary.
static DOWN: Powers = Powers::of(Weight::new(0x1319_8a2e_0370_7344));

/// What moving cells multiplies their hash by.
///
/// It is kept in Montgomery's form, times 2^64, so that a product needs no division.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weight(u64);

impl Weight {
    /// That of no move.
    pub const ONE: Self = Self::new(1);

    const fn new(number: u64) -> Self {
        Self((((number as u128) << 64) % MODULUS as u128) as u64)
    }

    /// The weight of a move by so many cells to the right and down.
    pub fn of_move(right: i128, down: i128) -> Self {
        let exponent = |distance: i128| (distance % i128::from(MODULUS - 1)) as i64;
        Self::ONE.moved(exponent(right), exponent(down))
    }

    /// This weight and a further move. It costs a product for each byte of the distances.
    #[inline]
    pub(super) fn moved(self, right: i64, down: i64) -> Self {
        DOWN.multiply(ACROSS.multiply(self, right), down)
    }

    /// The number in Montgomery's form, for a device that computes with it.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The product with a number, modulo p.
    #[inline]
    pub(super) const fn scale(self, number: u64) -> u64 {
        divide_by_word(self.0 as u128 * number as u128)
    }

    /// The weight of both moves.
    #[inline]
    pub(super) const fn times(self, other: Self) -> Self {
        Self(self.scale(other.0))
    }

    const fn inverse(self) -> Self {
        // By Fermat's little theorem, it is the (p - 2)th power.
        let mut power = Self::ONE;
        let mut bit = u64::BITS;
        while bit > 0 {
            bit -= 1;
            power = power.times(power);
            if (MODULUS - 2) >> bit & 1 == 1 {
                power = power.times(self);
            }
        }
        power
    }
}

/// The sum of some products of a number and a weight, modulo p. Unless the sum of the numbers is
/// below 2^64, the result may not be the least one. There must be at most eight of such size.
#[inline]
pub(super) fn dot(numbers: impl IntoIterator<Item = u64>, weights: &[Weight]) -> u64 {
    let product = |(number, weight): (u64, &Weight)| u128::from(number) * u128::from(weight.0);
    divide_by_word(numbers.into_iter().zip(weights).map(product).sum())
}

/// Divides by 2^64, modulo p. The result is below p if the quotient is.
#[inline]
const fn divide_by_word(number: u128) -> u64 {
    // This multiple of p has the same low word, so the difference divides exactly.
    let multiple = (number as u64).wrapping_mul(MODULUS_INVERSE) as u128 * MODULUS as u128;
    match ((number >> 64) as u64).overflowing_sub((multiple >> 64) as u64) {
        (difference, false) => difference,
        (difference, true) => difference.wrapping_add(MODULUS),
    }
}

/// The first powers of `base`, from the 0th.
pub(super) const fn first_powers<const N: usize>(base: Weight) -> [Weight; N] {
    let mut powers = [Weight::ONE; N];
    let mut index = 1;
    while index < N {
        powers[index] = powers[index - 1].times(base);
        index += 1;
    }
    powers
}

/// The weight of a move by one word to the right.
pub(super) const WORD_RIGHT: Weight = ACROSS.positive[0][64];

/// The weight of a move by one row down.
pub(super) const ROW_DOWN: Weight = DOWN.positive[0][1];

/// For each byte of an exponent, the power for each value of that byte.
type Table = [[Weight; 256]; 8];

/// The powers of one base.
struct Powers {
    positive: Table,
    negative: Table,
}

impl Powers {
    const fn of(base: Weight) -> Self {
        Self {
            positive: Self::table(base),
            negative: Self::table(base.inverse()),
        }
    }

    const fn table(mut base: Weight) -> Table {
        let mut table = [[Weight::ONE; 256]; 8];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = first_powers(base);
            base = base.times(table[byte][255]);
            byte += 1;
        }
        table
    }

    /// `weight` times a power of the base.
    #[inline]
    fn multiply(&self, mut weight: Weight, exponent: i64) -> Weight {
        let table = if exponent < 0 {
            &self.negative
        } else {
            &self.positive
        };
        let mut rest = exponent.unsigned_abs();
        for powers in table {
            if rest == 0 {
                break;
            }
            weight = weight.times(powers[(rest % 256) as usize]);
            rest /= 256;
        }
        weight
    }
}
