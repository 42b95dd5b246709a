//! Each objective's derivatives against finite differences, and each fit's optimality.

use super::firth::Firth;
use super::likelihood::{Accuracy, Likelihood};
use super::maximum::Maximum;
use super::newton::Objective;
use super::*;
use crate::design::tests::{assert_near, example, written_out};
use crate::design::{Purpose, SumTotals};
use crate::family::{Distribution, Link};
use crate::numeric::matrix::times;

const STEP: f64 = 1e-5;
const LOGIT: Family = Family::Glm(Distribution::Binomial, Link::Logit);
const PROBIT: Family = Family::Glm(Distribution::Binomial, Link::Probit);
const CLASSES: Family = Family::Multinomial { classes: 3 };
const STOPPING: Stopping = Stopping { max_iterations: 200, tolerance: 1e-10 };

/// With `novelty` zero, two columns are dependent.
fn with_problem(family: Family, novelty: f64, test: impl FnOnce(Problem)) {
    let (classes, job) = (family.classes(), Job::default());
    let response = |u: f64| if classes > 0 { (u * classes as f64).floor() } else { u };
    let (observations, layout) = example(novelty, response);
    let data = &Partitions::here(observations, &job);
    let totals = &data.summarise(&SumTotals { classes }).unwrap();
    let basis = &Basis::learn(data, totals, layout.into(), true, Purpose::Solve).unwrap();
    test(Problem { data, totals, basis, family });
}

fn somewhere(size: usize) -> Vec<f64> {
    (0..size).map(|place| 0.2 * (place as f64).sin()).collect()
}

/// The derivative of `function` in one coefficient.
fn differences(
    mut function: impl FnMut(&[f64]) -> Vec<f64>,
    point: &[f64],
    place: usize,
) -> Vec<f64> {
    let [below, above] = [-STEP, STEP].map(|step| {
        let mut moved = point.to_vec();
        moved[place] += step;
        function(&moved)
    });
    above.iter().zip(below).map(|(above, below)| (above - below) / (2.0 * STEP)).collect()
}

fn assert_gradient(mut objective: impl Objective, size: usize) {
    let point = somewhere(size);
    let got = objective.at(&point).unwrap().negative_gradient;
    let slope = |place| -differences(|at| vec![objective.at(at).unwrap().loss], &point, place)[0];
    assert_near(&got, &(0..size).map(slope).collect::<Vec<_>>(), 1e-7);
}

#[test]
fn gradients_match_finite_differences() {
    for family in [Family::GAUSSIAN, LOGIT, PROBIT, CLASSES] {
        with_problem(family, 1.0, |problem| {
            assert_gradient(Likelihood::new(problem, Accuracy::Exact), problem.size());
            assert_gradient(Firth::new(problem), problem.size());
        });
    }
}

#[test]
fn hessians_under_canonical_links_match_finite_differences() {
    for family in [Family::GAUSSIAN, LOGIT, CLASSES] {
        with_problem(family, 1.0, |problem| {
            let (likelihood, point) =
                (Likelihood::new(problem, Accuracy::Exact), somewhere(problem.size()));
            let hessian = -likelihood.sums(&point, true).unwrap().2;
            for place in 0..point.len() {
                let want = differences(|at| likelihood.sums(at, false).unwrap().1, &point, place);
                assert_near(hessian.col_as_slice(place), &want, 1e-7);
            }
        });
    }
}

#[test]
fn the_gradient_vanishes_at_each_maximum() {
    for (family, novelty) in [(LOGIT, 0.0), (LOGIT, 1e-9), (PROBIT, 0.0), (CLASSES, 1e-9)] {
        with_problem(family, novelty, |problem| {
            let zeros = vec![0.0; problem.size()];
            let fit = maximum::firth(problem, STOPPING).unwrap();
            assert_near(
                &Firth::new(problem).at(&fit.coefficients).unwrap().negative_gradient,
                &zeros,
                1e-8,
            );
            let Maximum::Finite(fit) = maximum::likelihood_from(problem, None, STOPPING).unwrap()
            else {
                panic!("the classes are mixed");
            };
            let sums = Likelihood::new(problem, Accuracy::Exact).sums(&fit.coefficients, false);
            assert_near(&sums.unwrap().1, &zeros, 1e-8);
        });
    }
}

#[test]
fn least_squares_leaves_residuals_orthogonal_to_every_column() {
    for novelty in [0.0, 1e-3, 1.0] {
        with_problem(Family::GAUSSIAN, novelty, |problem| {
            let (fit, data) =
                (least_squares::fit(&problem).unwrap().0, problem.undivided("").unwrap().data);
            let matrix = written_out(data, &problem.basis.plain);
            let fitted =
                times(&matrix, &fit.plain.iter().map(|value| value.high).collect::<Vec<_>>());
            let rows = data
                .observed
                .response
                .iter()
                .zip(fitted)
                .zip(data.observed.weights.iter().flatten());
            let residuals: Vec<f64> =
                rows.map(|((y, fitted), weight)| weight * (y - fitted)).collect();
            let products = times(&matrix.transpose().to_owned(), &residuals);
            assert_near(&products, &vec![0.0; matrix.ncols()], 1e-11);
        });
    }
}
