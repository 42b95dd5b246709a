//! What a first request gets wrong, and what it must be told.

use serde_json::{Value, json};

use super::{assert_the_line, fit, predict, table_of};
use crate::harness::{Api, assert_close, url, warning};

fn said<'a>(answer: &'a Value, code: &str) -> Option<&'a str> {
    warning(answer, code)?["message"].as_str()
}

#[test]
fn records_may_spell_a_key_in_any_case_unless_one_has_both_spellings() {
    let api = Api::new();
    let mixed = r#"[{"Dose":1,"y":2},{"dose":2,"y":4},{"DOSE ":3,"y":5},{"Dose":4,"y":9}]"#;
    assert_the_line(&fit(&api, "", mixed), "mixed");

    let model = fit(&api, "", mixed).expect(201);
    for (rows, expected) in [
        (r#"[{"Dose":0},{"dose":10},{}]"#, json!([-0.5, 21.5, null])),
        (r#"[{"Dose":null,"dose":10},{"dose":10}]"#, json!([null, null])),
    ] {
        assert_close(&predict(&api, &model, "", rows).expect(200)["predictions"], expected, 1e-12);
    }

    let both = fit(&api, "", "t,T,y\n1,0,1\n0,1,2\n1,1,3\n0,0,0\n").expect(201);
    let answer = predict(&api, &both, "", r#"[{"t":1},{"T":1}]"#).expect(200);
    assert_eq!(answer["predictions"], json!([null, null]));
}

#[test]
fn keys_that_may_mean_different_things_are_not_merged() {
    let api = Api::new();
    for (first, second, query) in [
        ("T", "t", ""),
        ("Temp", "temp", "&case_sensitive=true"),
        ("Temp", "temp", "&features=Temp,temp"),
    ] {
        let record = |row: usize| json!({[first, second][row % 2]: row * row, "y": row % 5});
        let records = json!((0..12).map(record).collect::<Vec<_>>()).to_string();
        let model = fit(&api, &format!("missing=impute{query}"), &records).expect(201);
        assert_eq!(model["features"], json!([first, second]), "{query}");
    }
}

#[test]
fn imputation_says_what_it_filled_in() {
    let api = Api::new();
    let model = fit(&api, "missing=impute&strict=true", "x,y\n1,2\n2,4\n,5\n7,9\n").expect(201);
    assert_eq!(said(&model, "imputed"), Some(r#"Missing cells were filled in: "x" 1 (as 2)."#));
    assert_eq!(model["inputs"][0]["fill"], 2.0);

    let answer = predict(&api, &model, "", r#"[{"x":2},{"xx":7}]"#).expect(200);
    assert_eq!(answer["predictions"][0], answer["predictions"][1]);
    assert_close(&answer["warnings"], json!([{"code": "imputed", "rows": [2]}]), 0.0);
    assert_eq!(predict(&api, &model, "", r#"{"x":2}"#).expect(200)["warnings"], json!([]));
}

#[test]
fn a_code_for_missing_is_pointed_out_and_ordinary_extremes_are_not() {
    let api = Api::new();
    for (cells, is_code) in [
        ("2.5 -200 3.1 1.2 -200 4.4", true),
        ("1 2 3 4 5 99 99", true),
        ("1 2 3 4 5 -9 -9", true),
        ("-10 0 10 20 -10 0 10 20", false),
        ("2.5 -200 3.1 1.2 4.4", false),
        ("-40 -40 -25 3 17 30", false),
        ("12 60 99 99 35", false),
        ("0 1 -99 -99 0 1", false),
    ] {
        let table = table_of(&cells.split(' ').collect::<Vec<_>>(), ',');
        let model = fit(&api, "strict=true", table).expect(201);
        assert_eq!(said(&model, "suspect_column").is_some(), is_code, "{cells}");
    }
}

#[test]
fn numeric_ids_among_the_default_features_are_left_out_or_pointed_out() {
    let api = Api::new();
    let row = |n: u32| format!("{n},{},{},{},{}\n", n * 37 % 101, n * 59 % 103, n % 3, n * n % 7);
    let table = format!("order,UserId,paid,shop_id,y\n{}", (1..=30).map(row).collect::<String>());
    let model = fit(&api, "", &table).expect(201);
    let expected = json!([
        {"code": "column_ignored", "columns": ["UserId"]},
        {"code": "suspect_column", "columns": ["order"]},
    ]);
    assert_close(&model["warnings"], expected, 0.0);
    assert_eq!(fit(&api, "features=order,UserId", &table).expect(201)["warnings"], json!([]));
}

#[test]
fn levels_that_lie_within_clusters_have_no_errors() {
    let table = "g,code,x,y\na,p,1,2\na,p,2,4\nb,q,3,5\nb,q,5,9\nc,r,1,1\nc,r,4,3\n";
    let api = Api::new();
    let with_errors = |features| {
        let model = fit(&api, &format!("cluster=g&features={features}"), table).expect(201);
        let rows = model["coefficients"].as_array().unwrap().iter();
        let terms = rows.filter(|row| row["std_error"].is_number()).map(|row| row["term"].clone());
        (json!(terms.collect::<Vec<_>>()), said(&model, "not_enough_data").is_some())
    };
    assert_eq!(with_errors("x"), (json!(["(Intercept)", "x"]), false));
    assert_eq!(with_errors("x,g"), (json!(["x"]), true));
    assert_eq!(with_errors("x,code"), (json!(["x"]), true));
}

#[test]
fn codes_of_one_width_are_found_without_their_zeros() {
    let api = Api::new();
    let score = |levels: [&str; 2]| {
        let model = fit(&api, "categorical=x", table_of(&levels.repeat(2), ',')).expect(201);
        predict(&api, &model, "", "x\n20\n").expect(200)
    };
    assert_close(&score(["020", "120"])["predictions"], json!([1.0]), 1e-12);
    let unseen = score(["020", "5"]);
    assert!(said(&unseen, "unseen_level").unwrap().contains(r#"training had "5", "020""#));
}

#[test]
fn refusals_name_the_likely_cause() {
    let (api, table) = (Api::new(), "age,bmi,smoker,y\n1,3,yes,2\n2,1,no,4\n3,4,no,5\n4,1,yes,9\n");
    for (query, code, hint) in [
        ("robust=true", "unknown_option", "name is covariance."),
        ("cv=5", "unknown_option", "name is folds."),
        ("max_iter=5", "unknown_option", "name is max_iterations."),
        ("Wieghts=age", "unknown_option", "name is weights."),
        ("vce=robust", "unknown_option", "name is covariance."),
        ("class_weight=balanced", "unknown_option", "its class's weight with weights."),
        ("subset=1", "unknown_option", "\"subset\". The page /docs lists its options."),
        ("features=smokr", "unknown_column", "nearest name is \"smoker\""),
        ("reference=age:1", "invalid_option", "in categorical"),
    ] {
        fit(&api, query, table).problem(422, code, &[hint]);
    }
    for (query, code, hint) in [
        ("target=log(y)", "unknown_column", "give a formula"),
        ("target=smoker", "invalid_value", "holds text"),
        ("formula=y~bmi%3E30", "invalid_formula", "I(x > 0)"),
        ("formula=y~age%2B(1%7Csmoker)", "invalid_formula", "cluster"),
    ] {
        api.upload(&format!("/v1/models?type=linear&{query}"), table).problem(422, code, &[hint]);
    }
    fit(&api, "", "1.5,".repeat(20_000)).problem(400, "malformed_body", &["--data-binary"]);
    api.get("/v1/models?type=linear&formula=y~x").problem(422, "unknown_option", &["POST a table"]);

    let model = fit(&api, "", table).expect(201);
    let lacking = predict(&api, &model, "", r#"{"age":1}"#);
    lacking.problem(422, "unknown_column", &["\"bmi\"", "also lacks \"smoker\""]);
    assert!(!lacking.text().contains("nearest"));
    api.get(&url(&model, "/report")).problem(405, "method_not_allowed", &["takes POST, not GET"]);
    api.delete("/v1/models").problem(405, "method_not_allowed", &["takes GET or POST"]);
}

#[test]
fn an_unknown_key_in_an_inverse_request_is_the_one_that_is_blamed() {
    let api = Api::new();
    let model = fit(&api, "weights=w", "x,y,w\n1,2,1\n2,4,2\n3,5,1\n4,9,2\n").expect(201);
    let invert = |body| api.post(&url(&model, "/invert"), body);
    for body in [
        json!({"y": [3, 4], "weights": [1, 2], "confidnce": 0.9}),
        json!({"y": [3, 4], "weights": [1, 2], "confidnce": [0.9, 0.9]}),
        json!({"y": [3, 4], "confidnce": 0.9}),
    ] {
        invert(body).problem(422, "unknown_option", &["confidnce", "confidence"]);
    }
    invert(json!({"y": [3, 4], "w": [1, 2], "sample": ["a", "b"]})).expect(200);
}

#[test]
fn an_evaluation_as_text_names_the_classes_of_its_matrix() {
    let (api, table) = (Api::new(), "x,y\n1,ant\n2,ant\n5,bee\n6,bee\n9,cat\n10,cat\n");
    let model = api.upload("/v1/models?type=multinomial&target=y", table).expect(201);
    let call = api.call("POST", &url(&model, "/evaluate")).header("accept", "text/plain");
    let answer = call.send("x,y\n1,ant\n10,ant\n10,cat\n");
    let matrix = "     ant  bee  cat\nant    1    0    1\nbee    0    0    0\ncat    0    0    1\n";
    assert!(answer.text().ends_with(matrix), "{}", answer.text());
}
