//! The HTML report, and the files of the web page. tests/browser has the page at work.

use serde_json::json;

use super::*;
use crate::harness::assert_close;

#[test]
fn the_report_holds_the_model_and_needs_nothing_else() {
    let mut fitted = Fitted::new("type=logistic&target=Churn&folds=3", CUSTOMERS);
    let (reply, model) = (fitted.send("/report"), &fitted.model);
    assert_eq!(reply.header("content-type"), "text/html; charset=utf-8");
    assert!(reply.header("content-security-policy").starts_with("default-src 'none'"));
    let html = reply.text();
    let odds = model["coefficients"][1]["odds_ratio"].as_f64().unwrap();
    for part in [
        model["equation"].as_str().unwrap(),
        &format!("<td>{odds:.4}</td>"),
        &format!("<dt>AIC</dt><dd>{:.1}</dd>", model["metrics"]["aic"].as_f64().unwrap()),
        "3-fold cross-validation",
        "&quot;customer_id&quot;",
        &fitted.plot("kind=fit").svg,
        &fitted.plot("kind=roc").svg,
    ] {
        assert!(html.contains(part), "no {part:.80}");
    }
    assert!(
        ["<script", "src=", "href=", "url(", "@import"].iter().all(|load| !html.contains(load))
    );

    fitted.table.clear();
    assert_eq!(fitted.send("/report").text().matches("</desc>").count(), 1);
}

#[test]
fn every_metric_is_explained() {
    for options in [
        "type=logistic&target=Churn",
        "type=multinomial&target=contract",
        "type=linear&formula=log(tenure)~support_calls-1",
        "type=linear&formula=support_calls~contract&sigma=tenure",
    ] {
        let reply = Fitted::new(options, CUSTOMERS).send("/report");
        let (_, metrics) = reply.text().split_once("<h2>Metrics on").unwrap();
        let (metrics, _) = metrics.split_once("</dl>").unwrap();
        let unexplained = metrics.split("<div>").skip(1).find(|figure| !figure.contains("meaning"));
        assert_eq!(unexplained, None, "{options}");
    }
}

#[test]
fn a_reference_level_is_named_only_where_there_is_one() {
    let references = |options: &str| {
        let reply = Fitted::new(&format!("type=linear&{options}"), HOUSES).send("/report");
        let (_, rest) = reply.text().split_once("reference level: ")?;
        Some(rest.split_once(".</p>")?.0.to_owned())
    };
    let named = references("formula=price~district%2Bfactor(bedrooms)&reference=district:Harbour");
    assert_eq!(named.unwrap(), "district = Harbour; bedrooms = 1");
    assert_eq!(references("formula=price~0%2Bdistrict%2Bgarage").unwrap(), "garage = no");
    assert_eq!(references("formula=price~area"), None);
}

#[test]
fn an_estimate_has_the_digits_that_tell_it_from_its_bounds() {
    // By hand: the mean is 1002.4, and t × s / √n is 4.303 × 0.01 / √3 = 0.0248.
    let fitted = Fitted::new("type=linear&formula=y~1", "y\n1002.39\n1002.4\n1002.41\n");
    let reply = fitted.send("/report");
    assert!(
        ["1002.4", "1002.375", "1002.425"]
            .iter()
            .all(|n| reply.text().contains(&format!("<td>{n}</td>")))
    );
}

#[test]
fn the_page_and_each_of_its_files_are_served_without_a_key() {
    let api = Api::with(&["--api-key", "a-key-that-is-long-enough"]);
    let page = api.get("/");
    let policy = page.header("content-security-policy");
    assert!(
        page.status == 200
            && policy.starts_with("default-src 'none'")
            && !policy.contains("unsafe")
    );
    for entry in std::fs::read_dir("src/http/page").unwrap() {
        let path = entry.unwrap().path();
        let reply = api.get(&format!("/assets/{}", path.file_name().unwrap().display()));
        match path.extension().unwrap().to_str().unwrap() {
            "html" | "ts" => drop(reply.problem(404, "not_found", &[])),
            _ => assert_eq!(reply.text(), std::fs::read_to_string(path).unwrap()),
        }
    }
}

#[test]
fn a_model_lists_what_the_prediction_form_needs() {
    let rows = "x,day,g,o,y\n1,2024-01-01,b,0,1\n2,2024-01-05,a,1,3\n3,2024-01-02,b,0,2\n10,2024-01-03,a,0,9\n";
    let model = Fitted::new("type=linear&target=y&offset=o&reference=g:b", rows).model;
    let inputs = json!([
        {"name": "x", "type": "number", "min": 1, "max": 10, "typical": 3},
        {"name": "day", "type": "date", "min": 19_723, "max": 19_727, "typical": 19_725},
        {"name": "g", "type": "text", "levels": ["b", "a"], "typical_level": "b"},
        {"name": "o", "type": "number"},
    ]);
    assert_close(&model["inputs"], inputs, 1e-6);
}

#[test]
fn a_transformed_input_and_a_mostly_missing_one_have_typical_values() {
    let rows = "x,pool,y\n1,,1\n2,good,3\n4,,2\n8,,9\n900,fair,7\n5,,4\n3,good,4\n";
    let model = Fitted::new("type=linear&formula=y~log(x)%2Bpool&missing=impute", rows).model;
    let [x, pool] = [0, 1].map(|place| &model["inputs"][place]);
    assert_eq!(x["typical"].as_f64(), Some(4.0));
    assert_eq!([&pool["typical_level"], &pool["fill_level"]], ["(missing)"; 2]);
}

#[test]
fn a_star_keeps_every_column_as_it_was_written() {
    let fitted = Fitted::new("type=linear&target=y", "x,y\n1,2\n2,4\n3,6\n");
    let path = url(&fitted.model, "/predict?keep=*");
    let answer = fitted.api.upload(&path, ",x,\"a,b\"\n007,1.50,é\n").expect(200);
    assert_eq!(answer["kept"], json!({"": ["007"], "x": ["1.50"], "a,b": ["é"]}));
    assert_close(&answer["predictions"], json!([3]), 1e-9);
}
