//! Two-way clusters, and Newey and West's errors.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{column, normal, numbers, warning, with};
use crate::harness::{Api, assert_close};

fn panel(seed: u64, rows: usize) -> Vec<Value> {
    let random = &mut Rng::with_seed(seed);
    let record = |row: usize| {
        let (x, z) = (normal(random), normal(random));
        let y = x + normal(random) + (row % 8) as f64;
        json!({"x": x, "z": z, "y": y, "firm": row % 8, "year": row % 5, "row": row})
    };
    (0..rows).map(record).collect()
}

#[test]
fn a_name_with_a_comma_is_still_one_column() {
    let (api, mut rows) = (Api::new(), panel(1, 60));
    rows.iter_mut().for_each(|row| row["firm,year"] = row["firm"].clone());
    let request = json!({"type": "linear", "formula": "y ~ x", "data": rows});
    let errors = |cluster| column(&api.fit(with(&request, json!({"cluster": cluster}))), "upper");
    assert_eq!(errors("firm,year"), errors("firm"));
    assert_eq!(errors("year,firm,year"), errors("year, firm"));
    // Clusters that lie within others add nothing.
    assert_close(&errors("firm,row"), errors("firm"), 1e-12);
    let refusal = |cluster| api.post("/v1/models", with(&request, json!({"cluster": cluster})));
    refusal("firm,yaer").problem(422, "unknown_column", &["\"yaer\""]);
    refusal("firm,row,year").problem(422, "invalid_option", &["one column or two"]);
}

#[test]
fn an_indefinite_covariance_is_repaired_alike_in_any_units() {
    let (api, mut repaired) = (Api::new(), 0);
    for seed in 0..12 {
        let request =
            json!({"type": "linear", "formula": "y ~ x + z + x:z", "data": panel(seed, 40)});
        let fit = |more| api.fit(with(&request, more));
        let model = fit(json!({"cluster": "firm,year"}));
        // With a row in each cell, the cells' part is that of hc1.
        let [firm, year, cell] =
            [json!({"cluster": "firm"}), json!({"cluster": "year"}), json!({"covariance": "hc1"})]
                .map(|options| numbers(&column(&fit(options), "std_error")));
        let is_repaired = warning(&model, "indefinite_covariance").is_some();
        for (at, error) in numbers(&column(&model, "std_error")).into_iter().enumerate() {
            let plain = (firm[at].powi(2) + year[at].powi(2) - cell[at].powi(2)).sqrt();
            assert_eq!(error.is_nan(), plain.is_nan(), "{seed}");
            assert!(
                plain.is_nan()
                    || (error > plain * (1.0 - 1e-9)
                        && (is_repaired || error < plain * (1.0 + 1e-9)))
            );
        }
        if is_repaired {
            repaired += 1;
            let scaled = fit(json!({"cluster": "firm,year", "formula": "y ~ I(x * 1e9) * z"}));
            assert_close(&column(&scaled, "statistic"), column(&model, "statistic"), 1e-8);
            let strict = with(&request, json!({"cluster": "firm,year", "strict": true}));
            api.post("/v1/models", strict).problem(422, "indefinite_covariance", &["eigenvalues"]);
        }
    }
    assert!(repaired > 2);
}

/// Enough rows for several stretches, against the definition.
#[test]
fn newey_and_wests_error_of_a_mean_is_the_weighted_sum_of_autocovariances() {
    let (api, random, rows, lags) = (Api::new(), &mut Rng::with_seed(2), 10_000, 25);
    let y: Vec<f64> = (0..rows).map(|row| normal(random) + (row as f64 / 9.0).sin()).collect();
    let mean = y.iter().sum::<f64>() / rows as f64;
    let product =
        |lag: usize| y.iter().zip(&y[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>();
    let lagged = (1..=lags).map(|lag| (1.0 - lag as f64 / (lags + 1) as f64) * product(lag));
    let error = ((product(0) + 2.0 * lagged.sum::<f64>()) / (rows * (rows - 1)) as f64).sqrt();
    let steps: f64 = y.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let want = json!({"coefficients": [{"std_error": error}], "metrics": {"durbin_watson": steps / product(0)}});

    let request = json!({"type": "linear", "formula": "y ~ 1", "covariance": "hac", "lags": lags});
    assert_close(&api.fit(with(&request, json!({"data": {"y": y}}))), want.clone(), 1e-11);
    let mut order: Vec<usize> = (0..rows).collect();
    random.shuffle(&mut order);
    let data = json!({"y": order.iter().map(|&row| y[row]).collect::<Vec<_>>(), "time": order});
    assert_close(&api.fit(with(&request, json!({"data": data, "time": "time"}))), want, 1e-11);
}

#[test]
fn absorbed_effects_have_the_series_statistics_of_dummies() {
    let request = json!({"type": "linear", "data": panel(3, 80), "covariance": "hac", "time": "z"});
    let [absorbed, dummies] = ["y ~ x | firm", "y ~ x + factor(firm)"]
        .map(|formula| Api::new().fit(with(&request, json!({"formula": formula}))));
    assert_close(
        &column(&absorbed, "std_error")[0],
        column(&dummies, "std_error")[1].clone(),
        1e-9,
    );
    assert_close(
        &absorbed["metrics"]["durbin_watson"],
        dummies["metrics"]["durbin_watson"].clone(),
        1e-9,
    );
}

#[test]
fn times_may_be_dates_and_repeats_are_named() {
    let api = Api::new();
    let fit = |rows: &str| {
        let path = "/v1/models?type=linear&target=y&covariance=hac&time=day";
        api.upload(path, format!("day,y\n{rows}")).expect(201)
    };
    let model = fit("Mar 2024,2\nJan 2024,1\nApr 2024,9\nFeb 2024,4\n");
    assert_eq!(model["coefficients"].as_array().unwrap().len(), 1);
    assert_close(&model["metrics"]["durbin_watson"], json!(62.0 / 38.0), 1e-14);
    assert!(warning(&fit("1,2\n1,1\n2,9\n3,4\n"), "ambiguous_data").is_some());
}

#[test]
fn folds_spread_a_rare_class_over_its_clusters() {
    let (api, mut rows) = (Api::new(), panel(4, 64));
    rows.iter_mut().enumerate().for_each(|(at, row)| row["y"] = json!(at % 8 < 2 && at < 32));
    for seed in 0..10 {
        let request =
            json!({"type": "logistic", "formula": "y ~ 1", "cluster": "firm", "folds": 2});
        let model = api.fit(with(&request, json!({"data": rows, "seed": seed})));
        assert_close(
            &model["cross_validation"]["metrics"]["log_loss"],
            model["metrics"]["log_loss"].clone(),
            1e-9,
        );
    }
}
