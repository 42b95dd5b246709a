//! Absorbed effects: the same as dummies, as fixest, and honest where the rows leave them open.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{column, normal, normals, numbers, outcome, warning, with};
use crate::harness::{Api, assert_close, url};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// Levels that fall into several sets, or nest, or are nearly all different.
fn levels(random: &mut Rng, rows: usize, columns: usize) -> Vec<Vec<usize>> {
    let sets: Vec<usize> = {
        let count = random.usize(1..=3);
        (0..rows).map(|_| random.usize(..count)).collect()
    };
    let mut all: Vec<Vec<usize>> = Vec::new();
    for _ in 0..columns {
        let (count, kind) = (random.usize(2..9), random.usize(..5));
        let level = |row: usize| match (kind, &all[..]) {
            (0, [.., last]) => last[row] / 2,
            (1, [first, .., last]) => first[row] % 10 + last[row] % 10,
            (2, _) => random.usize(..count),
            _ => 10 * sets[row] + random.usize(..count),
        };
        all.push((0..rows).map(level).collect());
    }
    all
}

fn table(random: &mut Rng, kind: &str, levels: &[Vec<usize>]) -> Value {
    let rows = levels[0].len();
    let effect = |row: usize| levels.iter().map(|all| (all[row] as f64).sin() / 3.0).sum::<f64>();
    let x: Vec<f64> = (0..rows).map(|row| effect(row) + normal(random)).collect();
    let response = |row: usize| {
        let score = effect(row) + x[row] / 3.0;
        match kind {
            "linear" => score + normal(random),
            "logistic" => outcome(random, score).into(),
            "poisson" => (score + normal(random) - 1.3).exp().round(),
            _ => (score + normal(random) / 2.0).exp(),
        }
    };
    let y: Vec<f64> = (0..rows).map(response).collect();
    let mut data = json!({
        "x": x, "y": y, "z": normals(random, rows),
        "kind": (0..rows).map(|_| ["p", "q", "r", "s", "t"][random.usize(..5)]).collect::<Vec<_>>(),
        "w": (0..rows).map(|_| random.usize(1..4)).collect::<Vec<_>>(),
        "o": (0..rows).map(|_| random.f64() / 4.0).collect::<Vec<_>>(),
    });
    NAMES.iter().zip(levels).for_each(|(name, levels)| data[name] = json!(levels));
    data
}

fn without_rows(data: &Value, rows: &[f64]) -> Value {
    let kept = |cells: &Value| -> Value {
        let cells = cells.as_array().unwrap().iter().zip(1..);
        cells.filter(|cell| !rows.contains(&cell.1.into())).map(|cell| cell.0.clone()).collect()
    };
    Value::Object(data.as_object().unwrap().iter().map(|(k, v)| (k.clone(), kept(v))).collect())
}

fn means(answer: &Value) -> &Value {
    answer.get("probabilities").unwrap_or(&answer["predictions"])
}

