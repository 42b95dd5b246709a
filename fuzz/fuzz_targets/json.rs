//! The JSON reader accepts no broken JSON, and reads a list as serde_json does.
#![no_main]

use regressd_fuzz::{is_binary, read_table};
use regressd_table::table::Cell;
use serde_json::{Value, from_slice};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    if is_binary(body) {
        return;
    }
    let _ = read_table(body, "application/json", "target=y");

    let wrapped = [b"{\"a\":[", body, b"]}"].concat();
    let Ok(table) = read_table(&wrapped, "application/json", "") else { return };
    let Ok(text) = str::from_utf8(body) else { return };
    match from_slice::<Value>(&wrapped) {
        Ok(Value::Object(members))
            if members.len() == 1 && !text.contains("\"a\"") && !text.contains("\\u") =>
        {
            let values = members["a"].as_array().unwrap();
            assert_eq!(values.len(), table.rows());
            for (cell, value) in table.columns()[0].cells(0..table.rows()).zip(values) {
                match cell {
                    Cell::Number(number) => assert_eq!(value.as_f64(), Some(number)),
                    Cell::Text(text) if !value.is_number() => assert_eq!(value, text),
                    other => assert_eq!(other == Cell::Missing, value.is_null()),
                }
            }
        }
        Ok(_) => {}
        // Python's spellings, numbers beyond a double, and NDJSON are accepted on purpose.
        Err(error) => {
            let is_extension =
                ["NaN", "Infinity", "\n", "\r"].iter().any(|mark| text.contains(mark));
            assert!(is_extension || error.to_string().contains("out of range"), "{error}");
        }
    }
});
