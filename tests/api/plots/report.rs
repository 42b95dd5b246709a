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
