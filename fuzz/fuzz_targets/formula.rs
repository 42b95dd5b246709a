//! The formula parser never panics or overflows its stack.
#![no_main]

use regressd_stats::design::formula;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = formula::parse(text);
    let _ = formula::parse_arithmetic(text);
});
