//! The inverse of a square matrix by faer's LU factorisation, a panel at a time so that it can be
//! cancelled.

use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatRef, Par};

use super::matrix;
use crate::error::Result;
use crate::job::Job;

const PANEL: usize = 64;

pub fn inverse(square: MatRef<f64>, job: &Job) -> Result<Mat<f64>> {
    let size = square.nrows();
    let (factors, order) = factor(square, job)?;
    let mut inverse =
        matrix::build(size, size, job, |row, column| f64::from(order[row] == column))?;
    matrix::fill_strips(&mut inverse, size, job, |_, mut strip| {
        solve_unit_lower_triangular_in_place(factors.as_ref(), strip.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(factors.as_ref(), strip, Par::Seq);
    })?;
    Ok(inverse)
}

/// L below the diagonal and U from it on, and the order of the rows that they multiply out to.
fn factor(square: MatRef<f64>, job: &Job) -> Result<(Mat<f64>, Vec<usize>)> {
    let size = square.nrows();
    let mut factors = matrix::build(size, size, job, |row, column| square[(row, column)])?;
    let mut order: Vec<usize> = (0..size).collect();
    for start in (0..size).step_by(PANEL) {
        job.check()?;
        let width = PANEL.min(size - start);
        let panel = factors.get(start.., start..start + width).partial_piv_lu();
        let sources = panel.P().arrays().0.iter().copied();
        let moves: Vec<_> = sources.enumerate().filter(|(to, from)| to != from).collect();
        permute(&mut order[start..], &moves);
        (0..size)
            .for_each(|column| permute(&mut factors.col_as_slice_mut(column)[start..], &moves));

        let (mut own, later) = factors.get_mut(start.., start..).split_at_col_mut(width);
        own.copy_from(panel.L());
        own.get_mut(..width, ..).copy_from_triangular_upper(panel.U());
        let ((corner, below), (mut beside, rest)) =
            (panel.L().split_at_row(width), later.split_at_row_mut(width));
        solve_unit_lower_triangular_in_place(corner, beside.as_mut(), Par::Seq);
        matrix::add_product(rest, -1.0, below, beside.as_ref());
    }
    Ok((factors, order))
}

fn permute<T: Copy>(items: &mut [T], moves: &[(usize, usize)]) {
    let moved: Vec<T> = moves.iter().map(|&(_, from)| items[from]).collect();
    moves.iter().zip(moved).for_each(|(&(to, _), item)| items[to] = item);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Budget;

    #[test]
    fn inverts_across_panels_and_stops_when_cancelled() {
        let job = Job::within(&Budget::new(usize::MAX).into());
        let (mut random, size) = (fastrand::Rng::with_seed(1), 2 * PANEL + 9);
        let square = Mat::from_fn(size, size, |_, _| random.f64() - 0.5);
        let product = &square * inverse(square.as_ref(), &job).unwrap();
        assert!((product - Mat::<f64>::identity(size, size)).norm_max() < 1e-10);
        job.cancel();
        assert!(inverse(square.as_ref(), &job).is_err());
    }
}
