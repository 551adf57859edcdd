//! Reading values as people type them, so that every front end takes the same spellings.
//!
//! A [`Rule`](crate::Rule), a [`Format`](crate::Format) and a [`Scale`](crate::picture::Scale) are
//! read with [`str::parse`]. An error says what was expected, and leaves it to the caller to show
//! the text and the option.
//!
//! ```
//! use parlife_core::{Edges, parse};
//!
//! assert_eq!(parse::generations("2.5e3")?, 2500);
//! assert_eq!(parse::size("640x480")?, (640, 480));
//! assert_eq!(parse::memory("500MB")?, 500_000_000);
//! assert_eq!(parse::edges("torus")?, Edges::Wrap);
//! # Ok::<(), parlife_core::Error>(())
//! ```

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::Duration;

use bytesize::ByteSize;
use parlife_model::{Edges, EngineChoice, MAX_GENERATIONS, Result, refuse};
use parlife_simd::Isa;

use crate::output::Region;

/// Far more than any machine has cores, and few enough to start.
const MAX_THREADS: usize = 4096;

/// A whole number, read exactly: `1000`, `1_000`, `1e3`, `2.5e3` or `2^10`.
pub fn count(text: &str) -> Result<u64> {
    let text = text.trim().replace('_', "");
    if let Some((base, exponent)) = text.split_once('^').or(text.split_once("**")) {
        return power(base, exponent);
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix('+').unwrap_or(exponent);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if ![whole, fraction, exponent].into_iter().all(is_digits) {
        refuse!(Invalid, "expected a whole number, such as 500, 1e6 or 2^20");
    }

    let fraction = fraction.trim_end_matches('0');
    let exponent = exponent.parse().unwrap_or(u32::MAX);
    let Some(zeros) = exponent.checked_sub(fraction.len() as u32) else {
        refuse!(Invalid, "not a whole number");
    };
    let digits = format!("{whole}{fraction}").parse::<u64>().ok();
    match digits.and_then(|digits| digits.checked_mul(10u64.checked_pow(zeros)?)) {
        Some(count) => Ok(count),
        None => refuse!(Limit, "too large"),
    }
}

fn power(base: &str, exponent: &str) -> Result<u64> {
    let parts = base
        .trim()
        .parse::<u64>()
        .ok()
        .zip(exponent.trim().parse::<u32>().ok());
    let (base, exponent) = expect(parts, "a power of whole numbers, such as 2^20")?;
    match base.checked_pow(exponent) {
        Some(count) => Ok(count),
        None => refuse!(Limit, "too large"),
    }
}

/// A [`count`] of up to [`MAX_GENERATIONS`].
pub fn generations(text: &str) -> Result<u64> {
    let generations = count(text)?;
    if generations > MAX_GENERATIONS {
        refuse!(Limit, "above the limit of 2^63 - 1");
    }
    Ok(generations)
}

/// A [`count`] of at least 1.
pub fn interval(text: &str) -> Result<u64> {
    match count(text)? {
        0 => refuse!(Invalid, "must be at least 1"),
        interval => Ok(interval),
    }
}

/// A share of cells, such as `0.3` or `30%`. The soup checks its range.
pub fn density(text: &str) -> Result<f64> {
    let text = text.trim();
    let share = match text.strip_suffix('%') {
        // By way of the exponent, so that 37% is the very number that 0.37 is.
        Some(percent) => format!("{}e-2", percent.trim()).parse(),
        None => text.parse(),
    };
    expect(share.ok(), "a share from 0 to 1, such as 0.3 or 30%")
}

/// A time with units, such as `1h30m`, or a number of seconds.
pub fn duration(text: &str) -> Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    expect(duration, "a time, such as 90s, 10m or 1h30m")
}

/// `FIRST..LAST` with both ends included, or one seed.
pub fn seeds(text: &str) -> Result<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = count(first).ok().zip(count(last).ok());
    let (first, last) = expect(ends, "a first and a last seed below 2^64, such as 1..1000")?;
    if first > last {
        refuse!(Invalid, "the first seed is above the last");
    }
    Ok(first..=last)
}

