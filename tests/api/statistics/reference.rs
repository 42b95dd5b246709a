//! Against the answers that `tests/generate/reference.R`, `robust.R` and `exact.py` recorded.

use std::panic::{AssertUnwindSafe, catch_unwind};

use regressd_stats::numeric::distribution::f_tail;
use serde_json::{Value, json};

use super::{column, numbers, warning, with};
use crate::harness::{Api, assert_close, url};

fn exact() -> Value {
    serde_json::from_str(include_str!("../../fixtures/reference/exact.json")).unwrap()
}

/// The first rows of the table that R saw, as a request's `columns` and `data`.
fn table(rows: &Value) -> Value {
    let mut lines = include_str!("../../fixtures/reference/table.csv").lines();
    let columns: Vec<&str> = lines.next().unwrap().split(',').collect();
    let cell = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| json!(text));
    let lines = lines.take(rows.as_u64().map_or(usize::MAX, |rows| rows as usize));
    json!({"columns": columns, "data": lines.map(|line| line.split(',').map(cell).collect()).collect::<Vec<Value>>()})
}

/// Runs every case, so that one failure does not hide the others.
pub fn check_all(cases: &Value, check: impl Fn(&str, &Value)) {
    let cases = cases.as_object().unwrap();
    assert!(!cases.is_empty());
    let fails = |(name, case): &(&String, &Value)| {
        catch_unwind(AssertUnwindSafe(|| check(name, case))).is_err()
    };
    let failed: Vec<&String> = cases.iter().filter(fails).map(|(name, _)| name).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

fn check_recorded(cases: &str) {
    let api = Api::new();
    check_all(&serde_json::from_str(cases).unwrap(), |_, case| {
        let (tolerance, options) = (case["tolerance"].as_f64().unwrap(), case["options"].clone());
        let has_rows = options.get("data").is_some();
        let model = api.fit(if has_rows { options } else { with(&table(&case["rows"]), options) });
        assert_close(&model, case["expect"].clone(), tolerance);
        for step in case["then"].as_array().unwrap() {
            let path = url(&model, &format!("/{}", step["route"].as_str().unwrap()));
            let answer =
                api.post(&path, with(&table(&step["rows"]), step["options"].clone())).expect(200);
            assert_close(&answer, step["expect"].clone(), tolerance);
        }
    });
}

#[test]
fn every_kind_of_fit_agrees_with_r() {
    check_recorded(include_str!("../../fixtures/reference/cases.json"));
}

#[test]
fn robust_fits_and_errors_agree_with_r() {
    check_recorded(include_str!("../../fixtures/reference/robust.json"));
}

/// From `car::Anova(lm(y ~ a * g), type = 3)`. Type II gives 1.04 for `g`.
#[test]
fn term_tests_are_of_type_three() {
    let options = json!({"type": "linear", "formula": "y ~ a * g"});
    let model = Api::new().fit(with(&table(&Value::Null), options));
    let want = json!([{"term": "g", "df": 4, "statistic": 2.0846692980604}, {"term": "a:g", "df": 4, "statistic": 2.0689811019989}]);
    assert_close(&model["term_tests"], want, 1e-12);
}

#[test]
fn ill_conditioned_fits_keep_fourteen_digits() {
    let api = Api::new();
    check_all(&exact()["fits"], |name, case| {
        let model = api.fit(case["request"].clone());
        let digits = if name == "York's line" { 1e-12 } else { 1e-14 };
        assert_close(&column(&model, "estimate"), column(case, "estimate"), digits);
        assert_close(&column(&model, "std_error"), column(case, "std_error"), 1e-11);
        assert!(warning(&model, "collinear").is_none());
    });
}

#[test]
fn separation_is_found_exactly_where_a_linear_program_finds_it() {
    let api = Api::new();
    for case in exact()["separation"].as_array().unwrap() {
        let model = api.fit(json!({"type": "logistic", "x": case["x"], "y": case["y"]}));
        assert_eq!(warning(&model, "separation").is_some(), case["separated"], "{case}");
        assert_eq!(model["method"] == "firth", case["separated"], "{case}");
    }
}

#[test]
fn tails_keep_their_digits_at_any_degrees_of_freedom() {
    for case in exact()["tails"].as_array().unwrap().iter().map(numbers) {
        assert_close(&json!(f_tail(case[0], case[1], case[2])), json!(case[3]), 1e-11);
    }
}
