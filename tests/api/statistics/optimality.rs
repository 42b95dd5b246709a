//! Penalised fits on dependent columns, against an exact solver and the optimality conditions.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{column, normal, normals, numbers, outcome, with};
use crate::harness::{Api, assert_close};

type Columns = Vec<Vec<f64>>;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| value - mean).collect()
}

fn deviation(values: &[f64]) -> f64 {
    (dot(&centred(values), &centred(values)) / values.len() as f64).sqrt()
}

fn by_rows(columns: &Columns) -> Value {
    (0..columns[0].len()).map(|row| columns.iter().map(|x| x[row]).collect::<Value>()).collect()
}

/// Random columns, of which the last are a total, multiples, a set of dummies or a mean.
fn dependent(random: &mut Rng, (rows, width): (usize, usize), kind: usize) -> Columns {
    let mut x: Columns = (0..width).map(|_| normals(random, rows)).collect();
    let mixed = |a: f64, b: f64| x[0].iter().zip(&x[1]).map(|(x0, x1)| a * x0 + b * x1).collect();
    let dummy = |level: usize| (0..rows).map(|row| f64::from(row % 3 == level)).collect();
    let last: Columns = match kind % 4 {
        0 => vec![mixed(1.0, 1.0)],
        1 => vec![mixed(-3.0, 0.0), mixed(1.0, 0.0)],
        2 => vec![dummy(2), dummy(1), dummy(0)],
        _ => vec![mixed(0.5, 0.5)],
    };
    x.truncate(width - last.len());
    [x, last].concat()
}

/// Two slopes, and an effect of the last column.
fn signal(x: &Columns, row: usize) -> f64 {
    x[0][row] + 0.7 * x[1][row] - 0.5 * x[x.len() - 1][row]
}

/// Gauss and Jordan's elimination on a positive definite system, whose last column is its right side.
fn solve(mut system: Columns) -> Option<Vec<f64>> {
    for at in 0..system.len() {
        let pivot = Some(system[at][at]).filter(|pivot| *pivot > 1e-9)?;
        let scaled: Vec<f64> = system[at].iter().map(|entry| entry / pivot).collect();
        for row in &mut system {
            let factor = row[at];
            row.iter_mut().zip(&scaled).for_each(|(entry, by)| *entry -= factor * by);
        }
        system[at] = scaled;
    }
    Some(system.iter().map(|row| row[row.len() - 1]).collect())
}

/// ½ bᵀ G b − bᵀ c + Σ `absolute` |b|, with any ridge in G.
struct Objective {
    gram: Columns,
    crossed: Vec<f64>,
    absolute: Vec<f64>,
}

impl Objective {
    fn at(&self, slopes: &[f64]) -> f64 {
        let part = |j: usize| {
            slopes[j] * (0.5 * dot(&self.gram[j], slopes) - self.crossed[j])
                + self.absolute[j] * slopes[j].abs()
        };
        (0..slopes.len()).map(part).sum()
    }

    /// Some minimum has independent columns, so it is the best of one solve for each set of signs.
    fn minimum(&self) -> f64 {
        let width = self.crossed.len();
        let with_signs = |code: usize| {
            let sign = |j: usize| (code / 3_usize.pow(j as u32) % 3) as f64 - 1.0;
            let used: Vec<usize> = (0..width).filter(|&j| sign(j) != 0.0).collect();
            let equation = |&j: &usize| {
                let right = self.crossed[j] - sign(j) * self.absolute[j];
                used.iter().map(|&k| self.gram[j][k]).chain([right]).collect()
            };
            let mut slopes = vec![0.0; width];
            let solved = solve(used.iter().map(equation).collect())?;
            used.iter().zip(solved).for_each(|(&j, slope)| slopes[j] = slope);
            Some(self.at(&slopes))
        };
        (0..3_usize.pow(width as u32)).filter_map(with_signs).fold(f64::INFINITY, f64::min)
    }
}

#[test]
fn a_linear_fit_is_the_best_of_every_set_of_signs() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(1));
    for case in 0..96 {
        let rows = [4, 6, 60][case % 3];
        let x = dependent(random, (rows, 6), case);
        let y: Vec<f64> = (0..rows).map(|row| 100.0 * signal(&x, row) + normal(random)).collect();
        let (alpha, standardize) = (10_f64.powi(random.i32(-4..=1)), random.bool());
        let ratio = [1.0, 1.0, 0.9][random.usize(..3)];
        let model = api.fit(json!({
            "type": "linear", "x": by_rows(&x), "y": y, "penalty": "elastic_net",
            "l1_ratio": ratio, "alpha": alpha, "standardize": standardize,
        }));

        let unit = |j: usize| if standardize { deviation(&x[j]) } else { 1.0 };
        let mean_product = |a: &[f64], b: &[f64]| dot(&centred(a), b) / rows as f64;
        let entry = |j: usize, k: usize| {
            mean_product(&x[j], &x[k]) + f64::from(j == k) * alpha * (1.0 - ratio) * unit(j).powi(2)
        };
        let objective = Objective {
            gram: (0..6).map(|j| (0..6).map(|k| entry(j, k)).collect()).collect(),
            crossed: x.iter().map(|x| mean_product(x, &y)).collect(),
            absolute: (0..6).map(|j| alpha * ratio * unit(j)).collect(),
        };
        let excess = objective.at(&numbers(&column(&model, "estimate"))[1..]) - objective.minimum();
        assert!(excess.abs() < 1e-9, "case {case} is {excess} from the minimum");
    }
}

