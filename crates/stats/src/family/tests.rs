//! Every derivative against finite differences, and every override against the definitions.

use super::*;

const STEP: f64 = 1e-5;
const SCORES: [f64; 5] = [-2.5, -0.7, 0.1, 0.9, 1.6];
const LINKS: [Link; 6] =
    [Link::Logit, Link::Probit, Link::Cauchit, Link::Cloglog, Link::Identity, Link::Log];

/// Each generalised linear model, with some responses that it supports.
fn models() -> Vec<(Distribution, Link, Vec<f64>)> {
    let binomial = LINKS[..4].iter().map(|&link| (Distribution::Binomial, link, vec![0.0, 1.0]));
    let shares =
        LINKS[..4].iter().map(|&link| (Distribution::Proportion, link, vec![0.0, 0.3, 1.0]));
    let counts = [
        Distribution::Poisson,
        Distribution::NegativeBinomial(NegativeBinomial { inverse_theta: 0.7 }),
        Distribution::Tweedie(Tweedie { power: 1.3 }),
    ];
    let amounts = [Distribution::Gamma, Distribution::Tweedie(Tweedie { power: 3.0 })];
    (binomial.chain(shares))
        .chain(counts.map(|distribution| (distribution, Link::Log, vec![0.0, 3.0])))
        .chain(amounts.map(|distribution| (distribution, Link::Log, vec![0.2, 3.0])))
        .chain([(Distribution::Gaussian, Link::Identity, vec![-3.0, 0.4])])
        .collect()
}

fn slope(function: impl Fn(f64) -> f64, at: f64) -> f64 {
    (function(at + STEP) - function(at - STEP)) / (2.0 * STEP)
}

#[track_caller]
fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance * (1.0 + want.abs()), "{got}, expected {want}");
}

#[test]
fn a_link_undoes_its_inverse_and_knows_its_derivative() {
    for (link, score) in LINKS.into_iter().flat_map(|link| SCORES.map(|score| (link, score))) {
        assert_near(link.score(link.inverse(score)), score, 1e-12);
        assert_near(link.means(&[score])[0], link.inverse(score), 1e-15);
        assert_near(link.derivative(score), slope(|at| link.inverse(at), score), 1e-8);
    }
}

#[test]
fn the_residual_is_minus_the_slope_of_the_loss() {
    let glms = models().into_iter().map(|(d, link, y)| (Loss::Deviance(Family::Glm(d, link)), y));
    for (loss, responses) in
        glms.chain([(Loss::SmoothAbsolute { width: 0.3, tilt: 0.8 }, vec![0.5])])
    {
        for (score, y) in responses.iter().flat_map(|&y| SCORES.map(|score| (score, y))) {
            let terms = |score: f64| loss.derive(&[score], &[y]);
            assert_near(terms(score).residual[0], -slope(|at| terms(at).loss[0], score), 1e-8);
        }
    }
}

#[test]
fn the_expected_hessian_is_the_observed_one_of_a_row_at_its_mean() {
    for (distribution, link, responses) in models() {
        let family = Family::Glm(distribution, link);
        for score in SCORES {
            let observed = |y: f64| -slope(|at| family.derive(&[at], &[y]).residual[0], score);
            // It is linear in the response.
            let (first, second) = (responses[0], responses[1]);
            let share = (link.inverse(score) - first) / (second - first);
            let expected = observed(first) + share * (observed(second) - observed(first));
            assert_near(family.derive(&[score], &[first]).hessian[0], expected, 1e-8);
        }
    }
    let smooth =
        |score: f64| Loss::SmoothAbsolute { width: 0.3, tilt: 0.8 }.derive(&[score], &[0.5]);
    assert_near(smooth(0.1).hessian[0], -slope(|at| smooth(at).residual[0], 0.1), 1e-8);
}

#[test]
fn overrides_agree_with_the_definitions() {
    for (distribution, link, responses) in models() {
        for response in responses.iter().map(|&y| [y; SCORES.len()]) {
            let fused = Family::Glm(distribution, link).derive(&SCORES, &response);
            let mut plain = [[0.0; SCORES.len()]; 3];
            let outputs = plain.each_mut().map(|run| &mut run[..]);
            derive_from_definitions(distribution.definition(), link, &SCORES, &response, outputs);
            let fused = [fused.loss, fused.residual, fused.hessian].concat();
            fused.iter().zip(plain.concat()).for_each(|(&got, want)| assert_near(got, want, 1e-13));
        }
    }
}

#[test]
fn multinomial_derivatives_match_finite_differences() {
    let (family, scores) = (Family::Multinomial { classes: 3 }, [0.4, -1.1]);
    let moved = |place: usize, to: f64| if place == 0 { [to, scores[1]] } else { [scores[0], to] };
    for class in [0.0, 1.0, 2.0] {
        let (terms, at) =
            (family.derive(&scores, &[class]), |p, to| family.derive(&moved(p, to), &[class]));
        for (pair, (first, second)) in loss::pairs(2).enumerate() {
            assert_near(
                terms.residual[first],
                -slope(|to| at(first, to).loss[0], scores[first]),
                1e-8,
            );
            let observed = -slope(|to| at(second, to).residual[first], scores[second]);
            assert_near(terms.hessian[pair], observed, 1e-8);
        }
    }
    let forms = [0.7, -0.2, 1.3];
    let half_trace = |scores: [f64; 2]| {
        let hessian = family.derive(&scores, &[0.0]).hessian;
        0.5 * (forms[0] * hessian[0] + 2.0 * forms[1] * hessian[1] + forms[2] * hessian[2])
    };
    for (place, got) in family.jeffreys_slope(&scores, &forms).into_iter().enumerate() {
        assert_near(got, slope(|to| half_trace(moved(place, to)), scores[place]), 1e-8);
    }
}

#[test]
fn the_slope_of_jeffreys_prior_matches_finite_differences() {
    for (distribution, link, responses) in models() {
        let family = Family::Glm(distribution, link);
        for score in SCORES {
            let want = slope(|at| family.derive(&[at], &responses[..1]).hessian[0], score);
            assert_near(family.jeffreys_slope(&[score], &[2.0])[0], want, 1e-8);
            assert!(!family.has_constant_hessian() || want == 0.0);
        }
    }
}

#[test]
fn the_inverse_link_has_derivatives_only_where_the_mean_is_positive() {
    let terms =
        |score: f64| Family::Glm(Distribution::Gamma, Link::Inverse).derive(&[score], &[2.0]);
    assert_near(terms(0.9).residual[0], -slope(|at| terms(at).loss[0], 0.9), 1e-8);
    assert_near(terms(0.9).hessian[0], -slope(|at| terms(at).residual[0], 0.9), 1e-8);
    assert!(terms(-0.9).loss[0].is_nan() && Link::Inverse.inverse(-0.9).is_nan());
}

#[test]
fn the_derivatives_in_theta_match_finite_differences() {
    let at = |theta: f64| NegativeBinomial { inverse_theta: theta.recip() };
    for (y, mean, theta) in
        [(0.0, 2.0, 0.3), (7.0, 2.0, 1.5), (2.5, 2.49, 40.0), (900.0, 700.0, 25.0)]
    {
        let likelihood = |theta: f64| {
            at(theta).saturated_log_likelihood(y, 1.0) - 0.5 * at(theta).unit_deviance(y, mean)
        };
        let derivatives = |theta: f64| at(theta).theta_derivatives()(y, mean);
        assert_near(derivatives(theta)[0], slope(likelihood, theta), 1e-7);
        assert_near(derivatives(theta)[1], slope(|theta| derivatives(theta)[0], theta), 1e-7);
    }
}