#[test]
fn absorbing_equals_dummies() {
    let (api, mut unconnected, mut separated) = (Api::new(), 0, 0);
    for seed in 0..80 {
        let random = &mut Rng::with_seed(seed);
        let kind = ["linear", "poisson", "logistic", "linear", "gamma"][seed as usize % 5];
        let (count, rows) = (random.usize(1..=4), if kind == "logistic" { 150 } else { 110 });
        let levels = levels(random, rows, count);
        let data = table(random, kind, &levels);
        let mut request = json!({"type": kind});
        let link = if kind == "logistic" { json!({"link": "probit"}) } else { json!({}) };
        let extras = [json!({"weights": "w"}), json!({"frequency": "w"}), json!({"offset": "o"})];
        for extra in extras.into_iter().chain([link, json!({"covariance": "hc1"})]) {
            if random.usize(..3) == 0 {
                request = with(&request, extra);
            }
        }
        let terms = ["x", "x + z", "x * z + kind"][random.usize(..3)];
        let formula = format!("y ~ {terms} | {}", NAMES[..count].join(" + "));
        println!("seed {seed}: {formula} {request}");
        let absorbed = api.fit(with(&request, json!({"data": data, "formula": formula})));

        let left_out = warning(&absorbed, "separation").map(|found| numbers(&found["rows"]));
        separated += usize::from(left_out.is_some());
        let data = without_rows(&data, &left_out.unwrap_or_default());
        let formula = format!("y ~ {} + {terms}", NAMES[..count].join(" + "));
        let more = json!({"data": data, "formula": formula, "categorical": NAMES[..count]});
        let dummies = api.fit(with(&request, more));
        assert!(warning(&dummies, "separation").is_none());
        let slopes = absorbed["coefficients"].as_array().unwrap().len();
        for key in ["estimate", "std_error", "p_value"] {
            let all = column(&dummies, key);
            let all = all.as_array().unwrap();
            assert_close(&column(&absorbed, key), json!(all[all.len() - slopes..]), 1e-6);
        }
        let mut metrics = dummies["metrics"].clone();
        // The F test is of the terms alone, and ties in the ranking rest on rounding.
        let is_shared = |name: &str| !name.starts_with("f_") && name != "auc";
        metrics.as_object_mut().unwrap().retain(|name, _| is_shared(name));
        assert_close(&absorbed["metrics"], metrics, 1e-7);

        // Each column is shuffled by itself, which makes combinations that training did not see.
        let mut new = data.clone();
        NAMES[1..count].iter().for_each(|name| random.shuffle(new[name].as_array_mut().unwrap()));
        let [got, want] =
            [&absorbed, &dummies].map(|model| api.predict(model, json!({"data": new})));
        let nulls = numbers(means(&got)).iter().filter(|mean| mean.is_nan()).count();
        let flagged = warning(&want, "extrapolation").map_or(json!(0), |all| all["count"].clone());
        assert_eq!(json!(nulls), flagged);
        unconnected += usize::from(nulls > 0);
        for (got, want) in numbers(means(&got)).into_iter().zip(numbers(means(&want))) {
            assert!(got.is_nan() || (got - want).abs() < 1e-7 * (1.0 + want.abs()), "{got} {want}");
        }
    }
    assert!(unconnected > 10 && separated > 3, "{unconnected} {separated}");
}

#[test]
fn robust_errors_are_those_of_fixest() {
    let fixture: Value = serde_json::from_str(include_str!("../../fixtures/panels.json")).unwrap();
    let api = Api::new();
    for case in fixture["cases"].as_array().unwrap() {
        println!("{}", case["request"]);
        let model = api.fit(with(&case["request"], json!({"data": fixture["data"]})));
        assert_close(&model, case["answer"].clone(), 1e-6);
    }
}

/// Firms in a line, each joined to the next by one worker. Alternating projections would need
/// millions of sweeps.
#[test]
fn a_long_chain_of_firms_takes_few_iterations() {
    let (api, random, firms) = (Api::new(), &mut Rng::with_seed(1), 2_000);
    let pairs = (0..firms).flat_map(|firm| [(2 * firm, firm), (2 * firm + 1, firm)]);
    let movers = (1..firms).map(|firm| (2 * firm - 1, firm));
    let (worker, firm): (Vec<usize>, Vec<usize>) = pairs.clone().chain(pairs).chain(movers).unzip();
    let year: Vec<usize> = firm.iter().map(|_| random.usize(..3)).collect();
    let x: Vec<f64> = firm.iter().map(|&firm| firm as f64 / 100.0 + normal(random)).collect();
    let effect = |worker: usize, firm: usize| (worker as f64).sin() + firm as f64 / 10.0;
    let y = (0..x.len()).map(|at| 2.0 * x[at] + effect(worker[at], firm[at]) + year[at] as f64);
    let y: Vec<f64> = y.collect();
    let data = json!({"y": y, "x": x, "worker": worker, "firm": firm, "year": year});
    let model = api
        .fit(json!({"type": "linear", "target": "y", "absorb": ["worker", "firm", "year"], "data": data}));
    assert_close(&column(&model, "estimate"), json!([2.0]), 1e-12);
    assert_eq!(model["metrics"]["df_residual"], x.len() - 3 * firms - 2);
    assert!(model["iterations"].as_u64().unwrap() < 100, "{}", model["iterations"]);
    let far = api.predict(&model, json!({"x": 0, "worker": 0, "firm": firms - 1, "year": 0}));
    assert_close(&far["predictions"], json!([effect(0, firms - 1)]), 1e-8);
}

