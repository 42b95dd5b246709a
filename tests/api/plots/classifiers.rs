use serde_json::json;

use super::*;

#[test]
fn the_sigmoid_is_that_of_the_positive_class() {
    let fitted = Fitted::new("type=logistic&target=pass&positive_class=0&link=probit", EXAMS);
    let plot = fitted.plot("threshold=0.3");
    let curve = &plot.marks("curve")[0];
    let answer = fitted.predict("", curve.iter().map(|at| json!({"hours": at.0})).collect());
    plot.assert_heights(curve, known_numbers(&answer["probabilities"]));
    plot.assert_heights(&plot.marks("reference")[0], vec![0.3, 0.3]);
    plot.assert_says("Probability of pass = 0");
    let failed = EXAMS.lines().skip(1).map(|line| f64::from(line.ends_with('0')));
    assert!(plot.marks("points")[0].iter().map(|at| at.1.round()).eq(failed));
}

#[test]
fn several_features_are_shown_by_their_score() {
    let fitted = Fitted::new("type=logistic&target=Churn", CUSTOMERS);
    let plot = fitted.plot("");
    let (points, scores) =
        (&plot.marks("points")[0], fitted.send("/predict?include=scores").expect(200));
    plot.assert_at(
        points,
        known_numbers(&scores["scores"]).into_iter().zip(points.iter().map(|at| at.1)),
    );
}

#[test]
fn the_boundary_lies_where_the_probability_is_the_threshold() {
    let rows = table("a,b,inside", 300, |_, random| {
        let (a, b) = (4.0 * random.f64() - 2.0, 4.0 * random.f64() - 2.0);
        format!("{a},{b},{}", a * a + b * b < 0.5 + 2.0 * random.f64())
    });
    let fitted =
        Fitted::new("type=logistic&formula=inside~poly(a,2)%2Bpoly(b,2)&threshold=0.7", &rows);
    let circle = &fitted.plot("").marks("boundary")[0];
    let answer =
        fitted.predict("", circle.iter().map(|at| json!({"a": at.0, "b": at.1})).collect());
    assert!(circle.len() > 50);
    assert!(
        known_numbers(&answer["probabilities"]).iter().all(|p| (p - 0.7).abs() < 0.01),
        "{answer}"
    );
}

#[test]
fn each_tinted_region_is_where_its_class_is_predicted() {
    let fitted = Fitted::new("type=multinomial&target=species", &species(150));
    let regions = fitted.plot("").marks("region");
    assert_eq!(regions.len(), 3);
    for (region, class) in regions.iter().zip(["ash", "beech", "cedar"]) {
        // The regions of a linear classifier are convex, so each holds the mean of its outline.
        let mean = |of: fn(&Point) -> f64| region.iter().map(of).sum::<f64>() / region.len() as f64;
        let row = json!({"length": mean(|at| at.0), "width": mean(|at| at.1)});
        assert_eq!(fitted.predict("", vec![row])["predictions"][0], class);
    }
}

#[test]
fn roc_and_calibration_are_those_of_evaluate() {
    let fitted = Fitted::new("type=logistic&target=Churn&weights=tenure", CUSTOMERS);
    let figures = fitted.send("/evaluate?include=roc,calibration").expect(200);
    let pairs = |list: &str, x: &'static str, y: &'static str| {
        let items = figures[list].as_array().unwrap().iter();
        items.map(move |item| (item[x].as_f64().unwrap(), item[y].as_f64().unwrap()))
    };
    let roc = fitted.plot("kind=roc");
    roc.assert_at(
        &roc.marks("curve")[0],
        pairs("roc", "false_positive_rate", "true_positive_rate").chain([(1.0, 1.0)]),
    );
    roc.assert_says(&format!("AUC {:.3}", figures["metrics"]["auc"].as_f64().unwrap()));
    roc.assert_heights(
        &roc.marks("marker")[0],
        vec![figures["metrics"]["recall"].as_f64().unwrap()],
    );
    let calibration = fitted.plot("kind=calibration");
    calibration.assert_at(
        &calibration.marks("marker").concat(),
        pairs("calibration", "predicted", "observed"),
    );
}

#[test]
fn the_confusion_plot_counts_the_predictions() {
    let fitted = Fitted::new("type=multinomial&target=species", &species(150));
    let predictions = fitted.send("/predict").expect(200)["predictions"].clone();
    let names = ["ash", "beech", "cedar"];
    let count = |observed, class| {
        (observed..150).step_by(3).filter(|&row| predictions[row] == class).count()
    };
    let counts = (0..3).rev().flat_map(|observed| names.map(|class| count(observed, class)));
    let shown =
        fitted.plot("kind=predicted").texts().into_iter().flat_map(|text| text.parse::<usize>());
    assert!(shown.eq(counts.filter(|&count| count > 0)));
}
