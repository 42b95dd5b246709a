//! A wide path, a few alphas at a time.
//!
//! Reading every column at every step is most of such a path's cost. So a stretch of it is fitted
//! in a shortlist of the columns, and one pass then checks all its fits against the others. The
//! path goes on from the last fit that no column left out would have changed.

use super::{CROSS_VALIDATION, Minimum, Penalty, pick};
use crate::design::Purpose;
use crate::error::Result;
use crate::fit::likelihood::Accuracy;
use crate::fit::{Problem, Stopping, in_every_run};

/// Over more alphas, the gradients say too little of which columns will enter.
const STRETCH: usize = 8;
/// Besides the columns in the model, a shortlist has one in so many, and at least this number.
const SHORTLISTED: (usize, usize) = (10, 200);

impl Penalty {
    /// Fits that are accurate enough to rank the alphas.
    pub(super) fn in_stretches(
        self,
        problem: Problem,
        start: Option<Vec<f64>>,
        alphas: &[f64],
        stopping: Stopping,
    ) -> Result<Vec<Minimum>> {
        let (width, size, units) = (problem.basis.width(), problem.size(), self.units(&problem));
        let mut spare = (width / SHORTLISTED.0).max(SHORTLISTED.1);
        let mut point = start.unwrap_or_else(|| problem.null_start());
        let (mut minima, mut known_gradient) = (Vec::new(), None);
        let is_sparse = problem.basis.purpose == Purpose::Screen && self.l1_ratio > 0.0;
        let pays = |columns| is_sparse && 2 * columns < width;
        while minima.len() < alphas.len() && pays(spare) {
            let stretch = &alphas[minima.len()..alphas.len().min(minima.len() + STRETCH)];
            let net = |alpha| self.net(&problem, &units, alpha);
            let gradient = match known_gradient.take() {
                Some(gradient) => gradient,
                None => problem.gradient_at(&point)?.1,
            };
            let columns = net(stretch[0]).screen((&point, &gradient), width, |_| spare);
            if !pays(columns.len()) {
                break;
            }
            let places = in_every_run(&columns, width, size);
            let narrow = Problem { basis: &problem.basis.select(&columns), ..problem };
            let (start, mut fits) = (Some(pick(&point, &places)), vec![0.0; stretch.len() * size]);
            let found = self.follow(narrow, start, stretch, stopping, Accuracy::Rough)?;
            for (fit, minimum) in fits.chunks_mut(size).zip(found) {
                places.iter().zip(minimum?.coefficients).for_each(|(&at, value)| fit[at] = value);
            }

            let gradients = problem.gradient_at(&fits)?.1;
            let checks = stretch.iter().zip(gradients.chunks(size));
            let holds = |&(&alpha, gradient): &(&f64, &[f64])| {
                net(alpha).holds_outside(&places, gradient, stopping.tolerance)
            };
            let sound = checks.take_while(holds).count();
            let keep = |fit: &[f64]| Minimum { coefficients: fit.to_vec(), iterations: 0 };
            minima.extend(fits.chunks(size).take(sound).map(keep));
            problem.job().advance_by(CROSS_VALIDATION, sound);
            // A fit that fails shows which columns it lacks.
            let next = sound.min(stretch.len() - 1) * size;
            point = fits[next..][..size].to_vec();
            known_gradient = Some(gradients[next..][..size].to_vec());
            spare *= if sound == 0 { 2 } else { 1 };
        }
        if let rest @ [_, ..] = &alphas[minima.len()..] {
            for minimum in self.follow(problem, Some(point), rest, stopping, Accuracy::Rough)? {
                minima.push(minimum?);
                problem.job().advance(CROSS_VALIDATION);
            }
        }
        Ok(minima)
    }
}
