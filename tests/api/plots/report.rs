//! The HTML report, and the files of the web page. tests/browser has the page at work.

use super::*;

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
    let inputs = serde_json::json!([
        {"name": "x", "type": "number", "min": 1, "max": 10, "typical": 3},
        {"name": "day", "type": "date", "min": 19_723, "max": 19_727},
        {"name": "g", "type": "text", "levels": ["b", "a"]},
        {"name": "o", "type": "number"},
    ]);
    crate::harness::assert_close(&model["inputs"], inputs, 1e-6);
}
