#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kubetend_core::checks::fuzz::spdy(bytes));
