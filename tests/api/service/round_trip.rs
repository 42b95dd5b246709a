//! Whatever is acknowledged opens again: after a restart, and as an import of its export.
//!
//! Every kind of fit is tried with random options on columns of random scales. To cover a new
//! type or method, add it to `kinds`; to cover a new option, add it to `extras`.

use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::tempdir;

use super::process::Server;
use super::scaled;
use crate::harness::{Api, assert_close, url, with};

const ROWS: usize = 24;
const FITS_OF_A_KIND: usize = 6;
/// Powers of ten, out to and past the limits of what is fitted.
const SCALES: [i32; 13] = [-300, -160, -119, -60, -9, 0, 0, 0, 9, 60, 110, 139, 300];

/// Each is a complete request for the columns of `table`.
fn kinds() -> Vec<Value> {
    let identity = |row| (0..ROWS).map(|column| f64::from(row == column)).collect::<Vec<_>>();
    let identity: Vec<_> = (0..ROWS).map(identity).collect();
    let linear = json!({"type": "linear", "formula": "y ~ a + b + g"});
    let line = json!({"type": "linear", "formula": "y ~ a", "method": "perpendicular"});
    let logistic = json!({"type": "logistic", "formula": "z ~ a + b + g"});
    let multinomial = json!({"type": "multinomial", "formula": "class ~ a + b"});
    let mut kinds = vec![
        with(&linear, json!({"method": "least_absolute"})),
        with(&linear, json!({"method": "quantile", "quantile": 0.8})),
        with(&linear, json!({"method": "huber"})),
        with(&linear, json!({"sigma": "s"})),
        with(&linear, json!({"error_covariance": identity})),
        with(&linear, json!({"formula": "log(size) ~ poly(a, 3) + b:g + I(a * b)"})),
        with(&linear, json!({"formula": "y ~ a + twin + constant + gap + day"})),
        with(&linear, json!({"formula": "y ~ factor(row)"})),
        with(&linear, json!({"formula": "y ~ 1"})),
        with(&linear, json!({"formula": "log1p(size) ~ ns(a, 3) + bs(b, 4) + scale(gap)"})),
        json!({"type": "nonlinear", "formula": "y ~ p + q * a + p^3 * b", "start": {"p": 1, "q": 1}}),
        json!({"type": "linear", "target": "y", "features": ["a", "firm"], "categorical": ["firm"]}),
        json!({"type": "linear", "target": "y", "exclude": ["z", "class", "cut", "row", "size"]}),
        with(&line, json!({"variance_ratio": 4})),
        with(&line, json!({"sigma": "s", "sigma_x": "s"})),
        with(&logistic, json!({"method": "firth"})),
        with(&logistic, json!({"method": "gradient_ascent", "max_iterations": 20})),
        with(&logistic, json!({"formula": "cut ~ a"})),
        with(&multinomial, json!({"method": "firth"})),
        line,
    ];
    kinds.extend([
json!({"type": "poisson", "formula": "z ~ a + g", "exposure": "s", "dispersion": "estimate"}),
json!({"type": "poisson", "formula": "cut ~ a + offset(log(n))", "penalty": "lasso", "folds": 2}),
json!({"type": "negative_binomial", "formula": "I(row^2) ~ a + g"}),
json!({"type": "gamma", "formula": "size ~ a + g", "link": "inverse"}),
json!({"type": "tweedie", "formula": "size ~ a + b", "power": 1.2}),
json!({"type": "logistic", "formula": "cbind(firm, n) ~ a + g"}),
]);
    for base in [linear, logistic, multinomial] {
        let penalised = |penalty| with(&base, json!({"penalty": penalty, "folds": 2}));
        kinds.extend(["ridge", "lasso", "elastic_net"].map(penalised));
        kinds.push(base);
    }
    kinds
}

/// Options to add to any kind. Those that do not apply to it are refused, and then left out.
fn extras(random: &mut Rng) -> Vec<Value> {
    vec![
        json!({"intercept": false}),
        json!({"missing": "impute"}),
        json!({"reference": ["g:g1"]}),
        json!({"weights": "s"}),
        json!({"frequency": "n"}),
        json!({"offset": "b"}),
        json!({"covariance": random.choice(["hc0", "hc1", "hc2", "hc3"])}),
        json!({"cluster": random.choice(["firm", "firm,n"])}),
        json!({"covariance": "hac", "time": "a"}),
        json!({"by": "n"}),
        json!({"confidence": random.choice([1e-300, 0.5, 1.0 - 1e-16])}),
        json!({"link": random.choice(["probit", "cloglog", "cauchit"])}),
        json!({"threshold": random.choice([0.0, 0.3, 1.0]), "positive_class": "0"}),
        json!({"alpha": random.choice([0.0, 1e-300, 0.1, 1e100])}),
        json!({"l1_ratio": random.choice([0.0, 1e-300, 0.9])}),
        json!({"standardize": false}),
        json!({"variance_ratio": scale(random)}),
        json!({"learning_rate": scale(random)}),
        json!({"max_iterations": 1, "tolerance": 0.5}),
        json!({"folds": 3, "seed": 7}),
        json!({"folds": null, "fold_column": "n"}),
        json!({"na_values": ["g2"], "strict": false}),
    ]
}

fn scale(random: &mut Rng) -> f64 {
    10f64.powi(random.choice(SCALES).unwrap())
}

