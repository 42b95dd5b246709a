use serde_json::json;

use super::*;

const LINE: &str = "x,y\n1,2\n2,4\n3,5\n4,9\n5,9.5\n";

#[test]
fn the_fit_plot_has_the_rows_the_prediction_and_its_interval() {
    let fitted = Fitted::new("type=linear&formula=log(y)~poly(x,2)&confidence=0.9", LINE);
    let plot = fitted.plot("");
    plot.assert_at(
        &plot.marks("points")[0],
        [(1.0, 2.0), (2.0, 4.0), (3.0, 5.0), (4.0, 9.0), (5.0, 9.5)],
    );
    let (curve, band) = (&plot.marks("curve")[0], &plot.marks("band")[0]);
    let answer =
        fitted.predict("interval=confidence", curve.iter().map(|at| json!({"x": at.0})).collect());
    plot.assert_heights(curve, known_numbers(&answer["predictions"]));
    let upper = known_numbers(&answer["upper"]).into_iter().rev();
    plot.assert_heights(band, known_numbers(&answer["lower"]).into_iter().chain(upper).collect());
    plot.assert_says("90% confidence");
}

#[test]
fn other_features_are_taken_out_of_the_points() {
    // Without noise, every adjusted point lies on its own group's line.
    let rows = table("x,z,group,y", 41, |place, random| {
        let (x, z, group) = (10.0 * random.f64(), place as f64, place % 2);
        format!("{x},{z},{},{}", ["north", "south"][group], 9.0 * x - 0.5 * z + 20.0 * group as f64)
    });
    let fitted = Fitted::new("type=linear&target=y", &rows);
    fitted.plot("").assert_says("Observed against predicted");
    let plot = fitted.plot("kind=fit");
    plot.assert_says("y against x, by group");
    plot.assert_says("adjusted to z = 20");
    let points = &plot.marks("points")[0];
    let height = |x: f64, group: usize| 9.0 * x - 10.0 + 20.0 * group as f64;
    plot.assert_heights(
        points,
        points.iter().enumerate().map(|(row, at)| height(at.0, row % 2)).collect(),
    );
    for (group, curve) in plot.marks("curve").iter().enumerate() {
        plot.assert_heights(curve, curve.iter().map(|at| height(at.0, group)).collect());
    }
    fitted.plot("feature=Z").assert_says("y against z");
    fitted.send("/plot?feature=y").problem(
        422,
        "invalid_option",
        &["feature", "\"x\", \"z\", \"group\""],
    );
    fitted.send("/plot?feature=x&by=z").problem(422, "invalid_option", &["by", "\"group\""]);
}

#[test]
fn the_default_feature_is_not_one_whose_slope_is_noise() {
    let rows = table("a,twin,sure,y", 60, |_, random| {
        let (a, sure) = (random.f64(), random.f64());
        format!("{a},{},{sure},{}", a + 1e-5 * random.f64(), sure + 0.1 * random.f64())
    });
    let fitted = Fitted::new("type=linear&target=y", &rows);
    assert!(fitted.model["coefficients"][1]["estimate"].as_f64().unwrap().abs() > 10.0);
    fitted.plot("kind=fit").assert_says("y against sure");
}

#[test]
fn a_category_gets_each_levels_mean() {
    let plot = Fitted::new("type=linear&target=y", "g,y\na,1\na,3\nb,7\nb,9\nc,4\nc,5\n").plot("");
    plot.assert_at(&plot.marks("marker").concat(), [(0.0, 2.0), (1.0, 8.0), (2.0, 4.5)]);
}

#[test]
fn residuals_are_those_of_diagnose_and_gaps_are_owned_up_to() {
    let fitted = Fitted::new("type=linear&formula=log(price)~log(area)%2Bage%2Bdistrict", HOUSES);
    let residuals = known_numbers(&fitted.send("/diagnose").expect(200)["residuals"]);
    let scores = known_numbers(&fitted.send("/predict?include=scores").expect(200)["scores"]);
    let pairs = || scores.iter().copied().zip(residuals.iter().copied());
    let plot = fitted.plot("kind=residuals");
    plot.assert_at(&plot.marks("points")[0], pairs());
    plot.assert_says(&format!("{} of 600 rows", scores.len()));
    let plot = fitted.plot("kind=predicted");
    plot.assert_at(
        &plot.marks("points")[0],
        pairs().map(|(score, residual)| (score, score + residual)),
    );
    plot.assert_says("Observed log(price)");
    fitted.send("/plot?strict=true").problem(422, "missing_value", &["age"]);
}

#[test]
fn quantiles_are_those_of_qqnorm_on_weighted_residuals() {
    let fitted = Fitted::new("type=linear&formula=y~1&weights=w", "y,w\n-3,1\n0,1\n1,4\n-1,1\n");
    let plot = fitted.plot("kind=qq");
    // qnorm((1:4 - 0.5) / 4)
    plot.assert_at(
        &plot.marks("points")[0],
        [(-1.1503, -3.0), (-0.3186, -1.0), (0.3186, 0.0), (1.1503, 2.0)],
    );
}

#[test]
fn coefficients_need_no_rows() {
    let mut fitted = Fitted::new("type=linear&formula=price~bedrooms%2Bdistrict", HOUSES);
    fitted.table.clear();
    let plot = fitted.plot("");
    let slopes = &fitted.model["coefficients"].as_array().unwrap()[1..];
    let at = |key| {
        slopes.iter().rev().enumerate().map(move |(y, row)| (row[key].as_f64().unwrap(), y as f64))
    };
    plot.assert_at(&plot.marks("marker").concat(), at("estimate"));
    let ends: Vec<_> = plot.marks("curve").iter().map(|bar| bar[1]).collect();
    plot.assert_at(&ends, at("upper"));
    fitted.send("/plot?kind=qq").problem(422, "not_enough_data", &["needs rows"]);
}

#[test]
fn a_column_that_is_a_number_and_levels_moves_as_one() {
    let height = |x: f64, t: usize| x * (1.0 + 2.0 * t as f64) + [0.0, 7.0, 3.0][t];
    let rows = table("x,t,y", 42, |place, random| {
        let x = 10.0 * random.f64();
        format!("{x},{},{}", place % 3, height(x, place % 3))
    });
    let plot = Fitted::new("type=linear&formula=y~x%2Bx:t%2Bfactor(t)", &rows).plot("kind=fit");
    let curves = plot.marks("curve");
    assert_eq!(curves.len(), 3);
    for (t, curve) in curves.iter().enumerate() {
        plot.assert_heights(curve, curve.iter().map(|at| height(at.0, t)).collect());
    }
}
