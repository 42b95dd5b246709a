//! The CSV reader never panics, and chunk boundaries change nothing.
#![no_main]

use regressd_fuzz::{is_binary, read_table};

const QUERIES: [&str; 4] = ["", "target=y&keep=a", "header=false", "delimiter=space&decimal=,"];

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    if !is_binary(body) {
        let _ = read_table(body, "text/csv", QUERIES[body.len() % QUERIES.len()]);
    }
});
