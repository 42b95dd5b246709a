//! The columns that fits work in, and the one way back from them to the user's units.

use std::sync::Arc;

use faer::Mat;

use super::layout::Placement;
use super::moments::Moments;
use super::rank::{Rank, Relation, combination};
use super::{Layout, Observations, Totals, typical};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::numeric::{Cholesky, DoubleDouble, Semiseparable};
use crate::pass::Partitions;

/// Each round settles at least a part of one column, and Filip's ten powers need five.
const MOST_ROUNDS: usize = 100;

/// Beside a value of so many times a column's usual size, the usual ones are little but rounding.
const SWAMPING: f64 = 1e11;

/// What a fit needs of its basis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Solve,
    /// Columns are only centred and scaled, and only constant ones are left out: a penalty needs
    /// the user's columns, and copes with their being collinear.
    Penalise,
    /// The same without the Gram matrix, for a fit that picks the columns whose Hessian it needs.
    Screen,
    /// The same, for a fit that goes on in other columns.
    Rotate,
}

/// Z = X T, for an upper triangular T: the plain columns X centred, scaled and, where they are
/// nearly collinear, made orthogonal. Collinear ones are left out.
#[derive(Debug)]
pub struct Basis {
    /// Of Z, and of X.
    pub layout: Arc<Layout>,
    pub plain: Arc<Layout>,
    /// The plain columns that are not collinear, one for each column of Z.
    pub kept: Vec<usize>,
    /// Those of the others that have such far values that they may only seem collinear.
    pub swamped: Vec<usize>,
    pub intercept: bool,
    pub purpose: Purpose,
    pub moments: Moments,
    /// Of the Gram matrix. `None` for a standardised basis, which may be singular.
    factor: Option<Arc<Cholesky>>,
    /// For each plain column: a typical value; its weighted mean; the length of its deviations
    /// from that mean or, without an intercept, from zero.
    pub centres: Vec<f64>,
    pub means: Vec<f64>,
    pub spreads: Vec<f64>,
    /// Among the collinear columns and those that they repeat.
    pub relation: Option<Relation>,
    /// The columns of T.
    transform: Vec<Vec<(usize, f64)>>,
}

impl Basis {
    pub fn learn(
        data: &Partitions<Observations>,
        totals: &Totals,
        plain: Arc<Layout>,
        intercept: bool,
        purpose: Purpose,
    ) -> Result<Self> {
        let standardised = purpose != Purpose::Solve;
        let typical = typical::shifts_and_scales(data, &totals.heights, &plain, intercept)?;
        let standard: Vec<_> =
            typical.iter().map(|&(shift, scale)| Placement::Kept { shift, scale }).collect();
        let measure = |placements: &[Placement]| {
            Moments::of(data, plain.rearranged(placements), totals.weight, purpose)
        };
        let mut moments = measure(&standard)?;
        let total_weight = moments.total_weight;
        let (mut means, mut lengths, mut spreads) = (Vec::new(), Vec::new(), Vec::new());
        for (column, &(shift, scale)) in typical.iter().enumerate() {
            let (mean, spread) = (
                shift + moments.sums[column] / total_weight / scale,
                moments.variation(column).sqrt() / scale,
            );
            let length = spread.hypot(mean * total_weight.sqrt());
            means.push(mean);
            lengths.push(length);
            spreads.push(if intercept { spread } else { length });
        }
        let relation =
            Relation { weights: vec![DoubleDouble::default(); typical.len()], tolerance: 0.0 };
        let mut rank = Rank {
            data,
            plain: &plain,
            rows: totals.rows(),
            total_weight,
            placements: standard.clone(),
            standard,
            lengths,
            spreads,
            relation,
        };

        let (mut measured, mut factor) = (rank.placed(), None);
        if standardised {
            rank.drop_constants(&moments, intercept);
        }
        for round in (0..).take_while(|_| !standardised) {
            factor = rank.improve(&moments.gram)?.map(Arc::new);
            if factor.is_some() {
                break;
            }
            if round == MOST_ROUNDS {
                let detail = "The terms are too nearly collinear to tell apart. Use fewer of them, or a \
                     ridge penalty.";
                return Err(Error::new(Code::NoSolution, detail));
            }
            (measured, moments) = (rank.placed(), measure(&rank.placements)?);
        }

        let kept = rank.placed();
        if kept.is_empty() {
            return Err(Error::new(
                Code::NotEnoughData,
                "Every term is zero or constant, and there is no intercept: there is nothing to \
                 fit.",
            ));
        }
        if kept.len() < measured.len() {
            moments = moments.select(
                &kept
                    .iter()
                    .filter_map(|column| measured.binary_search(column).ok())
                    .collect::<Vec<_>>(),
            );
        }
        let is_swamped = |&column: &usize| {
            kept.binary_search(&column).is_err()
                && rank.spreads[column] * typical[column].1 > SWAMPING * total_weight.sqrt()
        };
        Ok(Self {
            swamped: (0..typical.len()).filter(is_swamped).collect(),
            layout: plain.rearranged(&rank.placements).into(),
            transform: kept
                .iter()
                .map(|&column| combination(column, &rank.placements[column]))
                .collect(),
            centres: typical.iter().map(|&(shift, _)| shift).collect(),
            spreads: rank.spreads,
            relation: Some(rank.relation).filter(|relation| relation.tolerance > 0.0),
            plain,
            kept,
            intercept,
            purpose,
            moments,
            factor,
            means,
        })
    }

