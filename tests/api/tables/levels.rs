use serde_json::json;

use super::{first_column, fit, predict, table_of};
use crate::harness::{Api, assert_close};

#[test]
fn ids_and_codes_survive_as_levels() {
    let api = Api::new();
    for [a, b, unseen] in [
        ["9007199254740993", "9007199254740992", "9007199254740994"],
        ["123456789012345678901234567", "123456789012345678901234568", "1"],
        ["007", "7", "07"],
        ["1.10", "1.1", "1.100"],
    ] {
        let word = if a == "1.10" { "V45,9\n" } else { "" };
        let table = format!("x,y\n{a},1\n{b},5\n{a},3\n{b},7\n{word}");
        let model = fit(&api, "categorical=x", table).expect(201);
        let answer = predict(&api, &model, "", format!("x\n{a}\n{b}\n{unseen}\n")).expect(200);
        assert_close(&answer, json!({"predictions": [2, 6, null]}), 1e-12);
    }
}

#[test]
fn kept_cells_come_back_as_they_were_sent() {
    let api = Api::new();
    let model = fit(&api, "", "x,y\n1,2\n2,4\n3,5\n4,9\n").expect(201);
    let ids = ["007", "1.50", "12345678901234567890", "1E5", "NA"];
    let table = format!("id,x\n{}", ids.map(|id| format!("{id},1.0\n")).concat());
    let answer = predict(&api, &model, "keep=id,x", table).expect(200);
    assert_eq!((&answer["kept"]["id"], &answer["kept"]["x"][0]), (&json!(ids), &json!("1.0")));
    let answer = predict(&api, &model, "keep=id", r#"[{"id": 9007199254740993, "x": 1}]"#);
    assert_eq!(answer.expect(200)["kept"]["id"], json!([9_007_199_254_740_993_u64]));
}

#[test]
fn labels_keep_their_type_and_numbers_sort_by_value() {
    let api = Api::new();
    for (body, levels) in [
        ("x,y\n10,1\n2,1\n2.0,1\n-1.5,1\n", json!([-1.5, 2, 10])),
        ("x,y\nTRUE,1\nfalse,1\n", json!([false, true])),
        ("x,y\nb,1\nC,1\n a ,1\n", json!(["C", "a", "b"])),
        (r#"{"data": {"x": ["10", "2"]}}"#, json!(["2", "10"])),
        (r#"{"data": {"x": [true, false, null]}}"#, json!([false, true])),
    ] {
        assert_eq!(first_column(&api, "", body)["levels"], levels, "{body}");
    }
}

#[test]
fn spellings_that_differ_in_case_are_merged_unless_they_are_short() {
    let api = Api::new();
    let mixed = "x,y\nNorth,1\nnorth,2\nNorth,3\nno,5\nNO,7\nno,6\n";
    let model = fit(&api, "", mixed).expect(201);
    let expected = json!({
        "coefficients": [{"estimate": 2}, {"term": "x[no]", "estimate": 4}],
        "warnings": [{"code": "levels_merged", "columns": ["x"]}],
    });
    assert_close(&model, expected, 1e-12);
    assert_close(&api.predict(&model, json!({"x": "NORTH"})), json!({"predictions": [2]}), 1e-12);
    fit(&api, "strict=true", mixed).problem(422, "levels_merged", &["north"]);

    let genes = table_of(&["Aa", "aa", "Aa", "aa", "bb"], ',');
    assert_eq!(fit(&api, "", &genes).problem(422, "ambiguous_data", &["case_sensitive"])["row"], 2);
    assert_eq!(
        first_column(&api, "case_sensitive=true", &genes)["levels"],
        json!(["Aa", "aa", "bb"])
    );
    assert_eq!(first_column(&api, "case_sensitive=false", &genes)["levels"], json!(["Aa", "bb"]));
}

#[test]
fn an_accent_is_the_same_as_one_character_or_as_two() {
    let api = Api::new();
    let model = fit(&api, "", "année,y\nZürich,1\nZu\u{308}rich,3\nBern,5\nBern,7\n").expect(201);
    let answer = api.predict(&model, json!({"anne\u{301}e": ["Zu\u{308}rich", "Zürich"]}));
    assert_close(&answer, json!({"predictions": [2, 2]}), 1e-12);
}

#[test]
fn a_level_is_found_whatever_type_the_format_gives_it() {
    let api = Api::new();
    let model = fit(&api, "categorical=x", "x,y\n1,2\n2,6\n1,4\n2,8\n").expect(201);
    let answer = api.predict(&model, json!({"data": {"x": [1.0, "2", "02", 3, null]}}));
    assert_close(&answer, json!({"predictions": [3, 7, 7, null, null]}), 1e-12);
}

#[test]
fn codes_that_look_like_one_number_are_never_merged() {
    let (api, late) = (Api::new(), [["1.1", "1.10"].repeat(150), vec!["beta"; 200]].concat());
    let early: Vec<&str> = late.iter().rev().copied().collect();
    fit(&api, "", table_of(&late, ',')).problem(422, "ambiguous_data", &["categorical"]);
    for (query, cells) in [("categorical=x", &late), ("", &early)] {
        let model = fit(&api, query, table_of(cells, ',')).expect(201);
        assert_eq!(model["inputs"][0]["levels"], json!(["1.1", "1.10", "beta"]));
    }
}

#[test]
fn levels_that_repeat_only_after_a_long_run_of_new_ones_are_still_one() {
    let cells: Vec<_> = (0..4500).map(|row| format!("l{}", row % 1500)).collect();
    let table = table_of(&cells.iter().map(String::as_str).collect::<Vec<_>>(), ',');
    assert_eq!(first_column(&Api::new(), "", table)["distinct"], 1500);
}

#[test]
fn a_placeholder_among_levels_that_are_amounts_is_a_gap_in_new_rows_too() {
    let (api, table) = (Api::new(), table_of(&["$5", "$9", "..", "$5", "$9", ".."], ','));
    let model = fit(&api, "categorical=x&missing=impute", table).expect(201);
    assert_eq!(predict(&api, &model, "", "x\n..\n").expect(200)["predictions"], json!([3.5]));
}

#[test]
fn a_date_is_one_level_however_it_is_written() {
    let api = Api::new();
    let table = "day,y\n13/01/2024,1\n2024-01-13 00:00:00,2\n2024-01-13 00:00:00,3\n01/02/2024,6\n1/2/2024,8\n";
    let new = [
        ("day\n2024-01-13\n2024-02-01T00:00\n2024-01-02\n", json!([2, 7, null])),
        ("day\n2024-02-01.\n", json!([7])),
        ("day\n2024-01-13T01:00+01:00\n", json!([null])),
        ("day\n1/02/2024\n2/1/2024\n", json!([7, null])),
    ];
    for options in ["formula=y~factor(day)", "formula=y~1&by=day"] {
        let path = format!("/v1/models?type=linear&{options}");
        let model = api.upload(&path, table).expect(201);
        assert_eq!(model["warnings"][0]["code"], "levels_merged", "{options}");
        for (rows, want) in &new {
            let answer = predict(&api, &model, "", rows).expect(200);
            assert_close(&answer["predictions"], want.clone(), 1e-12);
        }
        let reply = predict(&api, &model, "", "day\n01/02/2024\n01/13/2024\n");
        assert_eq!(reply.problem(422, "ambiguous_data", &["other order"])["row"], 2);
    }
}

#[test]
fn a_date_whose_order_is_not_known_finds_only_its_own_spelling() {
    let api = Api::new();
    for (options, [first, second], rows) in [
        ("formula=y~1&by=day", ["01/02/2024", "02/01/2024"], "02/01/2024\n13/01/2024"),
        ("formula=y~factor(day)", ["01/02/2024", "02/01/2024"], "02/01/2024\n2024-01-02"),
        (
            "formula=y~factor(day)&date_format=%25m.%25d.%25Y",
            ["01.02.2024", "02.01.2024"],
            "02.01.2024\n2024-01-02",
        ),
    ] {
        let table = format!("day,y\n{first},1\n{first},3\n{second},6\n{second},8\n");
        let model = api.upload(&format!("/v1/models?type=linear&{options}"), table).expect(201);
        let answer = predict(&api, &model, "", format!("day\n{rows}\n")).expect(200);
        assert_close(&answer["predictions"], json!([7, null]), 1e-12);
    }
}
