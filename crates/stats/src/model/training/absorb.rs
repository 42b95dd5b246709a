//! A fit with absorbed effects: leave out the rows that have no finite fit, project the effects
//! out of the others, and describe what is left as least squares.

use std::sync::Arc;

use super::describe::{self, Description};
use super::estimate::{Dispersion, Estimate, Statistics, Variance};
use super::prepared::Prepared;
use super::uncertainty;
use crate::design::{Frame, Rows, Subset, Totals};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::family::Support;
use crate::fit::absorb::{self, Coded, Outcome, Panel, Redundancy, Within};
use crate::fit::{Stopping, least_squares};
use crate::metrics::Scored;
use crate::metrics::regression::SumSpread;
use crate::model::Method;
use crate::model::absorbed::{Absorbed, Effects};
use crate::pass::Partitions;
use crate::spec::{Errors, Estimator};
use crate::warning::{Warning, Warnings};

const OPTION: &str = "absorb";
/// With fewer rows than this for each effect, the bias of a binary fit's slopes passes some 7%.
const FEWEST_BINARY_ROWS: f64 = 20.0;

/// The rows that have been left out, by their index in the table, and why.
#[derive(Default)]
struct LeftOut {
    rows: Vec<u32>,
    /// The levels without events, for each absorbed column.
    levels: Vec<usize>,
    separated: usize,
}

/// Leaves `prepared` with the rows that were fitted, and with the basis of the estimate.
pub(super) fn run(
    prepared: &mut Prepared,
    warnings: &mut Warnings,
) -> Result<(Estimate, Description, Absorbed)> {
    let (data, job) = (prepared.data, prepared.observations.job);
    let (stopping, errors) = if let Estimator::LeastSquares(errors) = data.spec.estimator {
        (None, errors)
    } else if let Estimator::MaximumLikelihood { stopping, errors, .. } = data.spec.estimator {
        (Some(stopping), errors)
    } else {
        return Err(Error::internal());
    };
    let count = prepared.encoding().absorbed.len();
    let mut left_out = LeftOut { levels: vec![0; count], ..LeftOut::default() };
    loop {
        let rows = prepared.observations.undivided(OPTION)?.rows.clone();
        let _codes = job.reserve(rows.len() * (count + 1) * size_of::<u32>())?;
        let codes = prepared.absorbed_codes()?;
        let columns: Vec<_> =
            codes.iter().map(|(codes, levels)| Coded { codes, levels: *levels }).collect();
        let places = match attempt(prepared, &columns, stopping, &mut left_out)? {
            (Outcome::Fitted(within), Some(panel)) => {
                prepared.warn_of_left_out(&mut left_out, warnings)?;
                return prepared.describe_absorbed((within, &panel), &columns, errors, warnings);
            }
            (Outcome::Fitted(_), None) => return Err(Error::internal()),
            (Outcome::Separated(places), _) => places,
        };
        if places.len() == rows.len() {
            let detail = "The effects and the terms fit every row's outcome exactly, so no row is \
                          left to estimate from. Absorb fewer columns, or leave out the term that \
                          gives the outcome away.";
            return Err(Error::new(Code::Separation, detail));
        }
        let removed: Vec<u32> = places.iter().map(|&at| rows.index(at as usize) as u32).collect();
        let frame =
            Frame { complete: rows.without(&removed), ..data.frames.undivided(OPTION)?.clone() };
        left_out.rows.extend(removed);
        *prepared = data.prepare(&Partitions::here(frame, job), Subset::All)?;
    }
}

fn attempt(
    prepared: &Prepared,
    columns: &[Coded],
    stopping: Option<Stopping>,
    left_out: &mut LeftOut,
) -> Result<(Outcome, Option<Panel>)> {
    let (rows, job) = (prepared.problem().undivided(OPTION)?, prepared.observations.job);
    if stopping.is_some() {
        let (response, family) = (&rows.data.observed.response, rows.problem.family);
        let found = absorb::uneventful(columns, response, family, job)?;
        let mut places = absorb::unlinked(columns, response, family, job)?;
        places.extend(&found.places);
        places.sort_unstable();
        places.dedup();
        if !places.is_empty() {
            left_out.levels.iter_mut().zip(found.levels).for_each(|(all, more)| *all += more);
            left_out.separated += places.len() - found.places.len();
            return Ok((Outcome::Separated(places), None));
        }
    }
    let panel = Panel::new(columns, job)?;
    let outcome = absorb::fit(rows, &panel, stopping)?;
    if let Outcome::Separated(places) = &outcome {
        left_out.separated += places.len();
    }
    Ok((outcome, Some(panel)))
}

