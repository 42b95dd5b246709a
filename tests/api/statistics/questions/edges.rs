//! Where a question has no answer, and where two ways of asking must give the same.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{REFERENCE, compare, fit, rows};
use crate::harness::{Api, assert_close, url};
use crate::statistics::{column, normals, numbers, outcome, warning, with};

#[test]
fn only_separated_terms_are_profiled_unasked() {
    let api = Api::new();
    let model = fit(&api, "logistic", "won ~ x + rare", json!({}));
    assert_eq!(column(&model, "interval"), json!(["wald", "wald", "profile"]));
    let asked = fit(&api, "logistic", "won ~ x + rare", json!({"intervals": "profile"}));
    assert_eq!(model["coefficients"][2], asked["coefficients"][2]);
    let wald = fit(&api, "logistic", "won ~ x + rare", json!({"intervals": "wald"}));
    assert_eq!(column(&wald, "interval"), json!(["wald", "wald", "wald"]));
    let text = api.get_as(&url(&model, ""), "text/plain");
    assert!(text.text().contains("profile likelihood"), "{}", text.text());

    let level: Vec<String> = (0..90).map(|row| format!("l{:02}", (row / 2).min(24))).collect();
    let y: Vec<bool> = (0..90).map(|row| !(2..48).contains(&row) && row % 2 == 0).collect();
    let model = api.fit(json!({"type": "logistic", "x": level, "y": y}));
    let kinds = column(&model, "interval");
    assert_eq!(kinds.as_array().unwrap().iter().filter(|kind| *kind == "profile").count(), 20);
}

/// Many rows start from those that move, and the same rows as counts do not.
#[test]
fn a_profile_is_the_same_with_and_without_its_shortcut() {
    let (api, mut random) = (Api::new(), Rng::with_seed(1));
    let x = normals(&mut random, 300);
    let noisy: Vec<u8> =
        (0..300).map(|row| outcome(&mut random, x[row]) * u8::from(row > 2)).collect();
    let rare: Vec<u8> = (0..300).map(|row| u8::from(row <= 2)).collect();
    let parted: Vec<u8> = x.iter().map(|x| u8::from(*x > 0.2)).collect();
    for (formula, y) in [("y ~ x + rare", noisy), ("y ~ x", parted)] {
        let options = json!({"type": "logistic", "formula": formula});
        let data = json!({"x": x, "rare": rare, "y": y, "n": vec![3; 300]});
        let counted = api.fit(with(&options, json!({"data": data, "frequency": "n"})));
        let data = json!({"x": x.repeat(3), "rare": rare.repeat(3), "y": y.repeat(3)});
        let repeated = api.fit(with(&options, json!({"data": data})));
        assert!(column(&repeated, "interval").as_array().unwrap().contains(&json!("profile")));
        for key in ["lower", "upper", "p_value"] {
            assert_close(&column(&repeated, key), column(&counted, key), 1e-4);
        }
    }
}

#[test]
fn profiles_need_a_likelihood() {
    let api = Api::new();
    for (more, cause) in [
        (json!({"covariance": "hc0"}), "classical errors"),
        (json!({"penalty": "ridge", "alpha": 1}), "no standard errors"),
        (json!({"absorb": ["shop"]}), "absorb"),
    ] {
        let options = json!({"type": "logistic", "formula": "won ~ x", "intervals": "profile"});
        api.post("/v1/models", rows(with(&options, more))).problem(422, "invalid_option", &[cause]);
    }
}

#[test]
fn an_effect_that_the_rows_do_not_determine_is_null() {
    let api = Api::new();
    let data = json!({
        "y": [1, 3, 2, 5, 4, 7, 9, 8], "a": [1, 2, 3, 4, 5, 6, 7, 9], "b": [2, 4, 6, 8, 10, 12, 14, 18],
        "g": ["p", "p", "p", "p", "q", "q", "r", "r"], "h": ["u", "v", "u", "v", "u", "v", "u", "u"],
    });
    let effects = |formula: &str, options: Value| {
        let model = api.fit(json!({"type": "linear", "formula": formula, "data": data}));
        let answer =
            api.post(&url(&model, "/effects"), with(&options, json!({"data": data}))).expect(200);
        assert!(warning(&answer, "collinear").is_some());
        let effects = answer["effects"].as_array().unwrap().iter();
        effects.map(|effect| effect["estimate"].is_number()).collect::<Vec<_>>()
    };
    assert_eq!(effects("y ~ a + b + h", json!({})), [false, false, true]);
    // No row has r with v.
    let by_h = json!({"by": "h", "features": "g"});
    assert_eq!(effects("y ~ g * h", by_h), [true, true, true, false]);
}

