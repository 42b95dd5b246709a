use serde_json::json;

use super::{assert_the_line, fit, predict};
use crate::harness::{Api, assert_close, url};

#[test]
fn a_file_gives_the_same_model_however_it_was_saved() {
    let api = Api::new();
    for body in [
        "x,y\n1,2\n2,4\n3,5\n4,9\n",
        "\u{FEFF}x,y\r\n1,2\r\n2,4\r\n3,5\r\n4,9",
        "x,y\r1,2\r2,4\r3,5\r4,9\r",
        "x;y\n1,0;2,0\n2,0;4,0\n3,0;5,0\n4,0;9,0\n",
        "x,y\n\"1,0\",\"2,0\"\n\"2,0\",4\n\"3,0\",5\n4,9\n",
        "x\ty\n1\t2\n2\t4\n3\t5\n4\t9\n",
        "x|y\n1|2\n2|4\n3|5\n4|9\n",
        "  x   y\n  1   2\n  2   4\n  3   5\n  4   9\n",
        "sep=;\r\nx;y\r\n1;2\r\n2;4\r\n3;5\r\n4;9\r\n",
        " X , \"Y\" \n 1 , 2 \n+2, \"4\"\n3.,5\n4,.9e1\n",
        "\n\nx,y\n1,2\n\n2,4\n,\n  \n3,5\n4,9\n,\n,\n",
        ",x,,y,,\n,1,,2,,\n,2,,4\n,3,,5,\n,4,,9,,,,\n",
        "Yields\nx,y\n1,2\n2,4\n3,5\n4,9\n",
        "Yields, by dose; trial 3,\nExported,2024-03-01\n,\nx,y\n1,2\n2,4\n3,5\n4,9\n",
        "y,\n\nx,y\n1,2\n2,4\n3,5\n4,9\n",
        "# made by a logger, v2\nx,y\n1,2\n2,4\n# paused\n3,5\n4,9\n\nSource: the lab\nAll rights kept\n",
        ",x,y\n7,1,2\n5,2,4\n8,3,5\n1,4,9\n",
        "rownames,x,y\n7,1,2\n5,2,4\n8,3,5\n1,4,9\n",
        ",Unnamed: 0,x,y\n0,7,1,2\n1,5,2,4\n2,8,3,5\n3,1,4,9\n",
        "\"x\" \"y\"\n\"7\" 1 2\n\"5\" 2 4\n\"8\" 3 5\n\"1\" 4 9\n",
    ] {
        assert_the_line(&fit(&api, "", body), body);
    }
}

#[test]
fn reading_options_overrule_the_guess() {
    let api = Api::new();
    assert_the_line(&fit(&api, "delimiter=:", "x:y\n1:2\n2:4\n3:5\n4:9\n"), "colons");
    let no_header = "1,2\n2,4\n3,5\n4,9\n";
    assert_the_line(
        &api.upload("/v1/models?type=linear&target=x2&header=false", no_header),
        "bare",
    );
    fit(&api, "", no_header).problem(422, "unknown_column", &["header=false"]);
    fit(&api, "delimiter=ab", no_header).problem(422, "invalid_option", &["delimiter"]);
    fit(&api, "sheet=2", "x,y\n1,2\n").problem(422, "invalid_option", &["sheet", "xlsx"]);
    fit(&api, "delimiter=tab", "[{\"y\":1}]").problem(422, "invalid_option", &["delimiter"]);
}

#[test]
fn text_is_read_in_the_encoding_that_is_named() {
    let api = Api::new();
    let utf16 = "\u{FEFF}größe\ty\r\n1\t2\r\n2\t4\r\n3\t5\r\n4\t9\r\n".encode_utf16();
    assert_the_line(&fit(&api, "", utf16.flat_map(u16::to_le_bytes).collect::<Vec<_>>()), "UTF-16");

    let latin = b"x,town,y\n1,K\xF6ln,2\n2,K\xF6ln,4\n3,Ulm,5\n4,Ulm,9\n";
    assert_the_line(&fit(&api, "features=x", latin), "unused bad bytes");
    fit(&api, "", latin).problem(422, "invalid_value", &["town", "charset"]);
    let call = api.call("POST", "/v1/inspect").header("content-type", "text/csv; charset=latin1");
    assert_eq!(call.send(latin).expect(200)["columns"][1]["levels"], json!(["Köln", "Ulm"]));
}