fn gathered(codes: &[u32], rows: &Rows) -> Vec<u32> {
    rows.iter().map(|row| codes[row]).collect()
}

impl Prepared<'_> {
    /// For each absorbed column, each row's code and the number of levels.
    fn absorbed_codes(&self) -> Result<Vec<(Vec<u32>, usize)>> {
        let (data, encoding) = (self.observations.undivided(OPTION)?, self.encoding());
        let column = |&input: &usize| {
            let codes = gathered(data.source.variables[input].codes(), &data.rows);
            (codes, encoding.inputs[input].level_count())
        };
        Ok(encoding.absorbed.iter().map(column).collect())
    }

    fn absorbed_names(&self) -> Vec<String> {
        let encoding = self.encoding();
        encoding.absorbed.iter().map(|&input| encoding.inputs[input].name.clone()).collect()
    }

    fn is_binomial(&self) -> bool {
        self.problem().family.support() == Some(Support::Unit)
    }

    fn warn_of_left_out(&self, left_out: &mut LeftOut, warnings: &mut Warnings) -> Result<()> {
        if left_out.rows.is_empty() {
            return Ok(());
        }
        let names = self.absorbed_names();
        let counts = names.iter().zip(&left_out.levels).filter(|(_, count)| **count > 0);
        let counts = listed(counts.map(|(name, count)| format!("{count} of {}", quoted(name))));
        let mut message = format!(
            "{} rows were left out, because no finite effect fits them and they say nothing of \
             the slopes.",
            left_out.rows.len()
        );
        if !counts.is_empty() {
            let what = if self.is_binomial() { "only one outcome" } else { "no events" };
            message += &format!(" These many levels have {what}, and get no prediction: {counts}.");
        }
        if left_out.separated > 0 {
            message += &format!(
                " {} of the rows are set apart by some combination of the terms and effects.",
                left_out.separated
            );
        }
        left_out.rows.sort_unstable();
        warnings
            .fall_back(Warning::new(Code::Separation, message, names).about_rows(&left_out.rows))
    }

    fn describe_absorbed(
        &mut self,
        (within, panel): (Within, &Panel),
        columns: &[Coded],
        errors: Errors,
        warnings: &mut Warnings,
    ) -> Result<(Estimate, Description, Absorbed)> {
        let job = self.observations.job;
        let Redundancy { rank, shifts, is_proved } = Redundancy::of(panel, job)?;
        self.totals.absorbed = rank as f64;
        self.totals.nested = (self.nested_rank(columns, rank)?.max(1) - 1) as f64;
        self.note_doubts(is_proved, warnings);

        let projected = self.within(&within, panel)?;
        self.note_imputation(warnings)?;
        projected.warn_of_collinearity(warnings)?;
        let (mut fit, residuals) = least_squares::fit(&projected.problem())?;
        fit.iterations = within.iterations;
        let is_linear = within.scores.is_empty();
        let dispersion = match is_linear || self.data.spec.estimates_dispersion {
            true => Dispersion::Estimated(residuals.squared),
            false => Dispersion::Fixed,
        };
        let (method, statistics) = match is_linear {
            true => (Method::LeastSquares, Statistics::LeastSquares { residuals, known: false }),
            false => (Method::Newton, Statistics::Likelihood),
        };
        let variance = Variance::Information { dispersion, errors };
        let estimate = Estimate { method, fit, variance, statistics, separated: Vec::new() };
        let inference = uncertainty::of(&projected, &estimate, warnings)?;
        let durbin_watson = projected.durbin_watson(&estimate.fit, residuals)?;
        let means = std::mem::take(&mut self.basis.means);
        self.basis = projected.basis;
        (self.basis.means, self.basis.relation) = (means, None);

        let metrics = if is_linear {
            let spread = projected.observations.summarise(&SumSpread { less_offset: false })?;
            let mut metrics = describe::least_squares(self, residuals, &inference)?;
            metrics.set("durbin_watson", durbin_watson);
            metrics.set("within_r_squared", 1.0 - residuals.squared / spread.variation);
            metrics
        } else {
            let observed = Arc::clone(&self.observations.undivided(OPTION)?.observed);
            let scores =
                vec![panel.unsorted(within.scores.iter().copied(), &Rows::All(panel.height()))];
            let scored = Partitions::here(Scored::new(observed, scores), job);
            let mut metrics = self.target().metrics(&scored, true)?;
            self.describe_dispersion(&estimate, &scored, &mut metrics, warnings)?;
            metrics
        };
        let slopes: Vec<f64> = estimate.fit.plain.iter().map(|slope| slope.high).collect();
        let effects = panel.by_column(&within.effects(&slopes));
        let shifts = if shifts.is_empty() { Vec::new() } else { panel.by_column(&shifts) };
        let absorbed = self.centred_effects(effects, shifts, rank, columns)?;
        let uncertainty = inference.uncertainty;
        Ok((estimate, Description { metrics, uncertainty, other_root: None }, absorbed))
    }

    /// The rank of the effects of the columns whose every level lies in one cluster.
    fn nested_rank(&self, columns: &[Coded], whole_rank: usize) -> Result<usize> {
        let data = self.observations.undivided(OPTION)?;
        let is_nested = |column: &Coded| {
            data.roles.clusters().any(|clusters| {
                let mut of_level = vec![None; column.levels];
                column.codes.iter().zip(data.rows.iter()).all(|(&code, row)| {
                    *of_level[code as usize].get_or_insert(clusters[row]) == clusters[row]
                })
            })
        };
        let nested: Vec<Coded> = columns.iter().copied().filter(is_nested).collect();
        let job = self.observations.job;
        Ok(match nested[..] {
            [] => 0,
            [only] => only.levels,
            _ if nested.len() == columns.len() => whole_rank,
            _ => Redundancy::of(&Panel::new(&nested, job)?, job)?.rank,
        })
    }

    fn note_doubts(&self, is_rank_proved: bool, warnings: &mut Warnings) {
        let mut note =
            |code, message| warnings.note(Warning::new(code, message, self.absorbed_names()));
        if !is_rank_proved {
            let message = "Some effects of the smaller absorbed columns repeat others, in too \
                           tangled a way to count. The errors are a little too large, and a \
                           combination of levels that training did not see may have a prediction \
                           that the data do not determine.";
            note(Code::Collinear, message.to_owned());
        }
        // A proportion's weight counts its trials.
        let Totals { observations, weight, absorbed, .. } = self.totals;
        let each =
            if self.problem().family.classes() > 0 { observations } else { weight } / absorbed;
        if self.is_binomial() && each < FEWEST_BINARY_ROWS {
            let message = format!(
                "There are only {each:.1} outcomes for each absorbed effect, which biases the \
                 slopes of a logistic model away from zero: they double with 2, and grow by about \
                 a sixth with 10. A linear model of the same outcome has no such bias."
            );
            note(Code::NotEnoughData, message);
        }
    }

    fn centred_effects(
        &self,
        mut effects: Vec<Vec<f64>>,
        mut shifts: Vec<Vec<u32>>,
        rank: usize,
        columns: &[Coded],
    ) -> Result<Absorbed> {
        let weights = self.observations.undivided(OPTION)?.observed.weights.as_deref();
        let mut constant = 0.0;
        for (effects, column) in effects.iter_mut().zip(columns) {
            let weighted = column.codes.iter().enumerate().map(|(place, &code)| {
                effects[code as usize] * weights.map_or(1.0, |weights| weights[place])
            });
            let mean = weighted.sum::<f64>() / self.totals.weight;
            effects.iter_mut().for_each(|effect| *effect -= mean);
            constant += mean;
        }
        if shifts.iter().all(|shifts| shifts.iter().all(|&shift| shift == shifts[0])) {
            shifts.clear();
        }
        Ok(Absorbed { constant, effects: effects.into_iter().map(Effects).collect(), shifts, rank })
    }
}