/// Minus the derivative of a row's loss in each of its scores.
fn residuals(kind: &str, scores: &[f64], y: f64) -> Vec<f64> {
    let (rate, total) = (scores[0].exp(), 1.0 + scores.iter().map(|s| s.exp()).sum::<f64>());
    match kind {
        "linear" => vec![y - scores[0]],
        "poisson" => vec![y - rate],
        "gamma" => vec![y / rate - 1.0],
        "cloglog" => vec![if y > 0.0 { rate / rate.exp_m1() } else { -rate }],
        _ => (1..)
            .zip(scores)
            .map(|(class, s)| f64::from(y == f64::from(class)) - s.exp() / total)
            .collect(),
    }
}

#[test]
fn every_kind_of_fit_meets_its_optimality_conditions() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(2));
    for case in 0..72 {
        let kind =
            ["linear", "logistic", "cloglog", "multinomial", "poisson", "gamma"][case / 4 % 6];
        let (rows, width) = [(30, 120), (150, 8), (60, 50)][case / 24];
        let (mut x, scores) =
            (dependent(random, (rows, width), case), 1 + usize::from(kind == "multinomial"));
        let mut response = |score: f64| match kind {
            "linear" => score + normal(random),
            "poisson" => (0.5 * (score + normal(random))).exp().floor(),
            "gamma" => (0.5 * score + normal(random)).exp(),
            _ => (0..scores).map(|_| f64::from(outcome(random, score))).sum(),
        };
        let y: Vec<f64> = (0..rows).map(|row| response(signal(&x, row))).collect();
        let (alpha, ratio) = (10_f64.powi(random.i32(-4..=-1)), [1.0, 1.0, 0.5][case % 3]);
        let mut data: serde_json::Map<_, _> =
            x.iter().enumerate().map(|(j, x)| (format!("x{j}"), json!(x))).collect();
        data.insert("g".into(), (0..rows).map(|row| format!("level {}", row % 6)).collect());
        x.extend((1..6).map(|level| (0..rows).map(|row| f64::from(row % 6 == level)).collect()));
        let features: Vec<String> =
            (0..width).map(|j| format!("x{j}")).chain(["g".into()]).collect();
        data.insert("y".into(), json!(y));
        // A row with a gap is left out from between the others.
        for cells in data.values_mut().filter_map(Value::as_array_mut) {
            cells.insert(rows / 2, cells[0].clone());
        }
        data["x1"][rows / 2] = Value::Null;
        let family = match kind {
            "cloglog" => json!({"type": "logistic", "link": kind}),
            "gamma" => json!({"type": kind, "link": "log"}),
            _ => json!({"type": kind}),
        };
        let model = api.fit(with(
            &family,
            json!({
                "data": data, "target": "y", "features": features, "penalty": "elastic_net",
                "l1_ratio": ratio, "alpha": alpha,
            }),
        ));

        let estimates = numbers(&column(&model, "estimate"));
        x.insert(0, vec![1.0; rows]);
        let of_row = |row: usize| {
            let values: Vec<f64> = x.iter().map(|x| x[row]).collect();
            let scores: Vec<f64> = estimates.chunks(x.len()).map(|run| dot(run, &values)).collect();
            residuals(kind, &scores, y[row])
        };
        let all: Columns = (0..rows).map(of_row).collect();
        for (place, slope) in estimates.iter().enumerate() {
            let (score, x) = (place / x.len(), &x[place % x.len()]);
            let gradient =
                x.iter().zip(&all).map(|(x, row)| x * row[score]).sum::<f64>() / rows as f64;
            let (bound, ridge) =
                (alpha * ratio * deviation(x), alpha * (1.0 - ratio) * deviation(x).powi(2));
            let broken = match slope {
                0.0 => gradient.abs() - bound,
                _ => (gradient - ridge * slope - bound.copysign(*slope)).abs(),
            };
            assert!(broken < 1e-5 * alpha, "case {case}, coefficient {place}: {broken}");
        }
    }
}

#[test]
fn a_lasso_too_faint_to_choose_between_dependent_columns_is_refused() {
    let x = dependent(&mut Rng::with_seed(3), (20, 4), 0);
    let y: Vec<f64> = (0..20).map(|row| signal(&x, row)).collect();
    let request =
        json!({"type": "linear", "x": by_rows(&x), "y": y, "penalty": "lasso", "alpha": 1e-16});
    Api::new().post("/v1/models", request).problem(422, "collinear", &["alpha"]);
}