fn two_sets() -> Value {
    json!({
        "worker": ["a", "a", "a", "b", "b", "c", "c", "c", "d", "d"],
        "firm": [1, 2, 2, 1, 2, 3, 4, 4, 3, 4],
        "x": [1, 2, 4, 3, 1, 5, 2, 7, 4, 4],
        "y": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3],
    })
}

#[test]
fn unconnected_sets_give_no_prediction_across_them() {
    let api = Api::new();
    let model =
        api.fit(json!({"type": "linear", "formula": "y ~ . | worker + firm", "data": two_sets()}));
    let absorbed = json!([{"name": "worker", "levels": 4}, {"name": "firm", "levels": 4}]);
    assert_close(&model, json!({"absorbed": absorbed, "metrics": {"df_residual": 3}}), 0.0);
    let exported = api.get(&url(&model, "/export")).expect(200);
    let imported = api.post("/v1/models/import", exported.clone()).expect(201);
    let rows = json!({"worker": ["a", "a", "e"], "firm": [1, 3, 1], "x": [2, 2, 2]});
    let request = json!({"data": rows, "include": "contributions"});
    let answer = api.predict(&imported, request.clone());
    assert_eq!(answer["predictions"], api.predict(&model, request)["predictions"]);
    assert_eq!(warning(&answer, "unseen_level").unwrap()["rows"], json!([2, 3]));
    let parts = answer["contributions"][0].as_object().unwrap();
    let sum: f64 = parts.values().map(|part| part.as_f64().unwrap()).sum();
    assert!(parts.contains_key("effect(firm)"));
    assert_close(&answer["predictions"], json!([sum, null, null]), 1e-12);

    let evaluated = api.post(&url(&model, "/evaluate"), two_sets()).expect(200);
    assert_close(&evaluated["metrics"]["rmse"], model["metrics"]["rmse"].clone(), 1e-10);
    assert_eq!(api.post(&url(&model, "/report"), two_sets()).status, 200);
    let interval = json!({"data": rows, "interval": "confidence"});
    api.post(&url(&model, "/predict"), interval).problem(422, "invalid_option", &["absorb"]);

    let mut damaged = exported;
    damaged["model"]["predictor"]["absorbed"]["shifts"][0] = json!([0]);
    api.post("/v1/models/import", damaged).problem(422, "invalid_model", &["absorbed"]);
}

#[test]
fn evaluating_the_training_rows_gives_the_metrics_of_the_fit() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(4));
    for kind in ["poisson", "logistic"] {
        let data = table(random, kind, &[(0..200).map(|row| row % 4).collect()]);
        let model = api.fit(json!({"type": kind, "formula": "y ~ x | a", "data": data}));
        let evaluated = api.post(&url(&model, "/evaluate"), json!({"data": data})).expect(200);
        assert_close(&model["metrics"], evaluated["metrics"].clone(), 1e-8);
    }
}

#[test]
fn terms_that_the_effects_fit_are_collinear() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(2));
    let levels =
        vec![(0..200).map(|row| row / 5).collect(), (0..200).map(|_| random.usize(..7)).collect()];
    for kind in ["linear", "poisson"] {
        let mut data = table(random, kind, &levels);
        let age =
            (0..200).map(|row| 1e6 + 0.1 * levels[1][row] as f64 - 0.3 * levels[0][row] as f64);
        let age: Vec<f64> = age.collect();
        let mixed = age.iter().zip(numbers(&data["x"])).map(|(age, x)| age + x);
        (data["mixed"], data["age"]) = (mixed.collect(), json!(age));
        let fit = |formula| {
            api.post("/v1/models", json!({"type": kind, "formula": formula, "data": data}))
        };
        let (model, plain) = (
            fit("y ~ age + x + mixed + z | a + b").expect(201),
            fit("y ~ x + z | a + b").expect(201),
        );
        let [x, z] = numbers(&column(&plain, "estimate"))[..] else { panic!() };
        assert_close(&column(&model, "estimate"), json!([null, x, null, z]), 1e-8);
        assert_eq!(warning(&model, "collinear").unwrap()["columns"], json!(["age", "mixed"]));
        fit("y ~ age | a + b").problem(422, "not_enough_data", &["vary within"]);
    }
}

