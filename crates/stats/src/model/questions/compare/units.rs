//! The standard errors of differences between two models' metrics on the same rows.

use super::influence::{BATCH_ROWS, Influence, batch_rows};
use crate::design::Observed;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::kernels;
use crate::pass::merged;

/// The independent units of the rows: clusters, or else each occurrence of a row.
pub(super) struct Units<'a> {
    pub observed: &'a Observed,
    /// Each row's cluster, and how many there are.
    pub clusters: Option<(Vec<u32>, usize)>,
}

impl Units<'_> {
    pub fn count(&self) -> f64 {
        let rows = self.observed.response.len() as f64;
        let occurrences = self.observed.frequency.as_deref().map_or(rows, kernels::sum);
        self.clusters.as_ref().map_or(occurrences, |(_, count)| *count as f64)
    }

    /// From the parts of a unit of weight, in the rows from `start` on, to those of the rows.
    fn weigh(&self, parts: &mut [f64], start: usize) {
        self.observed
            .weights
            .iter()
            .for_each(|all| kernels::multiply(parts, &all[start..][..parts.len()]));
    }

    /// The sum of the squares of the units' parts. With clusters, `parts` must be of all the rows.
    fn squares(&self, parts: &[f64], start: usize) -> f64 {
        if let Some((codes, count)) = &self.clusters {
            let mut sums = vec![0.0; *count];
            codes.iter().zip(parts).for_each(|(&code, part)| sums[code as usize] += part);
            return kernels::dot(&sums, &sums);
        }
        let counts = self.observed.frequency.as_ref().map(|all| &all[start..][..parts.len()]);
        let shared = |counts| kernels::sum_of(parts, counts, |part, count| part * part / count);
        counts.map_or_else(|| kernels::dot(parts, parts), shared)
    }

    /// For each metric that both have, the standard error of their difference.
    pub fn paired_errors(
        &self,
        pair: [&Influence; 2],
        job: &Job,
    ) -> Result<Vec<(&'static str, f64)>> {
        let [own, first] = pair;
        let place = |name| first.metrics.iter().position(|metric| metric.0 == name);
        let shared = own.metrics.iter().enumerate().filter_map(|(at, of)| Some((at, place(of.0)?)));
        let (shared, rows): (Vec<_>, _) = (shared.collect(), self.observed.response.len());
        let differences = |batch: usize| {
            let rows = batch_rows(batch, rows);
            let (start, mut own, first) = (rows.start, own.of(rows.clone()), first.of(rows));
            let difference = |&(at, other): &(usize, usize)| {
                let mut parts = std::mem::take(&mut own[at]);
                kernels::add_scaled(&mut parts, -1.0, &first[other]);
                self.weigh(&mut parts, start);
                parts
            };
            shared.iter().map(difference).collect::<Vec<_>>()
        };
        let squares: Vec<f64> = if self.clusters.is_some() {
            let _parts = job.reserve((shared.len() + 1) * rows * size_of::<f64>())?;
            let all = job.map(rows.div_ceil(BATCH_ROWS), |batch| Ok(differences(batch)))?;
            let whole = |at: usize| all.iter().flat_map(|batch| &batch[at]).copied().collect();
            (0..shared.len()).map(whole).map(|parts: Vec<f64>| self.squares(&parts, 0)).collect()
        } else {
            let sums = job.map(rows.div_ceil(BATCH_ROWS), |batch| {
                let squares = |parts: Vec<f64>| self.squares(&parts, batch * BATCH_ROWS);
                Ok(differences(batch).into_iter().map(squares).collect::<Vec<_>>())
            })?;
            merged(sums).unwrap_or_default()
        };
        let errors = squares.into_iter().map(|sum| (sum * unbiased(self.count())).sqrt());
        Ok(shared.iter().map(|&(at, _)| own.metrics[at].0).zip(errors).collect())
    }

    /// Without clusters, each class is a sample of its own.
    pub fn delong_error(&self, own: &[f64], first: &[f64]) -> f64 {
        let (mut parts, response) = (own.to_vec(), &self.observed.response);
        kernels::add_scaled(&mut parts, -1.0, first);
        self.weigh(&mut parts, 0);
        if self.clusters.is_some() {
            return (self.squares(&parts, 0) * unbiased(self.count())).sqrt();
        }
        let counts = self.observed.frequency.as_deref();
        let positives =
            counts.map_or_else(|| kernels::sum(response), |at| kernels::dot(at, response));
        let [negative, positive] =
            [self.count() - positives, positives].map(|n| unbiased(n).sqrt());
        kernels::update(&mut parts, response, |part, y| {
            part * if y == 0.0 { negative } else { positive }
        });
        self.squares(&parts, 0).sqrt()
    }
}

/// Bessel's correction. One unit says nothing of the variance.
fn unbiased(count: f64) -> f64 {
    if count > 1.0 { count / (count - 1.0) } else { f64::NAN }
}
