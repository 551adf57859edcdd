//! Parsers for the values of options.

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use parlife_core::formats::Format;
use parlife_core::{Edges, Isa, MAX_GENERATIONS};

/// Far more than any machine has cores, and few enough to start.
const MAX_THREADS: usize = 4096;

/// The value of `--crop`, in a listing's coordinates.
#[derive(Clone, Copy)]
pub(crate) enum CropFlag {
    Live,
    Area { x: i64, y: i64, size: (u64, u64) },
}

/// A whole number, read exactly: `1000`, `1_000`, `1e3` or `2.5e3`.
pub(crate) fn count(text: &str) -> Result<u64> {
    let text = text.trim().replace('_', "");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix('+').unwrap_or(exponent);
    let is_digits =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    ensure!(
        [whole, fraction, exponent].iter().all(is_digits),
        "expected a whole number, such as 500 or 1e6"
    );

    let fraction = fraction.trim_end_matches('0');
    let Some(zeros) = exponent
        .parse()
        .unwrap_or(u32::MAX)
        .checked_sub(fraction.len() as u32)
    else {
        bail!("not a whole number");
    };
    let digits = format!("{whole}{fraction}").parse::<u64>().ok();
    digits
        .and_then(|digits| digits.checked_mul(10u64.checked_pow(zeros)?))
        .context("too large")
}

/// A share of cells, such as `0.3` or `30%`. The soup checks its range.
pub(crate) fn density(text: &str) -> Result<f64> {
    // By way of the exponent, so that 37% is the very number that 0.37 is.
    let number = text
        .trim()
        .strip_suffix('%')
        .map_or(text.trim().into(), |percent| {
            format!("{}e-2", percent.trim())
        });
    number
        .parse()
        .ok()
        .context("expected a share from 0 to 1, such as 0.3 or 30%")
}

pub(crate) fn generations(text: &str) -> Result<u64> {
    let generations = count(text)?;
    ensure!(
        generations <= MAX_GENERATIONS,
        "above the limit of 2^63 - 1"
    );
    Ok(generations)
}

pub(crate) fn interval(text: &str) -> Result<NonZeroU64> {
    NonZeroU64::new(count(text)?).context("must be at least 1")
}

/// A time with units, or a number of seconds.
pub(crate) fn duration(text: &str) -> Result<Duration> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or(humantime::parse_duration(text).ok())
        .context("expected a time, such as 90s, 10m or 1h30m")
}

/// `FIRST..LAST`, or one seed.
pub(crate) fn seeds(text: &str) -> Result<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = count(first).ok().zip(count(last).ok());
    let (first, last) =
        ends.context("expected a first and a last seed below 2^64, such as 1..1000")?;
    ensure!(first <= last, "the first seed is above the last");
    Ok(first..=last)
}

/// `WxH`, or one number for a square.
pub(crate) fn size(text: &str) -> Result<(u64, u64)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text| count(text).ok().filter(|&side| side > 0);
    side(width)
        .zip(side(height))
        .context("expected a width and a height from 1 to 2^60, such as 640x480")
}

pub(crate) fn crop(text: &str) -> Result<CropFlag> {
    let area = |x: &str, y: &str, extent: &str| {
        let size = size(&extent.replace(',', "x")).ok()?;
        Some(CropFlag::Area {
            x: x.trim().parse().ok()?,
            y: y.trim().parse().ok()?,
            size,
        })
    };
    match text.splitn(3, ',').collect::<Vec<_>>()[..] {
        ["live"] => Some(CropFlag::Live),
        [x, y, extent] => area(x, y, extent),
        _ => None,
    }
    .context("expected a corner and a size, such as -20,0,100x50, or live")
}

pub(crate) fn edges() -> impl TypedValueParser<Value = Edges> {
    PossibleValuesParser::new([
        PossibleValue::new("wrap").alias("torus"),
        PossibleValue::new("dead"),
    ])
    .map(|name| {
        if name == "dead" {
            Edges::Dead
        } else {
            Edges::Wrap
        }
    })
}

/// The name of one of the formats that are `allowed`.
pub(crate) fn format(allowed: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL
        .into_iter()
        .filter(|&format| allowed(format))
        .map(Format::name);
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

pub(crate) fn threads(text: &str) -> Result<NonZeroUsize> {
    let threads = text
        .trim()
        .parse()
        .ok()
        .filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.with_context(|| format!("expected a number of threads from 1 to {MAX_THREADS}"))
}

/// OpenMP takes a list with one number for each level of nesting. The first is the outermost.
pub(crate) fn openmp_threads(text: &str) -> Result<NonZeroUsize> {
    threads(
        text.split_once(',')
            .map_or(text, |(outermost, _)| outermost),
    )
}

pub(crate) fn memory(text: &str) -> Result<u64> {
    let size = text
        .parse::<ByteSize>()
        .ok()
        .context("expected a size, such as 500MB or 4GiB")?;
    Ok(size.as_u64())
}

pub(crate) fn isa(text: &str) -> Result<Isa> {
    let available = Isa::available();
    available
        .iter()
        .copied()
        .find(|isa| isa.name().eq_ignore_ascii_case(text))
        .with_context(|| {
            let names: Vec<_> = available.iter().map(|isa| isa.name()).collect();
            format!("this processor has {}", names.join(", "))
        })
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
