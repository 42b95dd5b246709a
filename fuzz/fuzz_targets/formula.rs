//! The formula parser never panics or overflows its stack.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = regressd_stats::design::formula::parse(text);
});
