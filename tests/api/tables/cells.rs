use serde_json::json;

use super::{assert_the_line, first_column, fit, predict, table_of};
use crate::harness::{Api, assert_close};

#[track_caller]
pub(super) fn assert_range(api: &Api, query: &str, body: String, kind: &str, range: [f64; 2]) {
    let column = first_column(api, query, &body);
    assert_eq!(column["type"], kind, "{body}: {column}");
    assert_close(&column, json!({"min": range[0], "max": range[1]}), 1e-15);
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let api = Api::new();
    for (cells, delimiter) in [
        (["-3.5", "1,234,567.25"], ','),
        (["-3,5", "1.234.567,25"], ';'),
        (["-3,5", "1.234.567,25"], ','),
        (["−3,5", "1\u{A0}234\u{A0}567,25"], ';'),
        (["(3.50)", "1'234'567.25"], '\t'),
        (["-$3.50", "$1,234,567.25"], ','),
        (["₹-3.5", "₹12,34,567.25"], ','),
        (["-3,50 €", "1 234 567,25 €"], ';'),
        (["-3.5kg", "1234567.25 kg"], ','),
        (["-3.5%", "1.23456725E+06%"], ','),
        (["-3.5 widgets", "1234567.25 widgets"], ','),
        (["\u{200B}-3.5 ", "1234567.25\0"], ','),
    ] {
        assert_range(&api, "", table_of(&cells, delimiter), "number", [-3.5, 1_234_567.25]);
    }
}

#[test]
fn a_lone_mark_is_settled_by_other_cells_or_by_the_option() {
    let api = Api::new();
    for (cells, delimiter, decimal, thousands) in [
        (["1,234", "2,500"], ',', ",", "."),
        (["1,234", "2,500"], ';', ",", "."),
        (["1.234", "2.500"], ';', ".", ","),
    ] {
        let table = || table_of(&cells, delimiter);
        let problem = fit(&api, "", table()).problem(422, "ambiguous_data", &[cells[0], "decimal"]);
        assert_eq!((&problem["row"], &problem["column"]), (&json!(1), &json!("x")));
        assert_range(&api, &format!("decimal={decimal}"), table(), "number", [1.234, 2.5]);
        assert_range(&api, &format!("decimal={thousands}"), table(), "number", [1234.0, 2500.0]);
    }
    assert_range(&api, "", table_of(&["1.234", "2.500"], ','), "number", [1.234, 2.5]);
    assert_range(&api, "", table_of(&["$1,234", "$2,500"], ','), "number", [1234.0, 2500.0]);
    assert_range(&api, "", "x;y\n1.234;0,5\n2.000;1,5\n".into(), "number", [1234.0, 2000.0]);
    assert_range(&api, "", "x,y\n\"1,234\",0.5\n999,1.5\n".into(), "number", [999.0, 1234.0]);
    let choices = "x,ticked,y\n1.234,\"1,2\",1\n2.500,\"2,3\",2\n";
    fit(&api, "features=x", choices).problem(422, "ambiguous_data", &["1.234"]);
    fit(&api, "", table_of(&["1.5", "2,5", "3.5"], ';')).problem(422, "invalid_value", &["2,5"]);
}

