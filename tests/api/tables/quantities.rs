//! A column of amounts is read as numbers or refused. It never turns into levels unasked.

use serde_json::json;

use super::cells::assert_range;
use super::{first_column, fit, predict, table_of};
use crate::harness::{Api, assert_close, url};

fn table(cells: &str) -> String {
    table_of(&cells.split('|').collect::<Vec<_>>(), ',')
}

#[test]
fn no_share_of_other_cells_makes_levels_of_numbers() {
    let api = Api::new();
    let amounts = ["0.5", "12.25", "7.5", "31.5", "7.5"];
    for others in [1, 2, 5, 40] {
        let with = |other| table_of(&[&amounts[..], &vec![other; others]].concat(), ',');
        for gap in [".", "..", "#NULL!"] {
            let expected = json!({"type": "number", "missing": others, "max": 31.5});
            assert_close(&first_column(&api, "", with(gap)), expected, 0.0);
        }
        for (other, advice) in [
            ("<0.05", "the value that it stands for"),
            ("over 40", "the value that it stands for"),
            ("31.6*", "beside the number"),
            ("unknown", "na_values"),
            ("-", "na_values"),
            ("—", "na_values"),
        ] {
            let problem =
                fit(&api, "", with(other)).problem(422, "invalid_value", &[other, advice]);
            assert_eq!(problem["row"], 6);
            assert!(!problem["detail"].as_str().unwrap().contains("categorical"), "{problem}");
        }
    }
    for cells in [
        "63.8 p|82.8 e|35.8 b|63.8 p",
        "74.3|63.8p|82.8e|74.3",
        "<0.05|<0.05|<0.1|0.3",
        "1|2|3|4|5|refused|refused|refused|refused",
        "0|1|0|1|0|1|0|1|0|1|l",
        "18|19|40|90+|90+",
        "2024-01-05|2024-02-07|2024-03-09|never|never|never",
        "1.5 hours|20 minutes|45 minutes|20 minutes",
    ] {
        assert_eq!(first_column(&api, "", table(cells))["type"], "invalid", "{cells}");
    }
}

#[test]
fn bands_and_names_stay_levels() {
    let api = Api::new();
    for cells in [
        "0|1|2|3+",
        "0|0|0|0|0|0|0|1|1|1|2|2|3|4|5 or more",
        "<18|18-34|35-54|55+",
        "18-34|35-54|55-",
        "<=50K|>50K",
        "< 1 year|1 year|2 years|3 years|10+ years",
        "placebo|10 mg|20 mg|placebo",
        "1Story|1.5Fin|2Story|2.5Unf|SLvl",
        "5 A|5 B|6 A|6 B",
        "2009-10|2010-11|2011-12|2012-13",
        "Golf|Polo|Up|Ka|500|208|308",
        "north|.|south|-",
    ] {
        let column = first_column(&api, "", table(cells));
        assert_eq!((&column["type"], &column["missing"]), (&json!("text"), &json!(0)), "{cells}");
    }
}

#[test]
fn ledgers_months_and_durations_are_numbers() {
    let api = Api::new();
    for (cells, kind, range) in [
        (" $-   | $5.00 |$ -", "number", [0.0, 5.0]),
        ("- €|5,50 €", "number", [0.0, 5.5]),
        ("369.08-|12.50|7-", "number", [-369.08, 12.5]),
        ("5.-|12.50", "number", [5.0, 12.5]),
        ("1970-02|1971-01", "date", [31.0, 365.0]),
        ("Feb 1970|January 1971", "date", [31.0, 365.0]),
        ("02/1970|1971M01|1970 Mar", "date", [31.0, 365.0]),
        ("1:30:00|36:00:00", "number", [0.0625, 1.5]),
        ("-0:45:00|1 day, 12:00:00|0 days 01:30:00", "number", [-0.03125, 1.5]),
        ("12:45 AM|6:00:00 PM", "number", [0.03125, 0.75]),
        ("PT1H30M|P1DT12H0M0S", "number", [0.0625, 1.5]),
        ("1h 30m|1d12h|2 hr 15 min", "number", [0.0625, 1.5]),
        ("１２．５|３", "number", [3.0, 12.5]),
        ("06:00|18:00", "number", [0.25, 0.75]),
    ] {
        assert_range(&api, "", table(cells), kind, range);
    }
    for (format, cells, kind, range) in [
        ("%25H:%25M:%25S", "01:30:00|18:00:00", "number", [0.0625, 0.75]),
        ("%25M:%25S", "22:30|45:00", "number", [0.015625, 0.03125]),
        ("%25H:%25M:%25S", "25/01/1970|26/01/1970", "date", [24.0, 25.0]),
        ("%25b-%25y", "Feb-70|Jan-71", "date", [31.0, 365.0]),
        ("%25Y%25m", "197002|197101", "date", [31.0, 365.0]),
    ] {
        assert_range(&api, &format!("date_format={format}"), table(cells), kind, range);
    }
    for (query, cells, code, mention) in [
        ("", "59:30|1:00:10|58:10", "invalid_value", "h:mm"),
        ("", "20-|30-|40-|20-", "ambiguous_data", "band"),
        ("", "Jan-24|Feb-24|Jan-24", "invalid_value", "%b-%y"),
        ("date_format=%25Y/%25m/%25d", "25.3.2024|26.3.2024", "invalid_value", "date_format"),
        ("date_format=%25d/%25m", "25/03|26/03", "invalid_option", "date_format"),
    ] {
        fit(&api, query, table(cells)).problem(422, code, &[mention]);
    }
}

