//! Barrodale and Roberts' simplex: let go of one row that the fit passes through, and slide past as
//! many rows as lowers the loss, which a weighted median finds.

use faer::Mat;

use crate::design::Block;
use crate::error::Result;
use crate::fit::Undivided;
use crate::job::Job;
use crate::numeric::{kernels, lu, matrix, weighted_median};

/// An edge that gains less than this share of its own row's weight is level.
const LEVEL: f64 = 1e-9;
/// A row that an edge moves by less than this share of the most is parallel to it.
const PARALLEL: f64 = 1e-11;
/// For each coefficient, before the updated inverse is computed afresh in another round.
const MOST_PIVOTS: usize = 50;

#[derive(Clone)]
pub(super) struct Vertex {
    pub point: Vec<f64>,
    /// The rows that the fit passes through. `None` holds a coefficient where it started.
    held: Vec<Option<usize>>,
    /// Those rows, as columns.
    normals: Mat<f64>,
    pub pivots: usize,
}

impl Vertex {
    pub fn at(point: Vec<f64>) -> Self {
        let size = point.len();
        Self { point, held: vec![None; size], normals: Mat::identity(size, size), pivots: 0 }
    }

    /// Column k moves the fit at held row k by one, and leaves it at the other held rows.
    fn edges(&self, job: &Job) -> Result<Mat<f64>> {
        lu::inverse(self.normals.transpose(), job)
    }

    /// The coefficients that match this response at the held rows, with one refinement.
    pub fn through(&self, response: &[f64], job: &Job) -> Result<Vec<f64>> {
        let (edges, mut point) = (self.edges(job)?, self.point.clone());
        for _ in 0..2 {
            let miss = |(slot, row): (usize, &Option<usize>)| {
                row.map_or(0.0, |row| {
                    response[row] - kernels::dot(self.normals.col_as_slice(slot), &point)
                })
            };
            let misses: Vec<f64> = self.held.iter().enumerate().map(miss).collect();
            kernels::add(&mut point, &matrix::times(&edges, &misses));
        }
        Ok(point)
    }
}

/// The minimum while only the `nearest` rows may change sides, or `None` if there is none.
pub(super) fn descend(
    whole: &Undivided,
    tilt: f64,
    from: &Vertex,
    residuals: &[f64],
    nearest: usize,
) -> Result<Option<Vertex>> {
    let (problem, observed) = (whole.problem, &whole.data.observed);
    let weight = |row: usize| observed.weights.as_ref().map_or(1.0, |weights| weights[row]);
    let mut pulls: Vec<f64> = residuals
        .iter()
        .enumerate()
        .map(|(row, residual)| weight(row).copysign(*residual))
        .collect();
    from.held.iter().flatten().for_each(|&row| pulls[row] = 0.0);
    let size = problem.size();
    let mut negative_gradient = whole.design().reduce(
        size,
        || vec![0.0; size],
        |sum, block| block.add_transposed(block.of(&pulls), sum),
    )?;
    kernels::add_scaled(&mut negative_gradient, tilt, &problem.basis.moments.sums);

    let mut sizes: Vec<f64> = residuals.iter().map(|residual| residual.abs()).collect();
    let bound = *sizes.select_nth_unstable_by(nearest.min(residuals.len() - 1), f64::total_cmp).1;
    let rows: Vec<usize> = (0..residuals.len())
        .filter(|&row| residuals[row].abs() <= bound || pulls[row] == 0.0)
        .collect();
    let job = problem.job();
    let _block =
        job.reserve(rows.len() * (problem.basis.layout.row_entries() + 8) * size_of::<f64>())?;
    let watched = whole.data.rows.at(rows.iter().copied());
    let mut search = Search {
        block: whole.design().with_rows(&watched).block(0..rows.len()),
        residuals: rows.iter().map(|&row| residuals[row]).collect(),
        weights: rows.iter().map(|&row| weight(row)).collect(),
        pulls: rows.iter().map(|&row| pulls[row]).collect(),
        rows,
        negative_gradient,
        edges: from.edges(job)?,
        vertex: Vertex { pivots: 0, ..from.clone() },
    };
    while let Some((slot, gain)) =
        search.steepest_edge().filter(|_| search.vertex.pivots < MOST_PIVOTS * size)
    {
        job.check()?;
        if !search.slide(slot, gain) {
            return Ok(None);
        }
    }
    Ok(Some(Vertex { point: search.vertex.through(&observed.response, job)?, ..search.vertex }))
}

