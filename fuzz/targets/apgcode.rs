#![no_main]

use parlife_core::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    parlife_fuzz::read_pattern(Some(Format::Apgcode), bytes);
});