#[test]
fn a_placeholder_is_missing_among_numeric_levels_too() {
    let api = Api::new();
    let model = fit(&api, "categorical=x", table("1|2|.|1|2")).expect(201);
    assert_close(&model, json!({"inputs": [{"levels": [1, 2]}], "rows": {"used": 4}}), 0.0);
    let answer = predict(&api, &model, "", "x\n.\n2\n").expect(200);
    let expected = json!({"predictions": [null, 2.5], "warnings": [{"code": "missing_value"}]});
    assert_close(&answer, expected, 1e-12);
}

#[test]
fn ticked_boxes_are_not_decimals() {
    let api = Api::new();
    let ticked = "x,y\n1,0.5\n\"1,2\",1.5\n2,2.5\n\"1,20\",3.5\n\"1,2\",4.5\n";
    fit(&api, "", ticked).problem(422, "ambiguous_data", &["1,2", "categorical"]);
    let typed = r#"{"data": {"x": [1, "1,2", 2, 3], "y": [1, 2, 3, 5]}}"#;
    fit(&api, "", typed).problem(422, "ambiguous_data", &["1,2"]);
    let model = fit(&api, "categorical=x", ticked).expect(201);
    assert_eq!(model["inputs"][0]["levels"], json!(["1", "1,2", "1,20", "2"]));
    assert_range(&api, "", "x,y\n\"1,2\",0.5\n\"3,05\",1.5\n".into(), "number", [1.2, 3.05]);
}

#[test]
fn two_digit_years_stay_in_one_run() {
    let api = Api::new();
    for (cells, range) in [
        ("1/14/50|1/14/62|1/14/68|1/14/70|1/14/85|1/14/96", ["1950-01-14", "1996-01-14"]),
        ("1/14/45|1/14/60|1/14/75|1/14/90|1/14/04", ["1945-01-14", "2004-01-14"]),
        ("1/14/98|1/14/24", ["1998-01-14", "2024-01-14"]),
        ("1/14/25|1/14/40|1/14/55", ["2025-01-14", "2055-01-14"]),
        ("1/14/12|1918-01-14", ["1912-01-14", "1918-01-14"]),
    ] {
        let full = first_column(&api, "", table_of(&range, ','));
        for query in ["", "date_format=%25m/%25d/%25y", "date_format=%25m/%25d/%25Y"] {
            let expected = json!({"min": full["min"], "max": full["max"]});
            assert_close(&first_column(&api, query, table(cells)), expected, 0.0);
        }
    }
    let all_round = table("1/14/00|1/14/25|1/14/50|1/14/75");
    fit(&api, "", all_round).problem(422, "ambiguous_data", &["four digits"]);
}

#[test]
fn a_stray_spelling_joins_its_level() {
    let api = Api::new();
    let cells = "North|North|North.|Ｎｏｒｔｈ|Far  East|Far East|Far East|C+|C#";
    let model = fit(&api, "", table(cells)).expect(201);
    assert_eq!(model["inputs"][0]["levels"], json!(["C#", "C+", "Far East", "North"]));
    assert_eq!(model["warnings"][0]["code"], "levels_merged");
    let answer = api.predict(&model, json!({"x": ["North.", "ｎｏｒｔｈ"]}));
    assert_close(&answer, json!({"predictions": [1.5, 1.5]}), 1e-12);
}

#[test]
fn a_level_for_every_row_must_be_asked_for() {
    let api = Api::new();
    let names = table("ann|bo|cy|di");
    fit(&api, "features=x", &names).problem(422, "not_enough_data", &["\"x\"", "every row"]);
    let left_out = fit(&api, "", &names).problem(422, "not_enough_data", &["categorical"]);
    assert!(!left_out["detail"].as_str().unwrap().contains("in features"), "{left_out}");
    fit(&api, "categorical=x", &names).expect(201);

    let ticket = |row: usize| format!("{}{}", ["", "", "PC "][row % 3], 17_000 + row);
    let tickets: Vec<String> = (0..90).map(ticket).collect();
    let column = first_column(&api, "", table(&tickets.join("|")));
    assert_eq!(column["ignored"], "text that looks like an id");
}