#[test]
fn a_column_that_is_a_number_and_levels_has_one_effect_which_predictions_confirm() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(4));
    let x = normals(random, 90);
    let y: Vec<usize> = (0..90).map(|row| random.usize(..4 + 3 * (row % 3))).collect();
    let days = json!(["13/01/2024", "14/01/2024", "20/01/2024"]);
    for (kind, values) in
        [("linear", json!([0, 1, 5])), ("poisson", days), ("poisson", json!([2, 3, null]))]
    {
        let at = |pick: &dyn Fn(usize) -> usize| json!({"x": x, "y": y, "t": Vec::from_iter((0..90).map(|row| &values[pick(row)]))});
        let data = at(&|row| row % 3);
        let fit = |formula| {
            api.fit(json!({"type": kind, "formula": formula, "missing": "impute", "data": data}))
        };
        let model = fit("y ~ x + x:scale(t) + factor(t)");
        let means = [0, 1, 2].map(|level| {
            numbers(&api.predict(&model, at(&|_| level))["predictions"]).iter().sum::<f64>() / 90.0
        });
        let answer = api.post(&url(&model, "/effects?features=t"), data.clone()).expect(200);
        let steps = [1, 2].map(|level| json!({"estimate": means[level] - means[0]}));
        assert_close(&answer["effects"], json!(steps), 1e-10);

        if values[2] == 5 {
            let (small, large) = (fit("y ~ x * t"), fit("y ~ x + x:t + factor(t)"));
            assert_eq!(
                compare(&api, &[&small, &large], json!({})).expect(200)["tests"][0]["df"],
                1
            );
        }

        let answer = api.post(&url(&fit("y ~ x + x:scale(t) | t"), "/effects"), data.clone());
        assert_close(&answer.expect(200)["effects"], json!([{"feature": "x"}]), 0.0);
    }
}

#[test]
fn effects_say_what_they_lack() {
    let api = Api::new();
    let effects = |model: &Value, more| api.post(&url(model, "/effects"), rows(more));
    for model in [
        fit(&api, "logistic", "won ~ x", json!({"penalty": "ridge", "alpha": 0.1})),
        fit(&api, "poisson", "visits ~ x | half", json!({})),
    ] {
        let answer = effects(&model, json!({})).expect(200);
        assert!(answer["effects"][0]["estimate"].as_f64().unwrap() > 0.0);
        assert_close(&answer["effects"], json!([{"std_error": null}]), 0.0);
        assert!(warning(&answer, "unbounded_interval").is_some());
    }
    let model = fit(&api, "linear", "y ~ x + I(x > 0) + g", json!({}));
    let answer = effects(&model, json!({"reference": "g:b"})).expect(200);
    assert_eq!(warning(&answer, "suspect_column").unwrap()["columns"], json!(["x"]));
    let back = -model["coefficients"][3]["estimate"].as_f64().unwrap();
    assert_close(
        &answer["effects"][1],
        json!({"level": "a", "reference": "b", "estimate": back}),
        1e-12,
    );
    effects(&model, json!({"features": "z"})).problem(422, "unknown_column", &["no feature"]);
    effects(&model, json!({"reference": "g:zz"})).problem(422, "invalid_option", &["g:zz"]);
}

#[test]
fn a_group_answers_as_its_own_fit_does() {
    let api = Api::new();
    let model = fit(&api, "linear", "y ~ x", json!({"by": "half"}));
    let slope = api.get(&url(&model, "?group=west")).expect(200)["coefficients"][1].take();
    let expected = json!([{"estimate": slope["estimate"], "upper": slope["upper"]}]);
    let answer = api.post(&url(&model, "/effects?group=west"), rows(json!({}))).expect(200);
    assert_close(&answer["effects"], expected.clone(), 1e-12);
    let asked = json!({"hypotheses": ["x"]});
    let answer = api.post(&url(&model, "/test?group=west"), asked.clone()).expect(200);
    assert_close(&answer["estimates"], expected, 1e-12);
    api.post(&url(&model, "/test"), asked).problem(422, "invalid_option", &["group"]);
}