#[test]
fn a_malformed_file_is_never_fitted_in_part() {
    let api = Api::new();
    for (body, row, mention) in [
        ("x,z,y\n1,1,2\n2,0,4\n3,1,5\n4,1", 4, "cut short"),
        ("z,x,y\na b,1,2\nc d,2,4\ne f,3,5\ng h", 4, "cut short"),
        ("x,y\n1,2\n2,4,000\n3,5\n4,9\n", 2, "more cells"),
        ("x,y\n1,2\n2,4\n3,\"5\n4,9\n", 3, "never close"),
        ("x,y,z\n1,2,a\n2,4,\"b\n3,5,c\n4,9,\"d\"\n", 2, "quote"),
    ] {
        assert_eq!(fit(&api, "", body).problem(400, "malformed_body", &[mention])["row"], row);
    }
    fit(&api, "", "x,y1,22,4").problem(400, "malformed_body", &["--data-binary"]);
    fit(&api, "", " \n").problem(400, "malformed_body", &["empty"]);
}

#[test]
fn totals_and_units_rows_are_refused() {
    let api = Api::new();
    let rows = "a,1,2\nb,2,4\na,3,5\nb,4,9\n";
    for (body, row) in [
        (format!("g,x,y\n{rows}Total,10,20\n"), 5),
        (format!("g,x,y\n{rows}TOTAL:,,21\n"), 5),
        (format!("g,x,y\n{rows},10,20\n"), 5),
        (format!("g,x,y\n{rows}Average,2.5,5\n"), 5),
        (format!("g,x,y\nAll,10,20\n{rows}"), 1),
        (format!("g,x,y\n{rows}Subtotal,10,20\n{rows}Subtotal,10,20\n"), 5),
        ("x,y\n1,2\n2,4\n3,5\n4,9\n5,9\n15,29\n".to_owned(), 6),
    ] {
        assert_eq!(fit(&api, "", body).problem(422, "invalid_table", &["totals"])["row"], row);
    }
    let units = fit(&api, "", "x,y\nmm,kg\n1,2\n2,4\n3,5\n");
    assert_eq!(units.problem(422, "invalid_value", &["units"])["row"], 1);

    let model = fit(&api, "features=x", format!("g,x,y\n{rows}")).expect(201);
    let evaluation = api.upload(&url(&model, "/evaluate"), format!("g,x,y\n{rows}Total,10,20\n"));
    evaluation.problem(422, "invalid_table", &["totals"]);
}

#[test]
fn rows_that_only_resemble_totals_are_fitted() {
    let api = Api::new();
    for body in [
        "x,y\n1,2\n2,4\n3,6\n6,12\n",
        "film,x,y\nUp,1,2\nBig,2,4\nJaws,3,5\nTotal Recall,4,9\n",
        "rating,x,y\nGood,1,2\nPoor,2,4\nAverage,3,6\nGood,4,9\nAverage,7,1\nPoor,5,5\n",
    ] {
        fit(&api, "features=x", body).expect(201);
    }
}

#[test]
fn a_file_of_one_column_has_one_result_a_row() {
    let api = Api::new();
    let model = fit(&api, "", "x,y\n1,2\n2,4\n3,5\n4,9\n").expect(201);
    for body in ["x\n1.5\n\"\"\n2.5\n", "x\n1,5\nNA\n2,5\n", "New doses\n\nx\n1.5\n?\n\n2.5"] {
        let answer = predict(&api, &model, "", body).expect(200);
        assert_close(&answer, json!({"predictions": [2.8, null, 5.0]}), 1e-12);
    }
}

#[test]
fn a_type_is_decided_by_all_the_cells() {
    let api = Api::new();
    let numbers: String = (0..40_000).map(|row| format!("{row},{}\n", row % 7)).collect();
    let problem = fit(&api, "", format!("x,y\n{numbers}about 3,1\n"));
    let problem = problem.problem(422, "invalid_value", &["about 3"]);
    assert_eq!((&problem["row"], &problem["column"]), (&json!(40_001), &json!("x")));

    let late_text = format!("x,y\n{}{}", "7,1\n".repeat(20_000), "other,3\n".repeat(20_000));
    let expected = json!({"coefficients": [{"estimate": 1}, {"term": "x[other]", "estimate": 2}]});
    assert_close(&fit(&api, "", late_text).expect(201), expected, 1e-12);
}

#[test]
fn too_many_columns_are_refused_in_every_form() {
    let api = Api::with(&["--max-columns", "3"]);
    for body in [
        "a,b,c,y\n1,2,3,4\n",
        r#"{"x": [[1, 2, 3, 4]], "y": [1]}"#,
        r#"[{"a": 1, "b": 2}, {"c": 3, "y": 4}]"#,
        r#"{"a": [1], "b": [2], "c": [3], "y": [4]}"#,
    ] {
        fit(&api, "", body).problem(413, "too_large", &["--max-columns"]);
    }
}

