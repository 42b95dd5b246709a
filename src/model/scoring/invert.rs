//! Inverse prediction: the feature's value at which the model gives a response.
//!
//! The interval is every x whose own interval holds the response (Fieller's). It is found by
//! bisection on the model itself, so a curve is inverted just as a line is.

use super::batch::Batch;
use super::flags::Finding;
use super::interval::{Reach, Request};
use super::predict::numbers;
use crate::design::{Source, Variable};
use crate::error::{Code, Error, Result};
use crate::family::Family;
use crate::model::check::refuse_first;
use crate::model::{Interval, InvertOptions, Model, ModelType};
use crate::pool::Job;
use crate::table::{CellRules, ColumnType, RowResults, Table};

/// Points over the training range at which the curve must keep rising or keep falling.
const GRID: usize = 256;
/// A search doubles its step from one of the grid's this often, to 10¹² training ranges.
const DOUBLINGS: usize = 48;
const HALVINGS: usize = 64;

impl Model {
    pub fn invert(
        &self,
        table: &Table,
        options: InvertOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let (&[Some(range)], false) = (&self.ranges[..], self.kind() == ModelType::Multinomial)
        else {
            return Err(Error::invalid_option(
                "invert needs a linear or logistic model with one numeric feature.",
            ));
        };
        refuse_first([(self.options.offset.is_some(), "invert needs a model without an offset.")])?;
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        let usual = if self.kind() == ModelType::Linear {
            Interval::Prediction
        } else {
            Interval::Confidence
        };
        let interval = options.interval.or(self.uncertainty.covariance.as_ref().map(|_| usual));
        let (weights, sigma) = (options.weights.as_deref(), options.sigma.as_deref());
        let reach =
            batch.reach(Request { interval, confidence: options.confidence, weights, sigma })?;
        let (name, wanted) = batch.wanted_scores()?;

        let curve = Curve { batch: &batch, range, wanted: &wanted };
        let x = curve.solve()?;
        let [mut lower, mut upper] = match &reach {
            Some(reach) => [curve.bound(reach, &x, -1.0)?, curve.bound(reach, &x, 1.0)?],
            None => [(); 2].map(|()| vec![f64::NAN; x.len()]),
        };
        let rows_where = |test: &dyn Fn(usize) -> bool| {
            (0..x.len() as u32).filter(|&row| test(row as usize)).collect::<Vec<_>>()
        };
        let unreached = rows_where(&|row| x[row].is_nan() && !wanted[row].is_nan());
        let unbounded = rows_where(&|row| {
            reach.is_some() && !x[row].is_nan() && (lower[row] + upper[row]).is_nan()
        });
        // One finite end would mislead: the set is then two half-lines, not an interval.
        unbounded
            .iter()
            .for_each(|&row| (lower[row as usize], upper[row as usize]) = (f64::NAN, f64::NAN));
        let finding = |rows| vec![Finding { column: name.clone(), rows, note: String::new() }];
        batch.flags.reject(
            Code::NoSolution,
            "No result for a response that the model never reaches",
            finding(unreached),
        )?;
        let why =
            "The interval is unbounded, because the slope is too uncertain at this confidence";
        batch.flags.remark(Code::UnboundedInterval, why, finding(unbounded));
        batch.remark_on_extrapolation(&Source::new(
            vec![Variable::Numbers(x.clone().into())],
            x.len(),
        ))?;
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
    /// The column of responses, under the target's name or as `y`, on the scale of the score.
    fn wanted_scores(&mut self) -> Result<(String, Vec<f64>)> {
        let target = &self.model.target;
        let column = self.table.require(if self.table.position(&target.name)?.is_some() {
            &target.name
        } else {
            "y"
        })?;
        let column_type =
            if target.classes.is_some() { &ColumnType::Number } else { &target.column_type };
        let cells = Variable::Numbers(column.numbers(column_type, &self.rules)?);
        self.reject_missing([(column.name(), &cells)].into_iter())?;
        let mut scores = match self.model.family() {
            Family::Binary(link) => {
                if let Some(row) = cells.numbers().iter().position(|p| p <= 0.0 || p >= 1.0) {
                    let detail = format!(
                        "For a logistic model y is a probability, above 0 and below 1, and row {} has {}.",
                        row + 1,
                        column.cell_text(row)
                    );
                    return Err(Error::new(Code::InvalidValue, detail)
                        .at_row(row)
                        .in_column(column.name()));
                }
                cells.numbers().iter().map(|p| if p.is_nan() { p } else { link.score(p) }).collect()
            }
            // Predictions stay on the scale of any transform that they do not undo.
            _ if target.undone().is_none() => cells.numbers().iter().collect(),
            _ => target.transformed(cells.numbers(), &self.rows)?,
        };
        self.flags.blank(&mut scores);
        Ok((column.name().to_owned(), scores))
    }
}

struct Curve<'a> {
    batch: &'a Batch<'a>,
    range: (f64, f64),
    wanted: &'a [f64],
}

