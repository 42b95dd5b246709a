//! Inverse prediction: the feature's value at which the model gives a response.
//!
//! The interval is every x whose own interval holds the response (Fieller's). It is found by
//! bisection on the model itself, so a curve is inverted just as a line is.

use super::batch::Batch;
use super::flags::Finding;
use super::interval::{Margin, Request};
use super::predict::numbers;
use super::replay::Pending;
use crate::design::{Roles, Rows, Source, Variable};
use crate::error::{Code, Error, Result};
use crate::family::Support;
use crate::job::Job;
use crate::model::{Interval, InvertOptions, Model, Response};
use crate::numeric::kernels;
use crate::spec::refuse_first;
use crate::table::{CellRules, RowResults, Table};

/// Points over the training range at which the curve must keep rising or keep falling.
const GRID: usize = 256;
/// A search doubles its step from a millionth of the training range to 10¹² times it. A longer
/// first step could leap over a pole or a turn just outside the range.
const FIRST_STEP: f64 = 1e-6;
const DOUBLINGS: usize = 60;
const HALVINGS: usize = 64;
/// A score that misses its response by this share of the scores' range has jumped over it.
const LEAST_JUMP: f64 = 1e-6;

impl Model {
    pub fn invert(
        &self,
        table: &Table,
        options: InvertOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let usual = match self.response() {
            Response::Numbers if self.target.quantile.is_some() => Some(Interval::Confidence),
            Response::Numbers => Some(Interval::Prediction),
            Response::Binary { .. } | Response::Mean { .. } => Some(Interval::Confidence),
            Response::Classes { .. } => None,
        };
        let (&[Some(range)], Some(usual)) = (&self.ranges[..], usual) else {
            return Err(Error::invalid_option(
                "invert needs a model with one numeric feature, and no more than two classes.",
            ));
        };
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        batch.unknown = Some(&self.features[0]);
        batch.offset(options.offset.as_deref(), options.exposure.as_deref())?;
        refuse_first([(
            !batch.pending.iter().all(Pending::is_alone),
            "invert needs an offset or exposure that depends on the feature alone, or not on it.",
        )])?;
        let offsets = std::mem::take(&mut batch.pending);
        let interval = options.interval.or(self.uncertainty.covariance.as_ref().map(|_| usual));
        let (weights, sigma) = (options.weights.as_deref(), options.sigma.as_deref());
        let margin =
            batch.margin(Request { interval, confidence: options.confidence, weights, sigma })?;
        let (name, wanted) = batch.wanted_scores()?;

        let inversion = Inversion::new(&batch, &offsets, range, &wanted)?;
        let x = inversion.solve()?;
        let [mut lower, mut upper] = match &margin {
            Some(margin) => [inversion.bound(margin, &x, -1.0)?, inversion.bound(margin, &x, 1.0)?],
            None => [(); 2].map(|()| vec![f64::NAN; x.len()]),
        };
        let rows_where = |test: &dyn Fn(usize) -> bool| {
            (0..x.len() as u32).filter(|&row| test(row as usize)).collect::<Vec<_>>()
        };
        let unreached = rows_where(&|row| x[row].is_nan() && !wanted[row].is_nan());
        let unbounded = rows_where(&|row| {
            margin.is_some() && !x[row].is_nan() && (lower[row] + upper[row]).is_nan()
        });
        // One finite end would mislead: the set is then two half-lines, not an interval.
        unbounded
            .iter()
            .for_each(|&row| (lower[row as usize], upper[row as usize]) = (f64::NAN, f64::NAN));
        let finding = |rows| vec![Finding::new(&name, rows)];
        batch.flags.reject(
            Code::NoSolution,
            "No result for a response that the model never reaches",
            finding(unreached),
        )?;
        let why =
            "The interval is unbounded, because the slope is too uncertain at this confidence";
        batch.flags.remark(Code::UnboundedInterval, why, finding(unbounded));
        batch.remark_on_extrapolation(&batch.source_at(&x)?)?;
        batch.results(
            vec![
                numbers("x", "x", x),
                numbers("lower", "lower", lower),
                numbers("upper", "upper", upper),
            ],
            options.keep.as_deref(),
        )
    }
}

impl Batch<'_> {
    fn source_at(&self, points: &[f64]) -> Result<Source> {
        let inputs = Source::new(vec![Variable::Numbers(points.to_vec().into())], points.len());
        self.model.predictor.encoding.derive(inputs, self.job)
    }

    /// The column of responses, under the target's name or as `y`, on the scale of the score.
    fn wanted_scores(&mut self) -> Result<(String, Vec<f64>)> {
        let target = &self.model.target;
        let column = self.table.require(if self.table.position(&target.name)?.is_some() {
            &target.name
        } else {
            "y"
        })?;
        let cells = Variable::Numbers(column.numbers(&target.column_type, &self.rules)?);
        self.reject_missing([(column.name(), &cells)].into_iter())?;
        let mut scores = match target.response {
            Response::Binary { link, .. } | Response::Mean { link, .. } => {
                let (top, rule) = match target.response.family().support() {
                    Some(Support::Unit) => {
                        (1.0, "a logistic model y is a probability, above 0 and below 1")
                    }
                    _ => (f64::INFINITY, "this model y is a mean, above 0"),
                };
                if let Some(row) = cells.numbers().iter().position(|p| p <= 0.0 || p >= top) {
                    let detail =
                        format!("For {rule}, and row {} has {}.", row + 1, column.cell_text(row));
                    return Err(Error::new(Code::InvalidValue, detail)
                        .at_row(row)
                        .in_column(column.name()));
                }
                cells.numbers().iter().map(|p| if p.is_nan() { p } else { link.score(p) }).collect()
            }
            // Predictions stay on the scale of any transform that they do not undo.
            Response::Numbers | Response::Classes { .. } => match target.back_transform() {
                None => cells.numbers().iter().collect(),
                Some(_) => target.transformed(cells.numbers(), &self.rows)?,
            },
        };
        if let Some(offsets) = self.roles.offsets(&self.rows) {
            kernels::add_scaled(&mut scores, -1.0, &offsets);
        }
        self.flags.blank(&mut scores);
        Ok((column.name().to_owned(), scores))
    }
}