#[test]
fn codes_and_ticked_boxes_do_not_settle_the_mark_of_another_column() {
    let api = Api::new();
    let ticked = "y,x,picks\n1,950,\"1,2\"\n2,\"1,900\",3\n3,\"2,850\",1\n";
    fit(&api, "features=x", ticked).problem(422, "ambiguous_data", &["1,900", "decimal"]);
    let hosts =
        "x\ty\thost\n1.000\t2\t10.168.100.200\n2.000\t4\t10.0.0.1\n3.000\t5\ta\n4.000\t9\tb\n";
    assert_the_line(&fit(&api, "features=x", hosts), hosts);
    let decimals = "x,y,z\n\"1,000\",2,\"12,5\"\n\"2,000\",4,3\n\"3,000\",5,1\n\"4,000\",9,1\n";
    assert_the_line(&fit(&api, "features=x", decimals), decimals);
}

#[test]
fn only_row_names_may_lack_a_cell_in_the_header() {
    let api = Api::new();
    for names in [["1", "1.1", "3", "4"], ["p53", "myc", "ras", "src"]] {
        let [a, b, c, d] = names;
        let body = format!("x\ty\n{a}\t1\t2\n{b}\t2\t4\n{c}\t3\t5\n{d}\t4\t9\n");
        assert_the_line(&fit(&api, "", &body), &body);
    }
    for body in [
        "x\ty\n1\t2\t\n2\t4\t7\n3\t5\t\n4\t9\t\n",
        "\"x\";\"y\"\n\"a\";2;\n\"b\";4;7\n\"c\";5;\n",
        "\"x\" \"y\"\n1 2 1\n2 4 7\n3 5 2\n",
    ] {
        fit(&api, "", body).problem(400, "malformed_body", &["more cells"]);
    }
}

#[test]
fn a_short_row_of_values_is_no_note_however_its_columns_are_read() {
    let api = Api::new();
    let model = fit(&api, "", "x,y\n1,2\n2,4\n3,5\n").expect(201);
    for query in ["", "keep=*"] {
        let reply = predict(&api, &model, query, "x,z,n\n1, 2, a\n\n3, 4\n5, 6, b\n");
        reply.problem(400, "malformed_body", &["cut short"]);
    }
}

#[test]
fn a_total_is_found_beside_codes_for_missing_cells() {
    let body = "r,x,y\na,1,3\nb,2,-999\nc,3,7\nd,4,8\ne,-999,12\nf,6,13\nSum,16,43\n";
    let reply = fit(&Api::new(), "features=x&na_values=-999", body);
    reply.problem(422, "invalid_table", &["skip_rows=-1"]);
}

#[test]
fn a_blank_row_that_moves_later_results_is_reported() {
    let api = Api::new();
    let table = "g,x,y\na,1,2\na,2,4\na,3,5\nb,1,9\nb,2,7\nb,3,2\n";
    let [line, groups] =
        ["features=x", "features=x&by=g"].map(|of| fit(&api, of, table).expect(201));
    let long = format!("g,x\n{},\nb,2\n", "a,1\n".repeat(100_000));
    for (model, rows, blank) in [
        (&line, "g,x\na,1\n,\nb,2\n", Some(2)),
        (&groups, "g,x\na,1\n,\nb,2\n", Some(2)),
        (&line, "g,x\n,\na,1\n", Some(1)),
        (&line, &long, Some(100_001)),
        (&line, "x\r\n1\r\n2\r\n\r\n3\r\n", Some(3)),
        (&line, "x\n\n1\n", Some(1)),
        (&line, "g,x\na,1\n\n# A remark\nb,2\n,\n,\n", None),
        (&line, "x\r\n1\r\n2\r\n\r\n", None),
        (&line, "x\r\r\n1\r\r\n2\r\r\n", None),
    ] {
        let path = |query| crate::harness::url(model, &format!("/predict?strict={query}"));
        let (answer, strict) = (api.upload(&path(false), rows), api.upload(&path(true), rows));
        let warnings = answer.expect(200)["warnings"].take();
        let Some(row) = blank else {
            assert_eq!((warnings, strict.status), (json!([]), 200), "{rows}");
            continue;
        };
        assert_close(&warnings, json!([{"code": "rows_dropped", "rows": [row]}]), 0.0);
        assert_eq!(strict.problem(422, "rows_dropped", &["blank", "NA"])["row"], row);
    }
}
