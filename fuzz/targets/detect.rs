#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    parlife_fuzz::read_pattern(None, bytes);
});