/// With `is_extreme`, the numeric columns have scales of their own, and may lie far from zero.
fn table(random: &mut Rng, is_extreme: bool) -> Value {
    let mut scale = || if is_extreme && random.u8(..3) > 0 { scale(random) } else { 1.0 };
    let [of_a, of_b, of_y, of_s] = [scale(), scale(), scale(), scale().powf(0.15)];
    let shift = if is_extreme && random.bool() { 1e7 } else { 0.0 };
    let record = |row: usize| {
        let [a, b, noise] = [(); 3].map(|()| 2.0 * random.f64() - 1.0);
        json!({
            "a": (a + shift) * of_a, "twin": 2.0 * (a + shift) * of_a, "b": b * of_b,
            "gap": (!row.is_multiple_of(5)).then_some(b * b * of_b), "constant": of_b,
            "day": format!("2024-03-{:02}", random.u8(1..29)), "row": row,
            "g": format!("g{}", row % 3), "firm": row % 4, "n": 1 + row % 2,
            "s": (0.5 + random.f64()) * of_s, "y": (a - b + noise) * of_y,
            "z": u8::from(a + 3.0 * noise > 0.0), "cut": u8::from(a > 0.0),
            "size": (3.0 + a + noise) * of_y, "class": format!("c{}", row / 2 % 3),
        })
    };
    (0..ROWS).map(record).collect()
}

/// A model as it was acknowledged, with what it was asked and what it answered.
struct Fitted {
    request: Value,
    model: Value,
    answers: Vec<(u16, String)>,
}

/// All that the model tells, without its id.
fn answers(api: &Api, model: &Value, rows: &Value) -> Vec<(u16, String)> {
    let scored = ["/predict", "/predict?interval=confidence", "/diagnose"];
    let replies = scored.map(|route| api.post(&url(model, route), rows.clone()));
    let id = model["id"].as_str().unwrap();
    let replies = replies.into_iter().chain([api.get(&url(model, "/export"))]);
    replies.map(|reply| (reply.status, reply.text().replace(id, ""))).collect()
}

/// `None` if the table is refused.
fn fit(api: &Api, request: &Value, mut extras: Vec<Value>) -> Option<Fitted> {
    loop {
        let request =
            extras.iter().fold(request.clone(), |request, extra| with(&request, extra.clone()));
        let reply = api.post("/v1/models", request.clone());
        if reply.status == 201 {
            let model = reply.expect(201);
            return Some(Fitted {
                answers: answers(api, &model, &request["data"]),
                request,
                model,
            });
        }
        assert_eq!(reply.status, 422, "{} for {request}", reply.text());
        // The store's own refusal is its last defence, which no fit should need.
        assert!(!reply.text().contains("cannot be stored"), "{} for {request}", reply.text());
        extras.pop()?;
    }
}

#[test]
fn every_acknowledged_model_opens_and_imports_unchanged() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    let (server, random) = (Server::on(&store), &mut Rng::with_seed(12));
    let mut fitted = Vec::new();
    for kind in kinds() {
        let before = fitted.len();
        for round in 0..scaled(FITS_OF_A_KIND) {
            let request = with(&kind, json!({"data": table(random, round % 4 > 0)}));
            let mut extras = extras(random);
            random.shuffle(&mut extras);
            extras.truncate(round % 5);
            fitted.extend(fit(&server.api, &request, extras));
        }
        assert!(fitted.len() > before, "{kind} was never fitted");
    }
    // Chance may have missed an option, so each also goes with the first kind that takes it.
    for extra in extras(random) {
        let extra = with(&extra, json!({"data": table(random, false)}));
        let taken =
            kinds().iter().find_map(|kind| fit(&server.api, &with(kind, extra.clone()), vec![]));
        fitted.push(taken.unwrap_or_else(|| panic!("no kind takes {extra}")));
    }
    drop(server);

    let server = Server::on(&store);
    let api = &server.api;
    for Fitted { request, model, answers: before } in &fitted {
        let shown = api.get(&url(model, ""));
        assert!(
            shown.status == 200 && shown.expect(200) == *model,
            "{} for {request}",
            shown.text()
        );
        let imported = api.upload("/v1/models/import", api.get(&url(model, "/export")).body);
        assert_eq!(imported.status, 201, "{} for {request}", imported.text());
        for copy in [model, &imported.expect(201)] {
            assert_eq!(&answers(api, copy, &request["data"]), before, "{request}");
        }
    }
}

/// Release 0.1.0 wrote this lasso, whose chosen alpha is past the bound on a given one.
#[test]
fn a_model_that_the_release_stored_and_could_not_open_opens() {
    const DOCUMENT: &str = include_str!("../../fixtures/store/large_alpha.json");
    const ID: &str = "0198c5a2-7d3e-7b10-9f4e-3c1d2a6b8e55";
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    std::fs::write(&store, include_bytes!("../../fixtures/store/version_1.db")).unwrap();
    let row = (ID, crc32fast::hash(DOCUMENT.as_bytes()), DOCUMENT);
    let insert = "INSERT INTO regressd_models VALUES (?, '', ?, ?)";
    rusqlite::Connection::open(&store).unwrap().execute(insert, row).unwrap();

    let server = Server::on(&store);
    for model in [json!({"id": ID}), server.api.upload("/v1/models/import", DOCUMENT).expect(201)] {
        let expected = json!({"predictions": [2.5609729189757978e110, 6.936594783584708e110]});
        assert_close(&server.api.predict(&model, json!({"x": [2.5, 7]})), expected, 0.0);
    }
}