    /// These ascending columns of a basis that is only standardised.
    pub fn select(&self, columns: &[usize]) -> Self {
        Self {
            layout: self.layout.select(columns).into(),
            plain: self.plain.clone(),
            kept: columns.iter().map(|&column| self.kept[column]).collect(),
            swamped: Vec::new(),
            moments: self.moments.select(columns),
            factor: None,
            centres: self.centres.clone(),
            means: self.means.clone(),
            spreads: self.spreads.clone(),
            relation: None,
            transform: columns.iter().map(|&column| self.transform[column].clone()).collect(),
            ..*self
        }
    }

    pub fn width(&self) -> usize {
        self.kept.len()
    }

    /// Of the Gram matrix.
    pub fn factor(&self, job: &Job) -> Result<Arc<Cholesky>> {
        self.factor.clone().map_or_else(|| Cholesky::new(&self.moments.gram, job).map(Arc::new), Ok)
    }

    /// How much of its own plain column a column of Z holds.
    pub fn scale(&self, place: usize) -> f64 {
        self.transform[place].last().map_or(0.0, |&(_, weight)| weight)
    }

    /// T b: coefficients for the plain columns, from coefficients for Z.
    pub fn to_plain(&self, coefficients: &[f64]) -> Vec<DoubleDouble> {
        let mut plain = vec![DoubleDouble::default(); self.centres.len()];
        for (terms, &coefficient) in self.transform.iter().zip(coefficients) {
            terms.iter().for_each(|&(column, weight)| {
                plain[column] += DoubleDouble::product(weight, coefficient)
            });
        }
        plain
    }

    /// T⁻¹ β: the inverse of `to_plain`.
    pub fn to_basis(&self, plain: &[DoubleDouble]) -> Vec<f64> {
        let (mut rest, mut coefficients) =
            (plain.to_vec(), vec![DoubleDouble::default(); self.width()]);
        for place in (0..self.width()).rev() {
            coefficients[place] = rest[self.kept[place]] / self.scale(place).into();
            self.transform[place]
                .iter()
                .for_each(|&(column, weight)| rest[column] += coefficients[place] * -weight);
        }
        coefficients.into_iter().map(|coefficient| coefficient.high).collect()
    }

    /// Tᵀ g: a gradient for Z, from a gradient for the plain columns.
    pub fn gradient_to_basis(&self, plain: &[DoubleDouble]) -> Vec<f64> {
        let project = |terms: &Vec<(usize, f64)>| {
            terms.iter().map(|&(column, weight)| plain[column] * weight).sum::<DoubleDouble>().high
        };
        self.transform.iter().map(project).collect()
    }