/// The score as a function of the one feature, and the scores to find on it.
struct Inversion<'a> {
    batch: &'a Batch<'a>,
    /// Those that are functions of the feature.
    offsets: &'a [Pending],
    wanted: &'a [f64],
    /// Even steps over the training range, and the scores there.
    grid: Vec<f64>,
    heights: Vec<f64>,
    /// 1 if the score rises with x, and −1 if it falls.
    rise: f64,
}

impl<'a> Inversion<'a> {
    fn new(
        batch: &'a Batch<'a>,
        offsets: &'a [Pending],
        (least, greatest): (f64, f64),
        wanted: &'a [f64],
    ) -> Result<Self> {
        let grid: Vec<f64> = (0..=GRID)
            .map(|step| least + (greatest - least) * (step as f64 / GRID as f64))
            .collect();
        let inversion = Self { batch, offsets, wanted, grid, heights: Vec::new(), rise: 0.0 };
        let heights = inversion.at(&inversion.grid, None)?.0;
        let rise = (heights[GRID] - heights[0]).signum();
        if heights[GRID] == heights[0] || !heights.is_sorted_by(|a, b| rise * (b - a) >= 0.0) {
            let detail = "The model is flat or turns within its training range, so a response does not \
                 tell one x.";
            return Err(Error::new(Code::NoSolution, detail));
        }
        Ok(Self { heights, rise, ..inversion })
    }

    /// The scores at these values of the feature and, given a margin, half the width of their
    /// intervals.
    fn at(&self, points: &[f64], margin: Option<&Margin>) -> Result<(Vec<f64>, Vec<f64>)> {
        let (batch, rows) = (self.batch, Rows::All(points.len()));
        let (predictor, source) = (&batch.model.predictor, batch.source_at(points)?);
        let offset = self.offsets.iter().try_fold(Roles::default(), |roles, offset| {
            Ok::<_, Error>(roles.with(offset.role, offset.at(points, batch)?))
        })?;
        let offset = offset.offsets(&rows);
        let margins = margin.map(|margin| {
            let roles = batch.roles_at(points)?;
            predictor.with_gradient(&source, &rows, batch.job, |design| margin.at(design, &roles))
        });
        let scores = predictor.scores(&source, &rows, offset.as_deref(), batch.job)?.remove(0);
        Ok((scores, margins.transpose()?.unwrap_or_default()))
    }

    /// Searches from the last point of the grid that is short of each response, or from the first.
    fn solve(&self) -> Result<Vec<f64>> {
        let start = |wanted: &f64| match self
            .heights
            .partition_point(|height| self.rise * (wanted - height) > 0.0)
        {
            0 => (self.grid[0], -1.0),
            short => (self.grid[short - 1], 1.0),
        };
        let (starts, directions): (Vec<f64>, Vec<f64>) = self.wanted.iter().map(start).unzip();
        let mut points = self.first_crossing(starts, &directions, None)?;
        let (scores, span) = (self.at(&points, None)?.0, self.heights[GRID] - self.heights[0]);
        for ((point, score), wanted) in points.iter_mut().zip(scores).zip(self.wanted) {
            if (score - wanted).abs()
                > LEAST_JUMP * span.abs().max((wanted - self.heights[0]).abs())
            {
                *point = f64::NAN;
            }
        }
        Ok(points)
    }

    fn bound(&self, margin: &Margin, estimates: &[f64], side: f64) -> Result<Vec<f64>> {
        self.first_crossing(estimates.to_vec(), &vec![side; estimates.len()], Some(margin))
    }

    /// For each row, the first point from its start, in its direction, where the score has passed
    /// the response by its margin. NaN if the curve ends or turns back before that.
    fn first_crossing(
        &self,
        mut near: Vec<f64>,
        directions: &[f64],
        margin: Option<&Margin>,
    ) -> Result<Vec<f64>> {
        let at_start = self.at(&near, None)?.0;
        // Each row's nearest point that is too far, and whether it is past the crossing.
        let mut far: Vec<Option<(f64, bool)>> = vec![None; near.len()];
        let mut step = FIRST_STEP * (self.grid[GRID] - self.grid[0]);
        for round in 0..DOUBLINGS + HALVINGS {
            let trial = |row: usize| match far[row] {
                Some((far, _)) => near[row].midpoint(far),
                None if round < DOUBLINGS => near[row] + directions[row] * step,
                None => near[row],
            };
            let points: Vec<f64> = (0..near.len()).map(trial).collect();
            let (scores, margins) = self.at(&points, margin)?;
            for (row, point) in points.into_iter().enumerate() {
                let beyond = |height: f64| self.rise * directions[row] * (scores[row] - height);
                let has_crossed =
                    beyond(self.wanted[row]) >= margins.get(row).copied().unwrap_or(0.0);
                if !has_crossed && beyond(at_start[row]) >= 0.0 {
                    near[row] = point;
                } else {
                    // A response at the very start is crossed there, whatever the curve does next.
                    far[row] = Some((
                        point,
                        has_crossed || (margin.is_none() && at_start[row] == self.wanted[row]),
                    ));
                }
            }
            step *= 2.0;
        }
        Ok(far
            .into_iter()
            .map(|far| far.filter(|far| far.1).map_or(f64::NAN, |far| far.0))
            .collect())
    }
}
