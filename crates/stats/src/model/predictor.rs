//! The part of a model that turns rows into scores.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::absorbed::Absorbed;
use crate::design::tape::Parameters;
use crate::design::{Basis, Curve, Design, Encoding, Layout, Rows, Source};
use crate::error::Result;
use crate::fit::Fit;
use crate::job::Job;

/// How the score depends on the coefficients.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// score = Σ coefficient × (column − centre), which keeps its digits where a column is far from
    /// zero.
    Linear,
    /// The coefficients are the curve's parameters, and their centres and means are zero.
    Nonlinear(Curve),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub form: Form,
    pub encoding: Encoding,
    /// One for each column. Zero for the intercept, and for all columns when there is none.
    pub centres: Vec<f64>,
    /// The training mean of each column, from which contributions are measured.
    pub means: Vec<f64>,
    /// One run for each score. They differ from the estimates in the intercept alone.
    pub coefficients: Vec<f64>,
    /// Present if the encoding has absorbed inputs.
    pub absorbed: Option<Absorbed>,
    #[serde(skip)]
    layout: OnceLock<Layout>,
}

/// A fit's coefficients for the centred columns.
pub(super) fn centred(basis: &Basis, fit: &Fit) -> Vec<f64> {
    fit.plain.chunks(basis.centres.len()).flat_map(|run| basis.to_centred(run)).collect()
}

impl Predictor {
    pub(crate) fn new(
        encoding: Encoding,
        centres: Vec<f64>,
        means: Vec<f64>,
        coefficients: Vec<f64>,
    ) -> Self {
        Self {
            form: Form::Linear,
            encoding,
            centres,
            means,
            coefficients,
            absorbed: None,
            layout: OnceLock::new(),
        }
    }

    pub(crate) fn of_curve(encoding: Encoding, curve: Curve, parameters: Vec<f64>) -> Self {
        let zeros = vec![0.0; parameters.len()];
        Self {
            form: Form::Nonlinear(curve),
            ..Self::new(encoding, zeros.clone(), zeros, parameters)
        }
    }

    pub fn curve(&self) -> Option<&Curve> {
        let Form::Nonlinear(curve) = &self.form else { return None };
        Some(curve)
    }

    /// Of the coefficients of one score.
    pub fn names(&self) -> Vec<String> {
        self.curve().map_or_else(|| self.encoding.column_names(), |curve| curve.parameters.clone())
    }

    /// A column for each score.
    pub(crate) fn scores(
        &self,
        source: &Source,
        rows: &Rows,
        offset: Option<&[f64]>,
        job: &Job,
    ) -> Result<Vec<Vec<f64>>> {
        let design = self.design(source, rows, job);
        let mut scores = match &self.form {
            Form::Linear => design.times(&self.coefficients, offset)?,
            Form::Nonlinear(curve) => vec![curve.values(design, &self.coefficients)?],
        };
        if let Some(absorbed) = &self.absorbed {
            absorbed.add_to(&self.encoding, source, rows, &mut scores[0]);
        }
        Ok(scores)
    }

    /// Gives `visit` each row's derivatives of a score in its coefficients.
    pub(crate) fn with_gradient<T>(
        &self,
        source: &Source,
        rows: &Rows,
        job: &Job,
        visit: impl FnOnce(Design) -> Result<T>,
    ) -> Result<T> {
        let Form::Nonlinear(curve) = &self.form else {
            return visit(self.design(source, rows, job));
        };
        let (all, at) = (Rows::All(source.rows), &self.coefficients);
        let jacobian = curve.jacobian(self.design(source, &all, job), at, Parameters::MAX)?;
        visit(Design::new(&jacobian, rows, &Layout::of_variables(at.len(), false), job))
    }

    /// Of the centred columns or, for a curve, of the columns that it reads.
    pub(crate) fn design<'a>(
        &'a self,
        source: &'a Source,
        rows: &'a Rows,
        job: &'a Job,
    ) -> Design<'a> {
        Design::new(
            source,
            rows,
            self.layout.get_or_init(|| match self.form {
                Form::Linear => Layout::plain(&self.encoding).centred(&self.centres),
                Form::Nonlinear(_) => Layout::plain(&self.encoding),
            }),
            job,
        )
    }
}