struct Search<'a> {
    /// The watched rows: their places in the design, values, residuals and weights.
    rows: Vec<usize>,
    block: Block<'a>,
    residuals: Vec<f64>,
    weights: Vec<f64>,
    /// Each weight with the sign of its residual, or zero for a held row.
    pulls: Vec<f64>,
    /// The sum of all rows, watched or not, times their pulls and the tilt of their weights.
    negative_gradient: Vec<f64>,
    edges: Mat<f64>,
    vertex: Vertex,
}

impl Search<'_> {
    fn watched(&self, slot: usize) -> Option<usize> {
        self.vertex.held[slot].and_then(|row| self.rows.binary_search(&row).ok())
    }

    /// The held row to let go of, and how fast the loss then falls. Free coefficients go first.
    fn steepest_edge(&self) -> Option<(usize, f64)> {
        let has_free = self.vertex.held.contains(&None);
        let candidate = |slot: usize| {
            let edge = self.edges.col_as_slice(slot);
            let cost = self.watched(slot).map_or(0.0, |row| self.weights[row]);
            let gain = kernels::dot(&self.negative_gradient, edge).abs() - cost;
            let is_wanted = if has_free { cost == 0.0 } else { gain > LEVEL * cost };
            is_wanted.then(|| (slot, gain, gain / kernels::dot(edge, edge).sqrt()))
        };
        (0..self.edges.ncols())
            .filter_map(candidate)
            .max_by(|a, b| a.2.total_cmp(&b.2))
            .map(|(slot, gain, _)| (slot, gain))
    }

    /// False if the loss falls for ever along the edge.
    fn slide(&mut self, slot: usize, gain: f64) -> bool {
        let sign = kernels::dot(&self.negative_gradient, self.edges.col_as_slice(slot)).signum();
        // A level edge may have rows on its other side only.
        self.slide_towards(slot, sign, gain)
            || (gain == 0.0 && self.slide_towards(slot, -sign, gain))
    }

    fn slide_towards(&mut self, slot: usize, sign: f64, gain: f64) -> bool {
        let edge: Vec<f64> =
            self.edges.col_as_slice(slot).iter().map(|entry| sign * entry).collect();
        let mut speeds = vec![0.0; self.rows.len()];
        self.block.add_times(&edge, &mut speeds);
        let parallel = PARALLEL * kernels::largest(&speeds);
        let is_ahead =
            |row: &usize| self.pulls[*row] * speeds[*row] > parallel * self.weights[*row];
        let crossing = |row: usize| {
            (self.residuals[row] / speeds[row], 2.0 * self.pulls[row] * speeds[row], row)
        };
        let mut ahead: Vec<_> = (0..speeds.len()).filter(is_ahead).map(crossing).collect();
        let Some(stop) = weighted_median(&mut ahead, gain, |row| row.0, |row| row.1) else {
            return false;
        };

        let (distance, _, entering) = ahead[stop];
        kernels::add_scaled(&mut self.residuals, -distance, &speeds);
        kernels::add_scaled(&mut self.vertex.point, distance, &edge);
        ahead[..stop].iter().for_each(|&(_, _, row)| self.set_pull(row, -self.pulls[row]));
        if let Some(leaving) = self.watched(slot) {
            self.set_pull(leaving, -sign * self.weights[leaving]);
        }
        self.set_pull(entering, 0.0);
        self.hold(slot, entering);
        true
    }

    fn set_pull(&mut self, row: usize, pull: f64) {
        self.block.add_row(row, pull - self.pulls[row], &mut self.negative_gradient);
        self.pulls[row] = pull;
    }

    fn hold(&mut self, slot: usize, row: usize) {
        let normal = self.vertex.normals.col_as_slice_mut(slot);
        normal.fill(0.0);
        self.block.add_row(row, 1.0, normal);
        let pivot = kernels::dot(normal, self.edges.col_as_slice(slot));
        let edge: Vec<f64> =
            self.edges.col_as_slice(slot).iter().map(|entry| entry / pivot).collect();
        for other in 0..edge.len() {
            let other = self.edges.col_as_slice_mut(other);
            kernels::add_scaled(other, -kernels::dot(normal, other), &edge);
        }
        self.edges.col_as_slice_mut(slot).copy_from_slice(&edge);
        self.vertex.held[slot] = Some(self.rows[row]);
        self.vertex.pivots += 1;
    }
}
