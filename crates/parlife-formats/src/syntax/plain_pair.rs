//! The quick way to read `x, y`, which takes only what programs write.

use crate::syntax::fields::is_separator;

/// The lowest bit of each byte.
const ONES: u64 = 0x0101_0101_0101_0101;

/// The pair on a line as a program would write it, and the length of that line. It may miss one
/// near the end of `bytes`.
#[inline(always)]
pub(crate) fn plain_pair(bytes: &[u8]) -> Option<(i64, i64, usize)> {
    let (x, rest) = plain_integer(bytes)?;
    let gap = rest
        .iter()
        .position(|&byte| !is_separator(byte))
        .filter(|&gap| gap > 0)?;
    let (y, rest) = plain_integer(&rest[gap..])?;
    let rest = rest.strip_prefix(b"\n")?;
    Some((x, y, bytes.len() - rest.len()))
}

/// A leading integer that fits, and what follows it.
#[inline(always)]
fn plain_integer(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let [b'-', digits @ ..] = bytes else {
        return plain_number(bytes);
    };
    let (value, rest) = plain_number(digits)?;
    Some((-value, rest))
}

/// The same with no sign. In an unsorted list its length is a coin toss, so it is read eight bytes
/// at a time, with no branch for each.
#[inline(always)]
fn plain_number(digits: &[u8]) -> Option<(i64, &[u8])> {
    const POWERS_OF_TEN: [u64; 9] = [
        1,
        10,
        100,
        1000,
        10_000,
        100_000,
        1_000_000,
        10_000_000,
        100_000_000,
    ];

    let (mut value, mut length) = leading_digits(*digits.first_chunk()?);
    if (1..8).contains(&length) {
        return Some((value as i64, &digits[length..]));
    }
    while matches!(length, 8 | 16)
        && let (low, more @ 1..) = leading_digits(*digits[length..].first_chunk()?)
    {
        value = value.wrapping_mul(POWERS_OF_TEN[more]).wrapping_add(low);
        length += more;
    }
    if !(1..=19).contains(&length) {
        return None;
    }
    Some((value.try_into().ok()?, &digits[length..]))
}

/// The value of the leading digits, and their count.
#[inline(always)]
fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    let values = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    let above_nine = (values.wrapping_add(ONES * (0x80 - 10)) | values) & (ONES * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    // With the last digit in the highest byte, neighbours are joined into pairs, fours and the eight.
    let ones = values.unbounded_shl(64 - 8 * count);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_integers_of_every_length_end_at_any_other_byte() {
        for digits in [
            "1234567890123456789012345",
            "9999999999999999999999999",
            "0000000000000000000000007",
        ] {
            for (length, sign) in
                (0..=digits.len()).flat_map(|length| [(length, ""), (length, "-")])
            {
                let number = format!("{sign}{}", &digits[..length]);
                for end in (0..=255).filter(|&byte: &u8| !byte.is_ascii_digit() && byte != b'-') {
                    let rest = [&[end], &b"12345678"[..]].concat();
                    let expected = number
                        .parse()
                        .ok()
                        .filter(|_| length <= 19)
                        .map(|value| (value, &rest[..]));
                    assert_eq!(
                        plain_integer(&[number.as_bytes(), &rest].concat()),
                        expected,
                        "{number}"
                    );
                }
            }
        }
    }
}