#[test]
fn hypotheses_are_read_strictly() {
    let api = Api::new();
    let model = fit(&api, "linear", "y ~ x + z + flag + g + I(2 * x)", json!({}));
    let test = |all: &[&str]| api.post(&url(&model, "/test"), json!({"hypotheses": all}));
    let joint = |all: &[&str]| test(all).expect(200)["joint"].take();
    assert_close(
        &joint(&["x = z", "z = flag", "x = flag"]),
        joint(&["x - z", "-(flag - z) = 0"]),
        1e-9,
    );
    for (all, cause) in [
        (&["x = 1", "x = 2"][..], "contradict"),
        (&["x * z = 0"], "linear"),
        (&["x / 0"], "divides by zero"),
        (&["x = x"], "says nothing"),
        (&["g[a] = 0"], "g[b]"),
        (&["x > 0"], "one equation"),
        (&["xz = 0"], "coefficients are"),
        (&["(x = 0"], "missing"),
        (&[], "hypotheses must list"),
    ] {
        test(all).problem(422, "invalid_option", &[cause]);
    }
    test(&["I(2*x) = 0"]).problem(422, "collinear", &["I(2 * x)"]);
    test(&[&"(".repeat(5000)]).problem(422, "invalid_option", &["deeply"]);

    let data = json!({"a": [1, 2, 3, 5, 4], "b": [2, 1, 5, 3, 3], "a-b": [0, 1, 1, 7, 2], "y": [1, 2, 4, 3, 9]});
    let model = api.fit(json!({"type": "linear", "target": "y", "data": data}));
    let test = |text: &str| api.post(&url(&model, "/test"), json!({"hypotheses": [text]}));
    test("a-b = 0").problem(422, "invalid_option", &["back-ticks"]);
    test("`a-b` = a - b").expect(200);
}

#[test]
fn models_that_are_not_nested_are_refused() {
    let api = Api::new();
    let (small, none) = (fit(&api, "logistic", "won ~ x", json!({})), json!({}));
    let mut shifted = REFERENCE["data"].clone();
    shifted["x"][7] = json!(0.123);
    for (formula, more, cause) in [
        ("won ~ z + flag", &none, "not nested"),
        ("won ~ I(x^3) + flag", &none, "not nested"),
        ("won ~ I(2 * x)", &none, "the same model"),
        ("won ~ x + z", &json!({"link": "probit"}), "link"),
        ("won ~ x + z", &json!({"weights": "w"}), "weights"),
        ("won ~ x + z", &json!({"data": shifted}), "\"x\" differs"),
        ("won ~ x + z", &json!({"penalty": "lasso", "alpha": 0.01}), "no standard errors"),
        ("won ~ x + rare", &none, "Firth"),
    ] {
        let other = fit(&api, "logistic", formula, more.clone());
        compare(&api, &[&small, &other], Value::Null).problem(422, "invalid_option", &[cause]);
    }
    compare(&api, &[&small], Value::Null).problem(422, "invalid_option", &["models="]);
    let other = fit(&api, "linear", "y ~ x", none);
    compare(&api, &[&small, &other], rows(json!({}))).problem(422, "invalid_option", &["columns"]);
}

