//! A fit over uneven partitions, with every pass and summary sent through bytes, is the plain fit.

use std::ops::Range;
use std::sync::Mutex;

use regressd_stats::model::ViewOptions;
use regressd_stats::{CellRules, Cluster, Job, Model, Result, Table, Worker};
use regressd_table::table::{Cell, ColumnBuilder};
use serde_json::{Value, json};

const ROWS: usize = 400;
/// With an empty partition and one of a single row.
const CUTS: [usize; 7] = [0, 3, 3, 150, 151, 360, ROWS];

fn records() -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(7);
    let record = |row: usize| {
        let [a, b, noise, chance] = [(); 4].map(|()| random.f64());
        let signal = 2.0 * a - b + noise;
        // One level lies in the last partition alone, and one is spelled in two ways.
        let town = match row {
            370.. => "west",
            100..110 => "NORTH",
            _ => ["north", "south", "east", "hill", "dale"][random.usize(..5)],
        };
        json!({
            "y": signal,
            "yes": chance < (signal + 1.0) / 4.0,
            "class": (["low", "mid", "high"][((signal + 1.0 + 2.0 * chance) / 2.0) as usize % 3]),
            "split": row % 3 + row % 4 > 2,
            "quarter": row % 4,
            "count": (3.0 * chance * (1.0 + signal.abs())).floor(),
            "a": a,
            "b": b,
            "twice": 2.0 * a + b,
            "far": 1e9 + f64::from(random.u8(..)),
            "gappy": (row > 3 && !row.is_multiple_of(9)).then(|| random.f64()),
            "coded": if row.is_multiple_of(50) { -999.0 } else { random.f64() },
            "town": town,
            "side": (["left", "right"][random.usize(..2)]),
            "w": random.u8(..4),
            "firm": row / 7,
            "fold": row % 3,
            "user_id": (row * 37) % ROWS,
            "note": format!("note {row}x"),
        })
    };
    (0..ROWS).map(record).collect()
}

fn table(records: &[Value], rows: Range<usize>) -> Table {
    let job = Job::default();
    let column = |name: &String| {
        let mut builder = ColumnBuilder::new(name, &job);
        for record in &records[rows.clone()] {
            let cell = match &record[name] {
                Value::String(text) => Cell::Text(text),
                Value::Bool(value) => Cell::Boolean(*value),
                value => value.as_f64().map_or(Cell::Missing, Cell::Number),
            };
            builder.push(cell).unwrap();
        }
        builder.finish().unwrap()
    };
    Table::new(records[0].as_object().unwrap().keys().map(column).collect()).unwrap()
}

/// Every seventh question finds the workers replaced by new ones.
struct Forgetful {
    tables: Vec<Table>,
    state: Mutex<(usize, Vec<Worker>)>,
}

impl Cluster for Forgetful {
    fn ask(&self, question: &[u8]) -> Result<Vec<Vec<u8>>> {
        let (asked, workers) = &mut *self.state.lock().unwrap();
        if *asked % 7 == 0 {
            let tables = self.tables.iter().cloned().enumerate();
            *workers = tables.map(|(place, table)| Worker::new(place, table)).collect();
        }
        *asked += 1;
        let job = Job::default();
        let answer = |worker: &mut Worker| worker.answer(question, &job);
        Ok(workers.iter_mut().map(answer).collect())
    }
}

fn spread(records: &[Value], options: &Value) -> Result<Model> {
    let tables = CUTS.windows(2).map(|cut| table(records, cut[0]..cut[1])).collect();
    let cluster = Forgetful { tables, state: Mutex::default() };
    let options = serde_json::from_value(options.clone()).unwrap();
    // On one thread, nothing waits for another while the cluster's lock is held.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| Model::train_on(&cluster, options, CellRules::default(), &Job::default()))
}

fn summary(model: Result<Model>) -> Value {
    json!(model.unwrap().summary(&ViewOptions::default(), &Job::default()).unwrap())
}

