#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irloom_fuzz::amdgpu_source(bytes));