#[test]
fn a_holdout_uses_the_rows_that_all_can_score() {
    let api = Api::new();
    let [a, b] =
        ["won ~ x", "won ~ z + g"].map(|formula| fit(&api, "logistic", formula, json!({})));
    let (mut gappy, mut shared) = (REFERENCE["data"].clone(), REFERENCE["data"].clone());
    (gappy["x"][0], gappy["z"][1], gappy["g"][2]) = (Value::Null, Value::Null, json!("new"));
    for cells in shared.as_object_mut().unwrap().values_mut() {
        cells.as_array_mut().unwrap().drain(..3);
    }
    let answer = compare(&api, &[&a, &b], gappy).expect(200);
    assert_eq!(answer["rows"], json!({"received": 160, "used": 157}));
    assert_eq!(answer["models"], compare(&api, &[&a, &b], shared.clone()).expect(200)["models"]);
    let alone = api.post(&url(&a, "/evaluate"), shared.clone()).expect(200);
    assert_eq!(answer["models"][0]["metrics"], alone["metrics"]);

    // A row that counts twice is two rows.
    let counted = with(&shared, json!({"n": vec![2; 157]}));
    let counted = compare(&api, &[&a, &b], json!({"data": counted, "frequency": "n"})).expect(200);
    for cells in shared.as_object_mut().unwrap().values_mut() {
        cells.as_array_mut().unwrap().extend_from_within(..);
    }
    assert_close(
        &counted["models"],
        compare(&api, &[&a, &b], shared).expect(200)["models"].take(),
        1e-9,
    );
}

#[test]
fn nesting_is_judged_at_the_thresholds_and_knots_of_a_skewed_column() {
    let (api, mut random) = (Api::new(), Rng::with_seed(3));
    let x: Vec<f64> = normals(&mut random, 500).iter().map(|z| (3.0 + 2.5 * z).exp()).collect();
    let k: Vec<u8> = (0..500).map(|_| random.u8(1..=5)).collect();
    let data =
        json!({"x": x, "k": k, "z": normals(&mut random, 500), "y": normals(&mut random, 500)});
    let answer = |terms: [&str; 2]| {
        let [small, large] =
            terms.map(|terms| fit(&api, "linear", &format!("y ~ {terms}"), json!({"data": data})));
        compare(&api, &[&small, &large], Value::Null)
    };
    for terms in [
        ["I(x > 5)", "I(x > 10) + z"],
        ["I(log(x) > 1)", "I(log(x) > 2) + z"],
        ["pmin(x, 5)", "pmin(x, 10) + z"],
        ["ns(z, 2)", "ns(z, 5)"],
        ["bs(x, 4)", "bs(x, 5)"],
        ["I(k >= 3)", "I(k > 3) + z"],
        ["I(k == 3)", "k + z"],
    ] {
        println!("{terms:?}");
        answer(terms).problem(422, "invalid_option", &["not nested"]);
    }
    for (terms, df) in [
        (["x", "ns(x, 3)"], 2),
        (["ns(x, 2)", "ns(x, 4)"], 2),
        (["I(x > 5)", "I(x <= 5) + z"], 1),
        (["log(x)", "poly(log(x), 3)"], 2),
    ] {
        println!("{terms:?}");
        assert_close(&answer(terms).expect(200)["tests"][0]["df"], json!(df), 0.0);
    }
}

#[test]
fn a_curves_effects_undo_its_targets_transform() {
    let api = Api::new();
    let data =
        json!({"x": [1, 2, 3, 4, 5, 6], "on": [0, 1, 1, 0, 0, 1], "y": [12, 19, 35, 52, 95, 150]});
    let line = fit(&api, "linear", "log(y) ~ x + on", json!({"data": data}));
    let curve = fit(
        &api,
        "nonlinear",
        "log(y) ~ a + b * x + c * on",
        json!({"data": data, "start": ["a", "b", "c"]}),
    );
    let [line, curve] = [line, curve]
        .map(|model| api.post(&url(&model, "/effects"), json!({"data": data})).expect(200));
    assert_close(&curve["effects"], line["effects"].clone(), 1e-6);
}

#[test]
fn quantiles_differ_in_their_loss_only_where_they_are_the_same() {
    let api = Api::new();
    let [first, second, other] =
        [("y ~ x", 0.8), ("y ~ x + z", 0.8), ("y ~ x + z", 0.3)].map(|(formula, at)| {
            fit(&api, "linear", formula, json!({"method": "quantile", "quantile": at}))
        });
    let models = &compare(&api, &[&first, &second, &other], rows(json!({}))).expect(200)["models"];
    assert!(models[2]["differences"].get("quantile_loss").is_none());
    let y = numbers(&REFERENCE["data"]["y"]);
    let losses = |model: &Value| -> Vec<f64> {
        let predictions = numbers(&api.predict(model, REFERENCE["data"].clone())["predictions"]);
        y.iter().zip(predictions).map(|(y, at)| (0.8 * (y - at)).max(0.2 * (at - y))).collect()
    };
    let gains: Vec<f64> = losses(&second).iter().zip(losses(&first)).map(|(a, b)| a - b).collect();
    let (count, mean) = (y.len() as f64, gains.iter().sum::<f64>() / y.len() as f64);
    let squares: f64 = gains.iter().map(|gain| (gain - mean).powi(2)).sum();
    let wanted = json!({"estimate": mean, "std_error": (squares / (count - 1.0) / count).sqrt()});
    assert_close(&models[1]["differences"]["quantile_loss"], wanted, 1e-9);
}