#[test]
fn a_column_has_one_unit_at_fit_and_at_predict() {
    let api = Api::new();
    for cells in [["5 kg", "11 lb", "7 kg"], ["$5", "€6", "$7"], ["5k", "600", "7k"]] {
        let problem = fit(&api, "", table_of(&cells, ','));
        assert_eq!(problem.problem(422, "invalid_value", &[cells[1]])["row"], 2);
    }
    let reply = fit(&api, "", "x,y\n1 year,2\n2 years,4\n3 years,5\n4 years,9\n");
    assert_the_line(&reply, "years");
    let model = reply.expect(201);
    let answer = api.predict(&model, json!([{"x": "5 years"}, {"x": 5}]));
    assert_close(&answer, json!({"predictions": [10.5, 10.5]}), 1e-12);
    predict(&api, &model, "", r#"{"x": "60 months"}"#).problem(422, "invalid_value", &["year"]);

    for cells in [["4WD", "2WD"], ["4th", "5th"], ["1 Low", "2 High"], ["18-25", "26-35"]] {
        assert_eq!(first_column(&api, "", table_of(&cells, ','))["type"], "text", "{cells:?}");
    }
}

#[test]
fn dates_are_days_since_1970_in_any_spelling() {
    let api = Api::new();
    // 3 April and 25 December 2024.
    let days = [19_816.0, 20_082.0];
    for cells in [
        ["2024-04-03", "2024-12-25"],
        ["2024/4/3", "2024/12/25"],
        ["03/04/2024", "25/12/2024"],
        ["4/3/24", "12/25/24"],
        ["3.4.2024", "25.12.2024"],
        ["03-Apr-24", "25-DEC-24"],
        ["April 3rd, 2024", "Wed, 25 Dec 2024"],
        ["2024-04-03T02:00:00+02:00", "2024-12-25 00:00:00.000Z"],
        ["4/3/2024 12:00 AM", "12/25/2024 0:00"],
    ] {
        assert_range(&api, "", table_of(&cells, ','), "date", days);
    }
    let compact = table_of(&["03042024", "25122024"], ',');
    assert_range(&api, "date_format=%25d%25m%25Y", compact, "date", days);
    let compact = table_of(&["20240403", "20241225"], ',');
    assert_range(&api, "date_format=%25Y%25m%25d", compact, "date", days);
    assert_range(&api, "", table_of(&["1970-01-01 06:00", "1970-01-02"], ','), "date", [0.25, 1.0]);
}

#[test]
fn the_order_of_day_and_month_is_never_guessed_and_is_remembered() {
    let api = Api::new();
    let unclear = "x,y\n02/01/1970,2\n03/01/1970,4\n04/01/1970,5\n05/01/1970,9\n";
    fit(&api, "", unclear).problem(422, "ambiguous_data", &["02/01/1970", "date_format"]);
    fit(&api, "date_format=dd/mm/yyyy", unclear).problem(422, "invalid_option", &["%d/%m/%Y"]);
    assert_the_line(&fit(&api, "date_format=%25d/%25m/%25Y", unclear), "day first");

    let model = fit(&api, "", "x,y\n02/01/1970,1\n14/01/1970,13\n21/01/1970,20\n").expect(201);
    let answer = api.predict(&model, json!([{"x": "03/02/1970"}, {"x": "1970-02-03"}]));
    assert_close(&answer, json!({"predictions": [33, 33]}), 1e-12);
    predict(&api, &model, "", r#"{"x": "02/14/1970"}"#).problem(422, "invalid_value", &["order"]);
    // pandas writes dates as milliseconds, which must not pass for days.
    predict(&api, &model, "", r#"{"x": 86400000}"#).problem(422, "invalid_value", &["date"]);
}

#[test]
fn missing_cells_have_many_spellings_and_infinity_is_not_one() {
    let api = Api::new();
    let gaps = table_of(&["1", "", " ", "NA", "n/a", "nan", "NULL", "#N/A", "?"], ',');
    assert_close(&first_column(&api, "", &gaps), json!({"type": "number", "missing": 8}), 0.0);
    let coded = table_of(&["1", "-999", "-999.0", "", "gone", "2"], ',');
    let column = first_column(&api, "na_values=-999,gone", coded);
    assert_close(&column, json!({"type": "number", "missing": 4, "min": 1}), 0.0);
    assert_eq!(
        first_column(&api, "", table_of(&["None", "a"], ','))["levels"],
        json!(["None", "a"])
    );

    for infinite in ["inf", "-Infinity", "1e999"] {
        let problem = fit(&api, "", table_of(&["1", infinite, "3"], ','));
        assert_eq!(problem.problem(422, "invalid_value", &["finite"])["row"], 2);
    }
}

#[test]
fn booleans_are_zero_and_one() {
    let api = Api::new();
    let model = fit(&api, "", "x,y\nTRUE,5\nfalse,1\nTrue,7\nFALSE,3\n").expect(201);
    assert_close(&model, json!({"coefficients": [{"estimate": 2}, {"estimate": 4}]}), 1e-12);
    let answer = api.predict(&model, json!([{"x": true}, {"x": 0}, {"x": "true"}]));
    assert_close(&answer, json!({"predictions": [6, 2, 6]}), 1e-12);
    predict(&api, &model, "", r#"{"x": 7}"#).problem(422, "invalid_value", &["true or false"]);
}

#[test]
fn a_long_column_of_written_numbers_is_settled_by_its_last_cell() {
    let api = Api::new();
    let rows = (1000..40_000).map(|y| format!("\"{},{:03} kg\",{y}\n", y / 1000, y % 1000));
    let table = format!("x,y\n{}", rows.collect::<String>());
    let model = fit(&api, "", format!("{table}0.5 kg,0.5\n")).expect(201);
    assert_close(&model["coefficients"][1], json!({"estimate": 1}), 1e-12);
    let problem = fit(&api, "", format!("{table}0.5 kg,0.5\n3 lb,1\n"));
    assert_eq!(problem.problem(422, "invalid_value", &["3 lb"])["row"], 39_002);
}