impl Curve<'_> {
    /// The scores at these points and, given a reach, half the width of their intervals.
    fn at(&self, points: &[f64], reach: Option<&Reach>) -> Result<(Vec<f64>, Vec<f64>)> {
        let (predictor, job) = (&self.batch.model.predictor, self.batch.job);
        let source = predictor.encoding.derive(
            Source::new(vec![Variable::Numbers(points.to_vec().into())], points.len()),
            job,
        )?;
        let rows = crate::design::Rows::All(points.len());
        let design = predictor.design(&source, &rows, job);
        Ok((
            predictor.scores(design, None)?.remove(0),
            reach.map(|reach| reach.at(design)).transpose()?.unwrap_or_default(),
        ))
    }

    fn grid_step(&self) -> f64 {
        (self.range.1 - self.range.0) / GRID as f64
    }

    fn solve(&self) -> Result<Vec<f64>> {
        let grid: Vec<f64> =
            (0..=GRID).map(|step| self.range.0 + step as f64 * self.grid_step()).collect();
        let heights = self.at(&grid, None)?.0;
        let rise = (heights[GRID] - heights[0]).signum();
        if heights[GRID] == heights[0] || !heights.is_sorted_by(|a, b| rise * (b - a) >= 0.0) {
            return Err(Error::new(
                Code::NoSolution,
                "The model is flat or turns within its training range, so a response does not tell one x.",
            ));
        }
        let sides: Vec<f64> =
            self.wanted.iter().map(|wanted| (wanted - heights[GRID / 2]).signum()).collect();
        let starts = vec![grid[GRID / 2]; sides.len()];
        self.first_crossing(
            starts,
            |row| rise * sides[row],
            |points| {
                let scores = self.at(points, None)?.0;
                Ok((0..scores.len())
                    .map(|row| sides[row] * (scores[row] - self.wanted[row]))
                    .collect())
            },
        )
    }

    fn bound(&self, reach: &Reach, estimates: &[f64], side: f64) -> Result<Vec<f64>> {
        self.first_crossing(
            estimates.to_vec(),
            |_| side,
            |points| {
                let (scores, reaches) = self.at(points, Some(reach))?;
                Ok((0..scores.len())
                    .map(|row| (scores[row] - self.wanted[row]).abs() - reaches[row])
                    .collect())
            },
        )
    }

    /// For each row, the first point from its start, in its direction, where `excess` is no longer
    /// negative. NaN if there is none before the model's domain ends.
    fn first_crossing(
        &self,
        mut near: Vec<f64>,
        direction: impl Fn(usize) -> f64,
        excess: impl Fn(&[f64]) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        // Each row's nearest point that is past the crossing or outside the domain, with its excess.
        let mut far: Vec<Option<(f64, f64)>> = vec![None; near.len()];
        let mut step = self.grid_step();
        for round in 0..DOUBLINGS + HALVINGS {
            let trial = |row: usize| match far[row] {
                Some((far, _)) => near[row].midpoint(far),
                None if round < DOUBLINGS => near[row] + direction(row) * step,
                None => near[row],
            };
            let points: Vec<f64> = (0..near.len()).map(trial).collect();
            for (row, excess) in excess(&points)?.into_iter().enumerate() {
                if excess < 0.0 {
                    near[row] = points[row]
                } else {
                    far[row] = Some((points[row], excess))
                }
            }
            step *= 2.0;
        }
        Ok(far
            .into_iter()
            .map(|far| {
                far.filter(|(_, excess)| !excess.is_nan()).map_or(f64::NAN, |(point, _)| point)
            })
            .collect())
    }
}