#[track_caller]
fn assert_same(got: &Value, want: &Value, path: &str) {
    match (got, want) {
        (Value::Object(got), Value::Object(want)) if got.len() == want.len() => want
            .iter()
            .for_each(|(key, want)| assert_same(&got[key], want, &format!("{path}.{key}"))),
        (Value::Array(got), Value::Array(want)) if got.len() == want.len() => {
            got.iter().zip(want).for_each(|(got, want)| assert_same(got, want, path))
        }
        _ => match got.as_f64().zip(want.as_f64()) {
            // It is the exponential of an estimate, and has that estimate's error as a share.
            Some((got, want)) if path.contains("odds_ratio") => {
                assert_same(&json!(got.ln()), &json!(want.ln()), "the log of an odds ratio")
            }
            Some((got, want)) => {
                assert!((got - want).abs() <= 1e-12 * want.abs().max(1.0), "{path}: {got}, {want}")
            }
            None => assert_eq!(got, want, "{path}"),
        },
    }
}

fn assert_spreads(options: &Value) {
    let (records, given) = (records(), serde_json::from_value(options.clone()).unwrap());
    let plain =
        Model::train(&table(&records, 0..ROWS), given, CellRules::default(), &Job::default());
    assert_same(&summary(spread(&records, options)), &summary(plain), &options.to_string());
}

#[test]
fn a_fit_over_partitions_is_the_plain_fit() {
    let fits = [
        json!({"type": "linear", "target": "y", "exclude": ["yes", "class", "split", "count"]}),
        json!({"type": "linear", "formula": "y ~ poly(a, 3) + log(b) * town + gappy", "weights": "w"}),
        json!({"type": "linear", "formula": "y ~ gappy + town:side", "missing": "impute", "frequency": "w"}),
        json!({"type": "linear", "formula": "y ~ a + side", "reference": ["side:right"], "covariance": "hc3"}),
        json!({"type": "linear", "formula": "y ~ a + town", "cluster": "firm", "offset": "b"}),
        json!({"type": "linear", "formula": "y ~ 0 + a + factor(w)", "fold_column": "fold"}),
        json!({"type": "linear", "formula": "y ~ a", "method": "perpendicular", "variance_ratio": 2}),
        json!({"type": "linear", "formula": "y ~ a + b + town", "penalty": "lasso", "fold_column": "fold"}),
        json!({"type": "linear", "formula": "y ~ ns(a, 3) + scale(b) + I(side == 'left')", "weights": "1 + a^2"}),
        json!({"type": "nonlinear", "formula": "y ~ p * a + p^3 * b + q * (side == 'left')", "start": ["p:1", "q:0"], "cluster": "firm"}),
        json!({"type": "logistic", "formula": "yes ~ a + b + town", "weights": "w", "cluster": "firm"}),
        json!({"type": "logistic", "formula": "yes ~ a + far", "link": "probit", "offset": "b"}),
        json!({"type": "logistic", "formula": "yes ~ a + b", "penalty": "ridge", "fold_column": "fold"}),
        json!({"type": "logistic", "formula": "yes ~ side + town", "method": "firth"}),
        json!({"type": "poisson", "formula": "count ~ a + side", "intervals": "profile"}),
        json!({"type": "logistic", "formula": "split ~ fold + quarter"}),
        json!({"type": "logistic", "formula": "yes ~ a + gappy", "folds": 4, "seed": 2}),
        json!({"type": "linear", "formula": "y ~ a + b", "folds": 3, "cluster": "firm"}),
        json!({"type": "poisson", "formula": "count ~ a + town", "exposure": "b", "cluster": "firm"}),
        json!({"type": "negative_binomial", "formula": "I(count^3) ~ a + side", "fold_column": "fold"}),
        json!({"type": "gamma", "formula": "b ~ a + town", "weights": "w"}),
        json!({"type": "tweedie", "formula": "count ~ a + b", "penalty": "lasso", "fold_column": "fold"}),
        json!({"type": "logistic", "formula": "cbind(count, quarter) ~ a", "dispersion": "estimate"}),
        json!({"type": "logistic", "formula": "b ~ a", "weights": "w"}),
        json!({"type": "multinomial", "formula": "class ~ a + side", "covariance": "hc1"}),
    ];
    fits.iter().for_each(assert_spreads);
}

#[test]
fn a_method_that_needs_every_row_is_refused_by_name() {
    let options = json!({"type": "linear", "formula": "y ~ a", "method": "least_absolute"});
    assert!(spread(&records(), &options).unwrap_err().detail.contains("least_absolute"));
}

#[test]
fn partitions_that_disagree_on_a_column_are_refused() {
    let mut records = records();
    records[150]["a"] = "many".into();
    let error = spread(&records, &json!({"type": "linear", "formula": "y ~ a"})).unwrap_err();
    assert_eq!(error.column.as_deref(), Some("a"));
}
