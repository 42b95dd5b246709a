//! Sheets as people lay them out. See tests/generate/formats.py.

use serde_json::json;

use super::{assert_the_line, fit};
use crate::files::fixture;
use crate::harness::{Api, Reply, assert_close, url};

fn fit_sheet(api: &Api, query: &str) -> Reply {
    fit(api, &format!("sheet={query}"), fixture("layouts.xlsx"))
}

#[test]
fn a_merged_value_is_in_every_cell_that_shows_it() {
    let api = Api::new();
    let model = fit_sheet(&api, "Merged&features=again").expect(201);
    let path = url(&model, "/predict?sheet=Merged&keep=group,x,again");
    let answer = api.upload(&path, fixture("layouts.xlsx")).expect(200);
    let kept = json!({"group": ["a", "a", "b", "b"], "x": [1, 2, 3, 4], "again": [1, 2, 3, 4]});
    assert_close(&answer["kept"], kept, 0.0);
    assert_the_line(&fit_sheet(&api, "Two+levels&features=x"), "a name merged downwards");
}

#[test]
fn cells_that_are_merged_for_room_add_no_rows_or_columns() {
    let reply = fit_sheet(&Api::new(), "Roomy&strict=true");
    assert_the_line(&reply, "roomy");
    assert_eq!(reply.expect(201)["rows"]["received"], 4);
}

#[test]
fn hidden_rows_are_read_and_named() {
    let api = Api::new();
    let model = fit_sheet(&api, "Hidden").expect(201);
    let warnings = json!({"warnings": [{"code": "hidden_rows", "rows": [2, 5], "count": 2}]});
    assert_eq!(model["rows"]["used"], 5);
    assert_close(&model, warnings.clone(), 0.0);
    for path in [url(&model, "/predict"), url(&model, "/evaluate"), "/v1/inspect".into()] {
        let answer = api.upload(&format!("{path}?sheet=Hidden"), fixture("layouts.xlsx"));
        assert_eq!(answer.expect(200)["warnings"][0], model["warnings"][0], "{path}");
    }
    fit_sheet(&api, "Hidden&strict=true").problem(422, "hidden_rows", &["skip_rows"]);
    fit_sheet(&api, "Hidden&strict=true&skip_rows=2,5").expect(201);
    let rest = fit_sheet(&api, "Hidden&skip_rows=2").expect(201);
    assert_eq!(rest["warnings"][0]["rows"], json!([4]));
}

#[test]
fn a_null_error_is_a_missing_number() {
    assert_the_line(&fit_sheet(&Api::new(), "Null"), "#NULL!");
}

#[test]
fn a_formula_that_was_never_calculated_fails_its_column() {
    let api = Api::new();
    let mentions = ["formula never calculated"];
    fit_sheet(&api, "Formulas&missing=impute").problem(422, "invalid_value", &mentions);
    assert_the_line(&fit_sheet(&api, "Formulas&features=x"), "formulas that are not used");

    let on = |column: &str| fit(&api, &format!("features={column}"), fixture("formulas.xlsx"));
    for column in ["pending", "array", "spilled"] {
        assert_eq!(on(column).problem(422, "invalid_value", &mentions)["column"], column);
    }
    let line = json!([{"estimate": 1.7}, {"estimate": 2.2}]);
    assert_close(&on("given").expect(201)["coefficients"], line, 1e-12);
}

#[test]
fn a_sheets_header_is_found_below_its_settings() {
    let api = Api::new();
    assert_the_line(&fit_sheet(&api, "Settings&features=x"), "sought");
    assert_the_line(&fit_sheet(&api, "Settings&features=x&header_row=153"), "given");
    fit_sheet(&api, "Settings&header_row=152").problem(422, "invalid_option", &["Line 152"]);
    // No other sheet has this column, and a setting has its name too.
    let path = "/v1/models?type=linear&target=level&exclude=y";
    assert_the_line(&api.upload(path, fixture("layouts.xlsx")), "the sheet sought too");
}
