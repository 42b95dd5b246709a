//! Arrow and Parquet columns whose type says more than their cells do.

use serde_json::json;

use super::{fit, predict};
use crate::files::fixture;
use crate::harness::{Api, assert_close};

const FILES: [&str; 2] = ["declared.arrows", "declared.parquet"];

/// The three levels' means are 0.5, 10.5 and 20.5.
#[test]
fn a_factor_is_levels_even_if_they_are_numbers() {
    let api = Api::new();
    for (file, column) in FILES.into_iter().flat_map(|file| [(file, "whole"), (file, "spelled")]) {
        let model = fit(&api, &format!("features={column}&strict=true"), fixture(file)).expect(201);
        let want = json!([{"estimate": 0.5}, {"estimate": 10}, {"estimate": 20}]);
        assert_close(&model["coefficients"], want, 1e-12);
        let answer = predict(&api, &model, "", format!(r#"{{"{column}": [7, 2]}}"#)).expect(200);
        assert_close(&answer["predictions"], json!([20.5, 10.5]), 1e-12);

        let path = format!("/v1/models?type=linear&formula=y~I({column})");
        let line = api.upload(&path, fixture(file)).expect(201);
        assert_close(&line["coefficients"][1]["estimate"], json!(90.0 / 31.0), 1e-12);
    }
}

#[test]
fn whole_decimals_are_exact_as_ids() {
    let api = Api::new();
    for file in FILES {
        let model = fit(&api, "features=account&categorical=account", fixture(file)).expect(201);
        assert_eq!(model["coefficients"][2]["term"], "account[1000000000000000002]");
    }
}

#[test]
fn a_type_that_is_not_read_is_neither_fitted_nor_kept() {
    let api = Api::new();
    for file in FILES {
        fit(&api, "features=month", fixture(file)).problem(422, "invalid_value", &["Period"]);
        let model = fit(&api, "features=whole", fixture(file)).expect(201);
        for keep in ["keep=month", "keep=*"] {
            let reply = predict(&api, &model, keep, fixture(file));
            reply.problem(422, "invalid_value", &["month", "as text"]);
        }
    }
}