#[test]
fn a_path_starts_where_the_first_slope_enters() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(4));
    let [x, spread] = [(); 2].map(|()| normals(random, 120));
    let offset: Vec<f64> = x.iter().zip(&spread).map(|(x, z)| 2.0 + x + 3.0 * z).collect();
    let y: Vec<u8> = x.iter().zip(&offset).map(|(x, by)| outcome(random, 0.5 * x + by)).collect();
    for link in ["logit", "probit", "cloglog", "cauchit"] {
        let request = json!({
            "type": "logistic", "link": link, "data": {"x": x, "by": offset, "y": y}, "target": "y",
            "offset": "by", "penalty": "lasso",
        });
        let first =
            api.fit(request.clone())["cross_validation"]["path"][0]["alpha"].as_f64().unwrap();
        let slope = |alpha: f64| {
            column(&api.fit(with(&request, json!({"alpha": alpha}))), "estimate")[1].clone()
        };
        assert_eq!(slope(1.0001 * first), 0.0, "{link}");
        assert_ne!(slope(0.9999 * first), 0.0, "{link}");
    }
}

/// One column follows the target exactly, so its slope is just shrunk by alpha.
#[test]
fn a_penalty_lifts_the_limit_on_coefficients() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(5));
    let x: Columns =
        (0..5_200).map(|_| (0..12).map(|_| f64::from(random.u8(..))).collect()).collect();
    let request = json!({"type": "linear", "x": by_rows(&x), "y": x[5_100]});
    api.post("/v1/models", request.clone()).problem(422, "too_many_terms", &["5000"]);
    let model = api.fit(with(&request, json!({"penalty": "lasso", "alpha": 1})));
    let mut slopes = vec![0.0; x.len()];
    slopes[5_100] = 1.0 - 1.0 / deviation(&x[5_100]);
    assert_close(&json!(numbers(&column(&model, "estimate"))[1..]), json!(slopes), 1e-10);
}

/// A wide path fits a shortlist of the columns. The last one here is the noise in the first. It has
/// no pull at all until the first enters, and then enters at once, so no shortlist foresees it.
#[test]
fn a_wide_path_has_the_losses_of_exact_fits() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(6));
    let mut x: Columns = (0..450).map(|_| normals(random, 60)).collect();
    let (fold, class) = (|row: usize| row % 2, |row: usize| row % 3);
    let of_cell = |row: usize| x[0].iter().skip(row % 6).step_by(6).sum::<f64>() / 10.0;
    let noise: Vec<f64> = (0..60).map(|row| x[0][row] - of_cell(row)).collect();
    x[0] = (0..60).map(|row| 4.0 * class(row) as f64 + 3.0 * noise[row]).collect();
    x.push(noise.iter().map(|noise| 100.0 * noise).collect());
    let classes = || (0..60).map(class);
    for (kind, y) in [
        ("linear", classes().map(|class| class + 1_000_000).collect::<Vec<_>>()),
        ("logistic", classes().map(|class| class / 2).collect()),
        ("multinomial", classes().collect()),
    ] {
        let request = json!({
            "type": kind, "x": by_rows(&x), "y": y, "penalty": "lasso", "standardize": false,
            "fold_column": (0..60).map(fold).collect::<Value>(),
        });
        let path = api.fit(request.clone())["cross_validation"]["path"].take();
        for point in [7, 30, 70].map(|step| &path[step]) {
            let exact = api.fit(with(&request, json!({"alpha": point["alpha"]})));
            let metric = |name: &str| exact["cross_validation"]["metrics"][name].as_f64();
            let loss = metric("log_loss").or(metric("rmse").map(|rmse| rmse * rmse / 2.0));
            assert_close(&point["loss"], json!(loss), 1e-3);
        }
    }
}

/// Rare cells with very unequal weights leave the Hessian flat in directions that a path moves in.
#[test]
fn a_weighted_path_through_rare_cells_converges() {
    let api = Api::new();
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let [x, z, spread] = [(); 3].map(|()| normals(random, 200));
        let y: Vec<u8> = x.iter().map(|&x| outcome(random, x)).collect();
        let weights: Vec<f64> = spread.iter().map(|value| (2.0 * value).exp()).collect();
        let level: Vec<String> = (0..200).map(|_| format!("k{}", random.u8(..36))).collect();
        let model = api.fit(json!({
            "type": "logistic", "formula": "y ~ x + z * level", "penalty": "lasso", "folds": 2,
            "weights": weights, "data": {"x": x, "z": z, "level": level, "y": y},
        }));
        assert!(model["cross_validation"]["path"][99]["loss"].is_f64(), "{seed}");
    }
}

#[test]
fn no_alpha_is_chosen_when_every_loss_is_infinite() {
    let x = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, -1e30];
    let request = json!({
        "type": "gamma", "x": x, "y": [1, 2, 4, 8, 16, 32, 64, 2], "penalty": "ridge", "folds": 2,
    });
    Api::new().post("/v1/models", request).problem(422, "no_solution", &["cannot choose alpha"]);
}