#[test]
fn rows_without_a_finite_fit_are_left_out() {
    let api = Api::new();
    let data = json!({
        "firm": [1, 1, 1, 1, 2, 2, 2, 2, 3, 3],
        "x": [1, 2, 3, 4, 1, 3, 2, 5, 1, 2],
        "rare": [0, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        "y": [1, 3, 2, 0, 2, 4, 0, 7, 0, 0],
    });
    let request = json!({"type": "poisson", "formula": "y ~ x + rare | firm", "data": data});
    let model = api.fit(request.clone());
    assert_eq!(warning(&model, "separation").unwrap()["rows"], json!([4, 9, 10]));
    assert_eq!((&model["rows"]["used"], &column(&model, "estimate")[1]), (&json!(7), &Value::Null));
    let answer = api.predict(&model, json!({"firm": 3, "x": 1, "rare": 0}));
    assert_eq!(answer["predictions"], json!([null]));
    let strict = with(&request, json!({"strict": true}));
    api.post("/v1/models", strict).problem(422, "separation", &["no events"]);
}

#[test]
fn what_cannot_be_absorbed_is_refused() {
    let api = Api::new();
    let request = json!({"type": "linear", "formula": "y ~ x | firm", "data": two_sets()});
    for (more, code, mention) in [
        (json!({"penalty": "ridge"}), "invalid_option", "unpenalised"),
        (json!({"type": "multinomial"}), "invalid_option", "absorb applies"),
        (json!({"covariance": "hc3"}), "invalid_option", "leverage"),
        (json!({"folds": 2}), "invalid_option", "Cross-validation"),
        (json!({"formula": "y ~ 1 | firm"}), "invalid_option", "at least one term"),
        (json!({"formula": "y ~ x | y"}), "invalid_option", "cannot also be absorbed"),
        (json!({"formula": "y ~ x | firm:worker"}), "invalid_formula", "combination"),
        (json!({"formula": "y ~ x |"}), "invalid_formula", "name the columns"),
        (json!({"formula": "y ~ x | plant"}), "unknown_column", "plant"),
    ] {
        api.post("/v1/models", with(&request, more)).problem(422, code, &[mention]);
    }
    let firm: Vec<usize> = (0..12_000).map(|row| row / 2).collect();
    let wide = json!({"formula": "y ~ factor(firm)", "data": {"y": firm, "firm": firm}});
    api.post("/v1/models", with(&request, wide)).problem(422, "too_many_terms", &["absorb"]);
}

/// Its covariance is kept in a compact form, which must say what the whole matrix does.
#[test]
fn a_large_ordinary_category_is_small_and_exact() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(3));
    let mut data = table(random, "linear", &[(0..900).map(|row| row % 150).collect()]);
    data["far"] = numbers(&data["z"]).iter().map(|z| z + 1e4).collect();
    data["twice"] = numbers(&data["x"]).iter().map(|x| 2.0 * x).collect();
    let request = json!({"type": "linear", "weights": "w", "data": data});
    let fit = |formula: &str| api.fit(with(&request, json!({"formula": formula})));
    let model = fit("y ~ x + twice + factor(a) + far + kind");
    assert!(api.get(&url(&model, "/export")).body.len() < 40_000);

    let (errors, absorbed) = (numbers(&column(&model, "std_error")), fit("y ~ x + far + kind | a"));
    let slopes = [&errors[1..2], &errors[152..]].concat();
    assert_close(&json!(slopes), column(&absorbed, "std_error"), 1e-9);
    let matrix =
        &api.get(&url(&model, "?include=covariance_matrix")).expect(200)["covariance_matrix"];
    let diagonal = (0..errors.len()).map(|at| matrix[at][at].as_f64().map(f64::sqrt));
    assert_close(&diagonal.collect(), json!(errors), 1e-11);

    let unexplained = |model: &Value| 1.0 - model["metrics"]["r_squared"].as_f64().unwrap();
    let f = |smaller: f64, df: f64| json!((smaller / unexplained(&model) - 1.0) * 744.0 / df);
    let tests = &model["term_tests"];
    assert_close(&tests[0]["statistic"], f(unexplained(&fit("y ~ x + far + kind")), 149.0), 1e-9);
    assert_close(&tests[1]["statistic"], f(unexplained(&fit("y ~ x + far | a")), 4.0), 1e-9);
    assert_close(&model["metrics"]["f_statistic"], f(1.0, 155.0), 1e-9);
    let leverage = api.post(&url(&model, "/diagnose"), data.clone()).expect(200);
    assert_close(&json!(numbers(&leverage["leverage"]).iter().sum::<f64>()), json!(156), 1e-10);
}

