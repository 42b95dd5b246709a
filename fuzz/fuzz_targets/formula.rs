//! No formula panics or overflows the stack: not as terms, as a curve or as weights.
#![no_main]

use regressd_fuzz::read_table;
use regressd_stats::{CellRules, Job, Model, PredictOptions, Table};
use serde_json::json;

const ROWS: &[u8] = b"y,x,z,g\n1,1,0,p\n3,2,-1,q\n2,3,5,p\n6,4,2,r\n5,5,2,q\n9,7,1,r\n8,9,3,p\n";

thread_local! {
    static TABLE: Table = read_table(ROWS, "text/csv", "").unwrap();
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let start = ["a:1", "b:2"];
    for options in [
        json!({"type": "linear", "formula": text}),
        json!({"type": "nonlinear", "formula": text, "start": start, "max_iterations": 5}),
        json!({"type": "linear", "formula": "y ~ x", "weights": text}),
    ] {
        let (options, job) = (serde_json::from_value(options).unwrap(), Job::default());
        TABLE.with(|table| {
            if let Ok(model) = Model::train(table, options, CellRules::default(), &job) {
                let _ = model.predict(table, PredictOptions::default(), CellRules::default(), &job);
            }
        });
    }
});