    /// T⁻ᵀ g: the inverse of `gradient_to_basis`.
    pub fn gradient_to_plain(&self, gradient: &[f64]) -> Vec<f64> {
        let mut plain = vec![0.0; self.centres.len()];
        for (place, terms) in self.transform.iter().enumerate() {
            let known: f64 = terms.iter().map(|&(column, weight)| plain[column] * weight).sum();
            plain[self.kept[place]] = (gradient[place] - known) / self.scale(place);
        }
        plain
    }

    /// Coefficients for the plain columns less their centres. Only the intercept differs.
    pub fn to_centred(&self, plain: &[DoubleDouble]) -> Vec<f64> {
        let mut centred: Vec<f64> = plain.iter().map(|coefficient| coefficient.high).collect();
        let moved: DoubleDouble = plain
            .iter()
            .zip(&self.centres)
            .map(|(&coefficient, &centre)| coefficient * centre)
            .sum();
        centred[0] = (plain[0] + moved).high;
        centred
    }

    /// Maps each column of coefficients for Z, with one run for each score, as `to_centred` does.
    ///
    /// Columns move as rows do, so a triangular root of a covariance stays square and triangular.
    pub fn root_to_centred(&self, mut root: Mat<f64>, job: &Job) -> Result<Mat<f64>> {
        let (width, plain_width, count) = (self.width(), self.centres.len(), root.ncols());
        let transform: Vec<Vec<(usize, f64)>> =
            self.transform.iter().map(|terms| self.centred_terms(terms)).collect();
        let size = count / width * plain_width;
        root.resize_with(size, size, |_, _| 0.0);
        // In place: a column only ever moves right, where the later ones have already left.
        for column in (0..count).rev() {
            job.check()?;
            let entries = root.col_as_slice(column)[..=column].to_vec();
            root.col_as_slice_mut(column)[..=column].fill(0.0);
            let target =
                root.col_as_slice_mut(column / width * plain_width + self.kept[column % width]);
            for (target, run) in target.chunks_exact_mut(plain_width).zip(entries.chunks(width)) {
                for (terms, entry) in transform.iter().zip(run) {
                    terms.iter().for_each(|&(row, weight)| target[row] += weight * entry);
                }
            }
        }
        Ok(root)
    }

    /// `root_to_centred` for one score, if the columns of the root's block are only scaled.
    pub fn compact_root_to_centred(&self, root: &Semiseparable) -> Option<Semiseparable> {
        let (block, size) = (root.block(), self.centres.len());
        let is_scaled = |place: usize| {
            self.transform[place].len() == 1
                && self.kept[place] - place == self.kept[block.start] - block.start
        };
        if root.size() != self.width() || block.is_empty() || !block.clone().all(is_scaled) {
            return None;
        }
        let transform: Vec<_> = self.transform.iter().map(|all| self.centred_terms(all)).collect();
        Some(root.mapped(&self.kept, size, |entries| {
            let mut centred = vec![0.0; size];
            for (terms, entry) in transform.iter().zip(entries) {
                terms.iter().for_each(|&(row, weight)| centred[row] += weight * entry);
            }
            centred
        }))
    }

    /// An upper triangular root of the inverse Gram matrix of the centred columns.
    pub fn centred_inverse_root(&self, job: &Job) -> Result<Mat<f64>> {
        self.root_to_centred(self.factor(job)?.inverse_root(job)?, job)
    }

    fn centred_terms(&self, terms: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let value = |column: usize| if column == 0 { 1.0 } else { self.centres[column] };
        let first: DoubleDouble = terms
            .iter()
            .map(|&(column, weight)| DoubleDouble::product(weight, value(column)))
            .sum();
        terms.iter().copied().filter(|&(column, _)| column != 0).chain([(0, first.high)]).collect()
    }
}