/// A width and a height as `WxH`, or one number for a square.
pub fn size(text: &str) -> Result<(u64, u64)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text| count(text).ok().filter(|&side| side > 0);
    let sides = side(width).zip(side(height));
    expect(
        sides,
        "a width and a height from 1 to 2^60, such as 640x480",
    )
}

/// `X,Y,WxH`, or `live`.
pub fn crop(text: &str) -> Result<Region> {
    let rectangle = |x: &str, y: &str, extent: &str| {
        Some(Region::Rectangle {
            corner: (x.trim().parse().ok()?, y.trim().parse().ok()?),
            size: size(&extent.replace(',', "x")).ok()?,
        })
    };
    let parts: Vec<_> = text.splitn(3, ',').collect();
    let region = match parts[..] {
        ["live"] => Some(Region::Live),
        [x, y, extent] => rectangle(x, y, extent),
        _ => None,
    };
    expect(region, "a corner and a size, such as -20,0,100x50, or live")
}

/// `wrap`, which may also be called `torus`, `dead`, or `none` for the plane.
pub fn edges(text: &str) -> Result<Edges> {
    match text {
        "wrap" | "torus" => Ok(Edges::Wrap),
        "dead" => Ok(Edges::Dead),
        "none" => Ok(Edges::Unbounded),
        _ => refuse!(Invalid, "expected wrap, dead or none"),
    }
}

/// `auto`, `tiles` or `hashlife`.
pub fn engine(text: &str) -> Result<EngineChoice> {
    match text.trim().to_ascii_lowercase().as_str() {
        "auto" => Ok(EngineChoice::Auto),
        "tiles" => Ok(EngineChoice::Tiles),
        "hashlife" => Ok(EngineChoice::HashLife),
        _ => refuse!(Invalid, "expected auto, tiles or hashlife"),
    }
}

/// A number of threads.
pub fn threads(text: &str) -> Result<NonZeroUsize> {
    match text.trim().parse::<NonZeroUsize>() {
        Ok(threads) if threads.get() <= MAX_THREADS => Ok(threads),
        _ => refuse!(
            Invalid,
            "expected a number of threads from 1 to {MAX_THREADS}"
        ),
    }
}

/// A number of bytes, such as `500MB` or `4GiB`.
pub fn memory(text: &str) -> Result<u64> {
    let size: ByteSize = expect(text.parse().ok(), "a size, such as 500MB or 4GiB")?;
    Ok(size.as_u64())
}

/// The name of an instruction set that this processor has.
pub fn isa(text: &str) -> Result<Isa> {
    let available = Isa::available();
    if let Some(&isa) = available
        .iter()
        .find(|isa| isa.name().eq_ignore_ascii_case(text))
    {
        return Ok(isa);
    }
    let names: Vec<_> = available.iter().map(|isa| isa.name()).collect();
    refuse!(Invalid, "this processor has {}", names.join(", "))
}

fn expect<T>(value: Option<T>, expected: &str) -> Result<T> {
    match value {
        Some(value) => Ok(value),
        None => refuse!(Invalid, "expected {expected}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_the_same_density_as_its_fraction() {
        assert_eq!(
            [
                density("37%").ok(),
                density(" 0.37").ok(),
                density("0,37").ok()
            ],
            [Some(0.37), Some(0.37), None]
        );
    }

    #[test]
    fn counts_are_exact() {
        for (text, value) in [
            ("0", 0),
            ("1_000_000", 1_000_000),
            ("1E+6", 1_000_000),
            ("2.50e1", 25),
            ("2^40", 1 << 40),
            ("10 ** 3", 1000),
            ("9.007199254740993e15", (1 << 53) + 1),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(count(text).unwrap(), value, "{text}");
        }
    }

    #[test]
    fn other_numbers_are_no_counts() {
        for text in [
            "",
            "_",
            "-1",
            "1.5",
            "1.25e1",
            "1e-3",
            "e6",
            "1e",
            "1,000",
            "2e19",
            "2^64",
            "2^",
            "2^-1",
            "2^2^2",
            "1e99999999999",
        ] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_have_one_side_or_two() {
        assert_eq!(size("1e12x3").unwrap(), (1_000_000_000_000, 3));
        assert_eq!(size("64").unwrap(), (64, 64));
        assert_eq!(size("16 x 12").unwrap(), (16, 12));
        for text in ["0x5", "5x", "1x2x3"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
