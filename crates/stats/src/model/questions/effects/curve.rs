//! The effects of a nonlinear model's features.
//!
//! A slope is exact. The gradient of an average in the parameters, which only its error rests on,
//! comes from central differences.

use super::scale::Scale;
use super::sums::Population;
use super::{Asked, Linearised};
use crate::design::{BLOCK_ROWS, Curve, Rows};
use crate::error::Result;
use crate::numeric::kernels;

/// A parameter moves by this share of its standard error, or else by that share of its size.
const SHARE_OF_ERROR: f64 = 1e-4;
const SHARE_OF_SIZE: f64 = 1e-8;

impl Population<'_> {
    /// As `averages`, for one feature.
    pub fn averages_on(
        &self,
        curve: &Curve,
        asked: &Asked,
        rows: &Rows,
    ) -> Result<Vec<Option<Linearised>>> {
        let (known, estimates) = (&self.model.uncertainty, &self.model.predictor.coefficients);
        let errors = known.covariance.iter();
        let errors: Vec<f64> =
            errors.flat_map(|known| known.standard_errors(&self.model.predictor.centres)).collect();
        let linearise = |case: Option<usize>| {
            let average = |at: &[f64]| self.average(curve, at, (asked, case), rows);
            let slope = |(place, error): (usize, &f64)| {
                if *error == 0.0 {
                    return Ok(0.0);
                }
                let step = (SHARE_OF_ERROR * error).max(SHARE_OF_SIZE * estimates[place].abs());
                let [mut below, mut above] = [estimates.clone(), estimates.clone()];
                (below[place], above[place]) = (estimates[place] - step, estimates[place] + step);
                Ok((average(&above)? - average(&below)?) / (above[place] - below[place]))
            };
            let gradient = errors.iter().enumerate().map(slope).collect::<Result<_>>()?;
            Ok(Some(Linearised { value: average(estimates)?, gradient }))
        };
        match asked.steps {
            None => Ok(vec![linearise(None)?]),
            Some(steps) => (0..steps.count).map(Some).map(linearise).collect(),
        }
    }

    /// The mean slope in an input or, given a case, the mean value with the input set to that.
    fn average(
        &self,
        curve: &Curve,
        parameters: &[f64],
        (asked, case): (&Asked, Option<usize>),
        rows: &Rows,
    ) -> Result<f64> {
        let encoding = &self.model.predictor.encoding;
        let expression = curve.at(parameters, encoding);
        let sums = self.job.map(rows.len().div_ceil(BLOCK_ROWS), |block| {
            let places = block * BLOCK_ROWS..rows.len().min((block + 1) * BLOCK_ROWS);
            let (weights, mut source) =
                (self.weights_at(rows, &places), self.source.copy_of(rows, places));
            if let Some(case) = case {
                asked.set(case, &encoding.inputs, &mut source);
            }
            let duals = expression.with_slopes(&encoding.inputs, &source, asked.input).into_iter();
            let (scores, slopes): (Vec<f64>, Vec<f64>) = duals.unzip();
            let means = Scale::of(self.model).at(&scores);
            let slopes = means.gradient(0, &slopes);
            let values = if case.is_some() { means.values(0) } else { &slopes };
            Ok((kernels::dot(values, &weights), kernels::sum(&weights)))
        })?;
        let (sum, weight) = crate::pass::merged(sums).unwrap_or_default();
        Ok(sum / weight)
    }
}