#[test]
fn a_number_named_like_an_id_is_left_out_if_it_never_repeats() {
    let api = Api::new();
    let is_left_out = |name: &str, cells: [&str; 5]| {
        let rows =
            cells.iter().zip([1, 3, 2, 7, 4]).map(|(cell, x)| format!("{cell},{x},{}\n", x * x));
        let model = fit(&api, "", format!("{name},x,y\n{}", rows.collect::<String>())).expect(201);
        let left_out = model["features"] == json!(["x"]);
        assert_eq!(model["warnings"][0]["code"] == "column_ignored", left_out, "{model}");
        left_out
    };
    let distinct = ["14", "3", "88", "41", "7"];
    for name in ["id", "PassengerId", "PID", "user_id", "userid", "ID Client", "Order No."] {
        assert!(is_left_out(name, distinct), "{name}");
    }
    for name in ["PAID", "lipid", "atomic_number", "width"] {
        assert!(!is_left_out(name, distinct), "{name}");
    }
    assert!(!is_left_out("shop_id", ["14", "3", "88", "3", "7"]));
    assert!(!is_left_out("pipe ID", ["1.4", "3", "8.8", "4.1", "7"]));
    assert_eq!(
        fit(&api, "features=id", "id,y\n1,2\n2,4\n3,5\n").expect(201)["warnings"],
        json!([])
    );
}

#[test]
fn numbers_on_different_scales_are_refused() {
    let api = Api::new();
    for (cells, mention) in [
        ("1.2 mln|2.5 mln|900000", "mln"),
        ("$5k|€7k|$9k", "$k"),
        ("1.5|2.25|3.5|3.141 592", "3.141 592"),
    ] {
        fit(&api, "", table(cells)).problem(422, "invalid_value", &[mention]);
    }
    assert_eq!(first_column(&api, "", table("3.141 592|2.718 281"))["type"], "text");
    assert_range(&api, "", table("5 kg|7 kg|9"), "number", [5.0, 9.0]);
    let model = fit(&api, "", table("$5k|$7k|$9k")).expect(201);
    predict(&api, &model, "", "x\n€7k\n").problem(422, "invalid_value", &["€7k"]);
    assert_close(
        &predict(&api, &model, "", "x\n7k\n").expect(200),
        json!({"predictions": [1]}),
        1e-12,
    );
}

#[test]
fn a_year_that_may_come_first_needs_a_format() {
    let api = Api::new();
    let days = table("24-03-25|24-03-26|24-04-01");
    fit(&api, "", &days).problem(422, "ambiguous_data", &["%y-%m-%d"]);
    assert_range(&api, "date_format=%25y-%25m-%25d", days, "date", [19_807.0, 19_814.0]);
    assert_range(&api, "", table("25-03-24|26-03-24|01-04-24"), "date", [19_807.0, 19_814.0]);
    fit(&api, "", table("23-11-01|23-12-01|24-01-01")).problem(
        422,
        "ambiguous_data",
        &["%y-%m-%d"],
    );
    assert_range(&api, "", table("31/12/15|31/12/16|31/12/17"), "date", [16_800.0, 17_531.0]);
}

#[test]
fn two_spellings_of_a_fraction_are_one_level_only_if_asked() {
    let (api, versions) = (Api::new(), table("1.1|1.10|1.2|1.1"));
    fit(&api, "categorical=x", &versions).problem(422, "ambiguous_data", &["case_sensitive"]);
    for (apart, levels) in [(true, json!(["1.1", "1.10", "1.2"])), (false, json!([1.1, 1.2]))] {
        let model = fit(&api, &format!("categorical=x&case_sensitive={apart}"), &versions);
        assert_eq!(model.expect(201)["inputs"][0]["levels"], levels);
    }
}

#[test]
fn a_code_for_missing_cells_matches_single_precision_but_not_false() {
    let api = Api::new();
    let singles = json!([{"a": 1}, {"a": f64::from(-99.9_f32)}]).to_string();
    assert_eq!(first_column(&api, "na_values=-99.9", &singles)["missing"], 1);
    assert_eq!(first_column(&api, "na_values=99999999", table("1|100000000"))["missing"], 0);
    let model = fit(&api, "categorical=x&na_values=0", "x,y\nfalse,1\ntrue,2\nfalse,3\n");
    assert_eq!(model.expect(201)["rows"]["used"], 3);
}

#[test]
fn an_export_has_no_code_that_single_precision_made_infinite_or_left_alone() {
    let api = Api::new();
    let model = fit(&api, "na_values=1e300,-0.5", table("1|2|4")).expect(201);
    let sql = api.get(&url(&model, "/export?format=sql"));
    assert_eq!(sql.text().matches("NULLIF(").count(), 2, "{}", sql.text());
}
