//! Each group is exactly the model that a request with its rows alone gives.

use fastrand::Rng;
use serde_json::{Value, json};

use super::groups;
use crate::harness::{Api, assert_close, url};
use crate::statistics::{normal, outcome, with};

/// The last is too small for most kinds.
const KEYS: [(&str, u32, usize); 4] = [("n", 2, 26), ("n", 10, 31), ("s", 2, 24), ("s", 7, 2)];

fn kinds() -> Vec<Value> {
    let linear = json!({"type": "linear", "formula": "y ~ a + b + g"});
    let line = json!({"type": "linear", "formula": "y ~ a", "method": "perpendicular"});
    let logistic = json!({"type": "logistic", "formula": "won ~ a + b"});
    vec![
        json!({"type": "linear", "target": "y", "features": ["a", "day", "gap"]}),
        with(&linear, json!({"formula": "log(size) ~ poly(a, 2) + ns(b, 3) + a:g"})),
        with(&linear, json!({"formula": "y ~ gap + g", "missing": "impute", "weights": "1 / s"})),
        with(&linear, json!({"covariance": "hc3", "frequency": "times", "offset": "s"})),
        with(&linear, json!({"cluster": "firm", "reference": "g:g1"})),
        with(&linear, json!({"sigma": "s", "folds": 3})),
        with(&linear, json!({"method": "least_absolute"})),
        with(&linear, json!({"method": "quantile", "quantile": 0.7})),
        with(&linear, json!({"method": "huber", "cluster": "firm,g"})),
        with(&linear, json!({"covariance": "hac", "time": "s"})),
        with(&linear, json!({"penalty": "lasso", "folds": 2, "seed": 3})),
        with(&linear, json!({"formula": "y ~ a + b", "absorb": "firm"})),
        with(&linear, json!({"covariance": "hac", "time": "b"})),
        with(&linear, json!({"cluster": "firm,times"})),
        json!({"type": "nonlinear", "formula": "size ~ k * exp(r * b)", "start": {"k": 1, "r": 0}}),
        with(&line, json!({"sigma": "s", "sigma_x": "s"})),
        with(&line, json!({"variance_ratio": 2})),
        with(&logistic, json!({"link": "probit", "threshold": 0.3})),
        with(&logistic, json!({"method": "firth"})),
        with(&logistic, json!({"penalty": "ridge", "alpha": 0.1})),
        json!({"type": "logistic", "formula": "count ~ a", "trials": "tries"}),
        json!({"type": "multinomial", "formula": "g ~ a"}),
        json!({"type": "poisson", "formula": "count ~ a", "exposure": "s"}),
        json!({"type": "negative_binomial", "formula": "count ~ a"}),
        json!({"type": "gamma", "formula": "size ~ a"}),
    ]
}

/// The groups' rows are mixed, and their columns differ in scale.
fn table(random: &mut Rng) -> Vec<Value> {
    let mut rows = Vec::new();
    for (region, store, count) in KEYS {
        let scale = 10f64.powi(random.i32(-3..4));
        for row in 0..count {
            let [a, b, noise] = [(); 3].map(|()| normal(random));
            rows.push(json!({
                "region": region, "store": store, "a": a * scale, "b": b, "y": a - b + noise,
                "gap": (row % 6 != 5).then_some(b * b), "g": format!("g{}", row % 3),
                "day": format!("2024-03-{:02}", random.u8(1..29)), "firm": row % 5,
                "s": 0.5 + random.f64(), "times": 1 + row % 2, "size": (a + noise).exp(),
                "won": outcome(random, a), "tries": 40,
                "count": (0.5 * a + noise).exp().min(40.0).round(),
            }));
        }
    }
    random.shuffle(&mut rows);
    rows
}

/// The lists of a per-row answer, at these rows.
fn lists_at(answer: &Value, rows: &[usize]) -> Value {
    let is_per_row = |name: &str| !["classes", "warnings"].contains(&name);
    let lists = answer.as_object().unwrap().iter();
    let lists = lists.filter(|(name, list)| list.is_array() && is_per_row(name));
    let at = |list: &Value| rows.iter().map(|&row| list[row].clone()).collect::<Value>();
    lists.map(|(name, list)| (name.clone(), at(list))).collect()
}

fn codes(answer: &Value) -> Vec<&Value> {
    answer["warnings"].as_array().unwrap().iter().map(|warning| &warning["code"]).collect()
}

