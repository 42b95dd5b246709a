//! What must not change a fit, on seeded random tables.

use fastrand::Rng;
use regressd_formats::options::Options;
use regressd_stats::model::{Model, ViewOptions};
use regressd_table::job::Job;
use regressd_table::table::CellRules;
use serde_json::{Value, json};

use super::{column, normal, numbers, outcome, with};
use crate::harness::{Api, assert_close};

fn records(seed: u64, rows: usize) -> Vec<Value> {
    let random = &mut Rng::with_seed(seed);
    let record = |row: usize| {
        let (a, noise) = (normal(random), normal(random));
        let b = 0.6 * a + normal(random);
        let class = outcome(random, a) + outcome(random, b);
        let gap = (!row.is_multiple_of(7)).then_some(b);
        json!({"a": a, "b": b, "gap": gap, "g": format!("g{}", row % 5), "firm": row % 9, "n": random.u8(0..4), "s": 0.5 + random.f64(),
               "y": 1.0 + a - 2.0 * b + noise, "z": outcome(random, a - b), "cut": u8::from(a + b > 0.0), "class": class})
    };
    (0..rows).map(record).collect()
}

fn fits() -> Vec<Value> {
    let (linear, logistic) = (
        json!({"type": "linear", "formula": "y ~ a + b + g"}),
        json!({"type": "logistic", "formula": "z ~ a + b + g"}),
    );
    let line = json!({"type": "linear", "formula": "y ~ a", "method": "perpendicular"});
    vec![
        with(&linear, json!({"covariance": "hc3"})),
        with(&linear, json!({"covariance": "hc1", "weights": "s"})),
        with(&linear, json!({"cluster": "firm"})),
        with(&linear, json!({"sigma": "s"})),
        with(&linear, json!({"formula": "y ~ poly(a, 2) + gap", "missing": "impute"})),
        with(&linear, json!({"method": "least_absolute", "formula": "y ~ a + b"})),
        with(&linear, json!({"method": "quantile", "quantile": 0.73, "formula": "y ~ a + b"})),
        with(&linear, json!({"method": "huber", "weights": "s"})),
        with(&linear, json!({"method": "huber", "cluster": "firm,g", "formula": "y ~ a"})),
        with(&linear, json!({"penalty": "elastic_net", "alpha": 0.05})),
        with(&line, json!({"variance_ratio": 4})),
        with(&line, json!({"sigma": "s", "sigma_x": "s"})),
        with(&logistic, json!({"covariance": "hc2", "offset": "s"})),
        with(&logistic, json!({"link": "probit"})),
        with(&logistic, json!({"formula": "cut ~ a + b"})),
        with(&logistic, json!({"penalty": "lasso", "alpha": 0.02})),
        json!({"type": "multinomial", "formula": "class ~ a + g", "cluster": "firm"}),
        linear,
        logistic,
    ]
}

#[track_caller]
fn assert_same_fit(got: &Value, want: &Value) {
    let parts =
        ["coefficients", "metrics", "term_tests"].map(|part| (part.to_owned(), want[part].clone()));
    assert_close(got, parts.into_iter().collect(), 1e-6);
}

#[test]
fn a_frequency_equals_repeating_the_row_and_zero_deletes_it() {
    let (api, rows) = (Api::new(), records(1, 200));
    let repeated: Vec<&Value> =
        rows.iter().flat_map(|row| vec![row; row["n"].as_u64().unwrap() as usize]).collect();
    for options in fits() {
        let counted = api.fit(with(&options, json!({"data": rows, "frequency": "n"})));
        assert_same_fit(&counted, &api.fit(with(&options, json!({"data": repeated}))));
    }
}

#[test]
fn a_weight_of_zero_deletes_the_row_with_its_level_and_its_gaps() {
    let (api, rows) = (Api::new(), records(2, 80));
    let stray = json!({"a": 1e6, "b": null, "g": "other", "firm": 99, "s": 0, "y": -5e8, "z": 7});
    let more = [&rows[..40], &[stray], &rows[40..]].concat();
    for (kind, formula) in [("linear", "y ~ a + b + g"), ("logistic", "z ~ a + b + g")] {
        let options = json!({"type": kind, "formula": formula, "weights": "s", "cluster": "firm", "strict": true});
        assert_same_fit(
            &api.fit(with(&options, json!({"data": more}))),
            &api.fit(with(&options, json!({"data": rows}))),
        );
    }
}

#[test]
fn the_order_of_the_rows_does_not_matter() {
    let (api, rows) = (Api::new(), records(3, 700));
    let mut shuffled = rows.clone();
    Rng::with_seed(4).shuffle(&mut shuffled);
    for options in fits() {
        let mut want = api.fit(with(&options, json!({"data": rows})));
        // That order is what this one measures.
        want["metrics"].as_object_mut().unwrap().remove("durbin_watson");
        assert_same_fit(&api.fit(with(&options, json!({"data": shuffled}))), &want);
    }
}

#[test]
fn units_and_offsets_do_not_matter() {
    let (api, rows) = (Api::new(), records(5, 100));
    for (unit, offset) in [(1e-150, 0.0), (1e120, 0.0), (60.0, 1.76e9), (-1e-6, 1.0)] {
        let moved: Vec<Value> = rows
            .iter()
            .map(|row| with(row, json!({"a": offset + unit * row["a"].as_f64().unwrap()})))
            .collect();
        for (kind, target) in [("linear", "y"), ("logistic", "z"), ("logistic", "cut")] {
            let options = json!({"type": kind, "target": target, "features": ["a", "b"]});
            let [plain, moved] =
                [&rows, &moved].map(|data| api.fit(with(&options, json!({"data": data}))));
            let slopes = numbers(&column(&plain, "estimate"));
            assert_close(&moved["coefficients"][1]["estimate"], json!(slopes[1] / unit), 1e-6);
            assert_close(
                &moved["coefficients"][1]["p_value"],
                plain["coefficients"][1]["p_value"].clone(),
                1e-5,
            );
            assert_close(&moved["metrics"], plain["metrics"].clone(), 1e-6);
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let body = bytes::Bytes::from(json!(records(6, 9000)).to_string());
    let job = Job::default();
    let table = regressd_formats::format::decode(
        [Ok(body)].into_iter(),
        &Default::default(),
        &mut Options::default(),
        &job,
    )
    .unwrap();
    for options in fits().into_iter().rev().take(3) {
        let [one, five] = [1, 5].map(|threads| {
            let train = || {
                Model::train(
                    &table,
                    serde_json::from_value(options.clone()).unwrap(),
                    CellRules::default(),
                    &job,
                )
            };
            let model = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(train)
                .unwrap();
            json!(model.summary(&ViewOptions::default(), &Job::default()).unwrap())
        });
        assert_eq!(one, five);
    }
}