/// Few rows for each worker and a steep slope leave many rows all but certain, and some separated.
#[test]
fn nearly_certain_rows_do_not_stall_a_fit() {
    let api = Api::new();
    for (seed, link) in [(1, "logit"), (2, "probit")] {
        let random = &mut Rng::with_seed(seed);
        let (x, effects) = (normals(random, 3_000), normals(random, 700));
        let worker: Vec<usize> = (0..x.len()).map(|row| row / 5).collect();
        let firm =
            |worker| if random.usize(..10) == 0 { random.usize(..100) } else { worker % 100 };
        let firm: Vec<usize> = worker.iter().copied().map(firm).collect();
        let score = |row: usize| 4.0 * x[row] + effects[worker[row]] + effects[600 + firm[row]];
        let y: Vec<u8> = (0..x.len()).map(|row| outcome(random, score(row))).collect();
        let data = json!({"y": y, "x": x, "worker": worker, "firm": firm});
        let formula = "y ~ x | worker + firm";
        let model =
            api.fit(json!({"type": "logistic", "link": link, "formula": formula, "data": data}));
        assert!(warning(&model, "not_enough_data").is_some());
        if link == "logit" {
            // At the maximum, the residuals of the fitted rows are orthogonal to the feature.
            let fitted = numbers(means(&api.predict(&model, json!({"data": data}))));
            let parts = (0..x.len()).map(|row| x[row] * (f64::from(y[row]) - fitted[row]));
            let gradient: f64 = parts.filter(|part| !part.is_nan()).sum();
            assert!(gradient.abs() < 1e-6, "{gradient}");
        }
    }
}

/// Each of two towns trades only within itself, but for one sale from the first to the second that
/// did not happen. Nothing bounds how unlikely such a sale is.
#[test]
fn a_row_that_only_effects_set_apart_is_left_out() {
    let data = json!({
        "from": ["a", "a", "a", "b", "b", "b", "a"],
        "to": ["a", "a", "a", "b", "b", "b", "b"],
        "x": [1, 2, 3, 1, 2, 4, 2],
        "y": [1, 0, 3, 2, 4, 3, 0],
    });
    let model =
        Api::new().fit(json!({"type": "poisson", "formula": "y ~ x | from + to", "data": data}));
    assert_eq!(warning(&model, "separation").unwrap()["rows"], json!([7]));
    assert_eq!(model["metrics"]["df_residual"], 3);
}

#[test]
fn a_term_that_is_constant_within_a_worker_is_collinear_under_any_weights() {
    let api = Api::new();
    for (seed, kind) in (0..24).zip(["linear", "poisson", "gamma"].into_iter().cycle()) {
        let (mut random, rows) = (Rng::with_seed(seed), 120);
        let worker: Vec<usize> = (0..rows).map(|row| row / 4).collect();
        let mut drawn = |from: std::ops::Range<u8>| {
            (0..rows).map(|_| random.u8(from.clone())).collect::<Vec<_>>()
        };
        let data = json!({
            "y": drawn(1..30), "x": drawn(0..9), "w": drawn(1..8), "year": drawn(0..5), "worker": worker,
            "schooling": worker.iter().map(|at| 9.1 + (at % 7) as f64).collect::<Vec<_>>(),
        });
        let [absorbed, dummies] =
            ["y ~ x + schooling | worker + year", "y ~ x + factor(worker) + factor(year)"].map(
                |formula| {
                    api.fit(json!({"type": kind, "formula": formula, "weights": "w", "data": data}))
                },
            );
        assert_eq!(warning(&absorbed, "collinear").unwrap()["columns"], json!(["schooling"]));
        for key in ["estimate", "std_error"] {
            assert_close(&column(&absorbed, key), json!([column(&dummies, key)[1], null]), 1e-6);
        }
    }
}
