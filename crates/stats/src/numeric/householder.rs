//! faer's QR factorisation, a panel at a time so that it can be cancelled.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as apply_transpose,
};
use faer::linalg::solvers::Qr;
use faer::{Conj, Mat, MatMut, Par};

use crate::error::Result;
use crate::job::Job;

const PANEL: usize = 32;

/// The orthogonal factor Q.
pub struct Householder(Vec<Qr<f64>>);

impl Householder {
    /// Leaves R in the top rows of `matrix`, and zeros below.
    pub fn factor(matrix: &mut Mat<f64>, job: &Job) -> Result<Self> {
        let (mut panels, size) = (Vec::new(), matrix.nrows().min(matrix.ncols()));
        for start in (0..size).step_by(PANEL) {
            job.check()?;
            let width = PANEL.min(size - start);
            let (mut own, later) = matrix.get_mut(start.., start..).split_at_col_mut(width);
            let panel = own.qr();
            own.fill(0.0);
            own.get_mut(..width, ..).copy_from(panel.thin_R());
            reflect(&panel, later, apply_transpose);
            panels.push(panel);
        }
        Ok(Self(panels))
    }

    /// Multiplies by Q.
    pub fn apply(&self, columns: &mut Mat<f64>, job: &Job) -> Result<()> {
        self.0.iter().enumerate().rev().try_for_each(|(place, panel)| {
            job.check().map(|()| reflect(panel, columns.get_mut(place * PANEL.., ..), apply))
        })
    }
}

type Apply = fn(faer::MatRef<f64>, faer::MatRef<f64>, Conj, MatMut<f64>, Par, &mut MemStack);

fn reflect(panel: &Qr<f64>, columns: MatMut<f64>, apply: Apply) {
    let (basis, factor) = (panel.Q_basis(), panel.Q_coeff());
    let mut room = MemBuffer::new(scratch::<f64>(basis.nrows(), factor.nrows(), columns.ncols()));
    apply(basis, factor, Conj::No, columns, Par::Seq, MemStack::new(&mut room));
}