#[test]
fn by_equals_separate_fits() {
    let (api, mut random) = (Api::new(), Rng::with_seed(1));
    let (mut compared, mut refused, mut answered) = (0, 0, [0; 4]);
    for kind in kinds() {
        let rows = table(&mut random);
        let model = api.fit(with(&kind, json!({"by": ["region", "store"], "data": rows})));
        let routes = [
            "/predict?include=scores,contributions",
            "/predict?interval=confidence",
            "/diagnose",
            "/invert",
        ];
        let answers = routes.map(|route| api.post(&url(&model, route), json!(rows)));
        let evaluated = api.post(&url(&model, "/evaluate?include=groups"), json!(rows)).expect(200);
        let entries = groups(&api, &model);
        assert_eq!(entries.len(), KEYS.len());

        for ((region, store, _), entry) in KEYS.into_iter().zip(entries) {
            assert_eq!(entry["key"], json!({"region": region, "store": store}));
            let is_own =
                |&row: &usize| rows[row]["region"] == region && rows[row]["store"] == store;
            let places: Vec<usize> = (0..rows.len()).filter(is_own).collect();
            let own: Value = places.iter().map(|&row| rows[row].clone()).collect();
            let reply = api.post("/v1/models", with(&kind, json!({"data": own})));
            if reply.status != 201 {
                assert_eq!(entry["error"]["code"], reply.expect(422)["code"], "{kind}");
                refused += 1;
                continue;
            }
            let alone = reply.expect(201);
            for part in ["method", "rows", "alpha", "coefficients", "metrics"] {
                assert_eq!(entry[part], alone[part], "{part} of {kind}");
            }
            assert_eq!(codes(&entry), codes(&alone), "{kind}");
            let shown = api.get(&url(&model, &format!("?group={region},{store}"))).expect(200);
            for part in ["equation", "term_tests", "cross_validation"] {
                assert_eq!(shown[part], alone[part], "{part} of {kind}");
            }
            compared += 1;
            if alone["classes"] != model["classes"] {
                continue;
            }
            for ((route, all), answered) in routes.iter().zip(&answers).zip(&mut answered) {
                let one = api.post(&url(&alone, route), own.clone());
                // Another group's count of zero is no mean to invert.
                let has_zeros = *route == "/invert" && all.text().contains("has 0.");
                if one.status == 200 && !has_zeros {
                    let every: Vec<usize> = (0..places.len()).collect();
                    let wanted = lists_at(&one.expect(200), &every);
                    assert_close(&lists_at(&all.expect(200), &places), wanted, 1e-12);
                    *answered += 1;
                }
            }
            let judged = api.post(&url(&alone, "/evaluate"), own).expect(200);
            let mut listed = evaluated["groups"].as_array().unwrap().iter();
            let listed = listed.find(|group| group["key"] == entry["key"]).unwrap();
            assert_eq!(listed["metrics"], judged["metrics"], "{kind}");
        }
    }
    assert!(compared >= 3 * kinds().len() && refused > 0, "{compared} and {refused}");
    assert!(answered.iter().all(|&count| count >= KEYS.len()), "{answered:?}");
}

#[test]
fn each_group_takes_its_own_block_of_the_error_covariance() {
    let api = Api::new();
    let matrix = |rows: &[i32]| -> Vec<Vec<f64>> {
        rows.iter().map(|a| rows.iter().map(|b| 0.6_f64.powi((a - b).abs())).collect()).collect()
    };
    let fit = |rows: &[i32], by: Value| {
        let record = |&row: &i32| json!({"g": row % 2, "x": row, "y": row * row % 7});
        let data: Value = rows.iter().map(record).collect();
        let request = json!({"type": "linear", "formula": "y ~ x", "data": data});
        api.fit(with(&request, json!({"by": by, "error_covariance": matrix(rows)})))
    };
    let model = fit(&[0, 1, 2, 3, 4, 5, 6, 7], json!("g"));
    assert_eq!(
        groups(&api, &model)[1]["coefficients"],
        fit(&[1, 3, 5, 7], Value::Null)["coefficients"]
    );
}

#[test]
fn evaluate_pools_the_rows_of_all_groups() {
    let api = Api::new();
    let answer = api.post(&url(&super::fit_lines(&api), "/evaluate"), super::lines()).expect(200);
    // Every residual is ± 0.1.
    let wanted = json!({"metrics": {"rmse": 0.1, "mae": 0.1}, "rows": {"used": 12}});
    assert_close(&answer, wanted, 1e-12);
}

#[test]
fn a_class_that_a_group_never_had_has_no_probability() {
    let api = Api::new();
    let data = json!({
        "g": [1, 1, 1, 1, 2, 2, 2, 2],
        "y": ["b", "c", "c", "c", "a", "a", "b", "c"],
    });
    let model =
        api.fit(json!({"type": "multinomial", "formula": "y ~ 1", "by": "g", "data": data}));
    assert_eq!(model["classes"], json!(["a", "b", "c"]));
    let wanted =
        json!({"probabilities": [[0, 0.25, 0.75], [0.5, 0.25, 0.25]], "predictions": ["c", "a"]});
    assert_close(&api.predict(&model, json!({"g": [1, 2]})), wanted, 1e-9);
    let alone = json!({"classes": ["a", "b", "c"], "probabilities": [[0, 0.25, 0.75]]});
    assert_close(&api.predict(&model, json!({"g": [1]})), alone, 1e-9);
    let likelihood = 3.0 * 0.25_f64.ln() + 3.0 * 0.75_f64.ln() + 2.0 * 0.5_f64.ln();
    let evaluated = api.post(&url(&model, "/evaluate"), data).expect(200);
    assert_close(&evaluated["metrics"], json!({"log_likelihood": likelihood}), 1e-9);
}

#[test]
fn all_the_rows_settle_how_a_column_is_written() {
    let api = Api::new();
    // Only b's dates show that the day comes first.
    let csv = "g,day,y\na,01/02/2024,1\na,02/02/2024,2\na,04/02/2024,4\n\
               b,13/02/2024,1\nb,14/02/2024,3\nb,16/02/2024,7\n";
    let model = api.upload("/v1/models?type=linear&target=y&by=g", csv).expect(201);
    let slopes: Value =
        groups(&api, &model).iter().map(|g| g["coefficients"][1]["estimate"].clone()).collect();
    assert_close(&slopes, json!([1, 2]), 1e-9);
}