#[test]
fn complete_separation_gives_the_same_profiles_from_its_boundary_and_a_sample() {
    let (api, mut random) = (Api::new(), Rng::with_seed(2));
    let (x, z) = (normals(&mut random, 450), normals(&mut random, 450));
    let y: Vec<bool> = x.iter().zip(&z).map(|(x, z)| x + 0.05 * z > 0.2).collect();
    let fit = |data: Value| {
        let frequency = data.get("n").map(|_| "n");
        api.fit(json!({"type": "logistic", "formula": "y ~ x + z", "frequency": frequency, "data": data}))
    };
    // Counted rows are too few for any shortcut.
    let counted = fit(json!({"x": x, "z": z, "y": y, "n": vec![60; 450]}));
    let repeated = fit(json!({"x": x.repeat(60), "z": z.repeat(60), "y": y.repeat(60)}));
    assert_eq!(column(&repeated, "interval"), json!(["wald", "profile", "profile"]));
    assert_eq!(column(&repeated, "p_value")[1], 0.0);
    for key in ["lower", "upper", "p_value"] {
        assert_close(&column(&repeated, key), column(&counted, key), 1e-4);
    }
}

#[test]
fn effects_leave_out_the_rows_that_have_no_prediction() {
    let api = Api::new();
    let (x, y) = ([1, 2, 3, 4, 5], [1.1, 1.2, 1.8, 2.4, 5.2]);
    let model = api.fit(json!({"type": "gamma", "link": "inverse", "x": x, "y": y}));
    let effects = |x: Value| api.post(&url(&model, "/effects"), json!({"x": x})).expect(200);
    let (both, alone) = (effects(json!([2, 7])), effects(json!([2])));
    assert!(warning(&both, "no_solution").is_some(), "{both}");
    assert_eq!(both["effects"], alone["effects"]);
    assert_close(&both["effects"], json!([{"estimate": 0.321, "std_error": 0.0106}]), 1e-2);
}

/// The reference is what `predict` gives with the feature moved.
#[test]
fn an_offset_that_is_made_of_a_feature_changes_with_it() {
    const STEP: f64 = 1e-5;
    let api = Api::new();
    let (z, on) =
        ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 2.0, 4.0], [0, 1, 1, 0, 1, 0, 0, 1].map(f64::from));
    let data = json!({"z": z, "on": on, "y": [2, 4, 5, 7, 8, 9, 3, 9]});
    for options in [
        json!({"type": "poisson", "formula": "y ~ z + on + offset(log(z + on))"}),
        json!({"type": "poisson", "formula": "y ~ z + on", "exposure": "z"}),
        json!({"type": "gamma", "formula": "y ~ z + factor(on)", "exposure": "z * (2 - on)"}),
        json!({"type": "linear", "formula": "y ~ z * on", "offset": "z^2 * on"}),
    ] {
        let model = api.fit(with(&options, json!({"data": data})));
        let mean = |z: [f64; 8], on: [f64; 8]| {
            let answer = api.predict(&model, json!({"data": {"z": z, "on": on}}));
            numbers(&answer["predictions"]).iter().sum::<f64>() / 8.0
        };
        let slope = (mean(z.map(|z| z + STEP), on) - mean(z.map(|z| z - STEP), on)) / (2.0 * STEP);
        let step = mean(z, [1.0; 8]) - mean(z, [0.0; 8]);
        let answer = api.post(&url(&model, "/effects"), json!({"data": data})).expect(200);
        assert_close(&answer["effects"], json!([{"estimate": slope}, {"estimate": step}]), 1e-7);
    }
}
