//! Some training rows, encoded and in a basis: everything that a fit to them needs.

use serde::{Deserialize, Serialize};

use super::data::Data;
use super::foresee;
use crate::design::{
    Basis, Cells, Encoder, Encoding, Frame, Layout, MOST_COEFFICIENTS, MOST_PENALISED_COEFFICIENTS,
    Observations, Observed, Purpose, Rows, Source, Subset, SumTotals, Totals, Variable,
};
use crate::error::{Code, Error, Result, quoted};
use crate::fit::nonlinear::passes::Linearise;
use crate::fit::{Candidate, Fit, Problem};
use crate::job::{Job, Reservation};
use crate::model::predictor::centred;
use crate::model::{Relation, Target};
use crate::pass::{Partitions, Pass};
use crate::spec::Gaps;

/// Square matrices over the coefficients that are alive at once: Gram matrices, factors, roots.
const MATRICES: usize = 9;
/// Those of them that the Gram matrix alone takes.
const GRAM_MATRICES: usize = 3;
/// A column's share of the encoding, the layouts, the sampled rows and a block.
const COLUMN_BYTES: usize = 6_000;
/// Sums of the squares of such numbers, and their rounding errors, stay within a double's range.
const TARGET_SIZES: std::ops::RangeInclusive<f64> = 1e-120..=1e140;

pub(super) struct Prepared<'a> {
    pub data: &'a Data<'a>,
    pub observe: Observe,
    pub observations: Partitions<'a, Observations>,
    pub totals: Totals,
    pub basis: Basis,
    /// Coefficients that the search for θ left, with the steps that it took.
    pub near_maximum: Option<(Vec<f64>, usize)>,
    pub _matrices: Reservation,
}

/// Encodes some of a frame's rows. Of those held out, it keeps the ones that can be scored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Observe {
    encoder: Encoder,
    pub target: Target,
    label_codes: Vec<u32>,
    proportions: Vec<f64>,
    pub subset: Subset,
}

impl Pass for Observe {
    type Input = Frame;
    type Output = Observations;

    fn run(&self, frame: &Frame, job: &Job) -> Result<Observations> {
        let (encoding, source) = (&self.encoder.encoding, self.encoder.source(frame, job)?);
        let mut rows = frame.rows(self.subset).into_owned();
        match self.subset {
            Subset::All | Subset::Without(_) => refuse_undefined(encoding, &source, &rows)?,
            Subset::Only(_) => rows = scorable(encoding, &source, rows),
        }
        let cells = if self.proportions.is_empty() {
            frame.target.recoded(&self.label_codes)
        } else {
            let value =
                |&code: &u32| self.proportions.get(code as usize).copied().unwrap_or(f64::NAN);
            Variable::Numbers(frame.target.codes().iter().map(value).collect::<Vec<_>>().into())
        };
        let response = self.target.responses(&cells, &frame.roles, &rows)?;
        Ok(Observations {
            partition: frame.partition,
            source: source.into(),
            roles: frame.roles.clone(),
            observed: Observed::new(response, &frame.roles, &rows).into(),
            rows,
        })
    }
}

fn refuse_undefined(encoding: &Encoding, source: &Source, rows: &Rows) -> Result<()> {
    for (factor, undefined) in encoding.undefined(source) {
        if let Some(row) =
            undefined.into_iter().find(|&row| rows.contains(row)).map(|row| row as usize)
        {
            let (input, term) = (factor.inputs()[0], factor.name(&encoding.inputs));
            let (name, value) = (
                &encoding.inputs[input].name,
                source.variables[input].numbers().iter().nth(row).unwrap_or(f64::NAN),
            );
            let detail = format!(
                "{term} has no finite value in row {}, where {} is {value}. Change the term \
                     or remove the row.",
                row + 1,
                quoted(name)
            );
            return Err(Error::new(Code::InvalidValue, detail).at_row(row).in_column(name));
        }
    }
    Ok(())
}

fn scorable(encoding: &Encoding, source: &Source, held_out: Rows) -> Rows {
    let inputs = &source.variables[..encoding.inputs.len()];
    (inputs.iter().flat_map(|cells| [cells.unseen(), cells.missing()]))
        .chain(encoding.cells.iter().map(|cells| cells.unseen(encoding, source)))
        .chain(encoding.undefined(source).map(|(_, rows)| rows))
        .fold(held_out, |rows, unusable| rows.without(&unusable))
}

impl<'a> Data<'a> {
    /// `frames` are the table's own, perhaps with folds dealt.
    pub fn prepare(
        &'a self,
        frames: &Partitions<'a, Frame>,
        subset: Subset,
    ) -> Result<Prepared<'a>> {
        let (family, impute) =
            (self.target.response.family(), self.spec.columns.gaps == Gaps::Impute);
        let penalty = self.spec.estimator.penalty().map(|(penalty, ..)| penalty);
        let most = penalty.map_or(MOST_COEFFICIENTS, |_| MOST_PENALISED_COEFFICIENTS);
        let encoder = self.outline.learn(frames, (subset, self.rows.received), impute, most)?;
        let (width, intercept) = (encoder.encoding.width(), encoder.encoding.intercept);
        let size = width * family.scores();
        if size > most {
            let detail = format!(
                "With its classes the model would have {size} coefficients, more than the limit \
                 of {most}. Use fewer terms."
            );
            return Err(Error::new(Code::TooManyTerms, detail));
        }
        encoder.encoding.check_names(self.target.response.labels())?;
        let (target, label_codes) = (self.target.clone(), self.label_codes.clone());
        let mut observe =
            Observe { encoder, target, label_codes, proportions: self.proportions.clone(), subset };
        let observations = frames.derive(&observe)?;
        let encoding = &mut observe.encoder.encoding;
        encoding.cells = Cells::learn(encoding, &observations)?;

        let totals = observations.summarise(&SumTotals { classes: family.classes() })?;
        self.target.refuse_uneventful(totals.response / totals.weight)?;
        let largest = totals.remainder.magnitude();
        if largest != 0.0 && !TARGET_SIZES.contains(&largest) {
            let detail = format!(
                "The target's largest value is {largest:e}, whose square a double cannot hold. \
                 Rescale it."
            );
            return Err(Error::new(Code::InvalidValue, detail).in_column(&self.target.name));
        }
        if subset == Subset::All {
            foresee::of_observations(self, &observations, &totals)?;
        }
        let shape = (totals.rows(), width);
        let purpose = penalty.map_or(Purpose::Solve, |by| by.purpose(family, shape, intercept));
        // A penalised fit claims the matrices of its own steps.
        let entries = match purpose {
            Purpose::Solve => MATRICES * size * size,
            Purpose::Penalise => GRAM_MATRICES * size * size,
            Purpose::Screen | Purpose::Rotate => 0,
        };
        let _matrices = frames.job.reserve(entries * size_of::<f64>() + size * COLUMN_BYTES)?;
        let plain = Layout::plain(encoding).into();
        let basis = Basis::learn(&observations, &totals, plain, intercept, purpose)?;
        Ok(Prepared {
            data: self,
            observe,
            observations,
            totals,
            basis,
            near_maximum: None,
            _matrices,
        })
    }
}

impl Prepared<'_> {
    /// The linear model that touches a curve, with a term for each parameter.
    pub fn linearised(&self, pass: &Linearise) -> Result<Self> {
        let observations = self.observations.derive(pass)?;
        let totals = observations.summarise(&SumTotals { classes: 0 })?;
        let mut observe = self.observe.clone();
        observe.encoder.encoding = pass.0.curve.tangent_encoding(self.encoding());
        let (plain, size) = (Layout::plain(&observe.encoder.encoding), pass.0.at.len());
        let _matrices = observations.job.reserve(MATRICES * size * size * size_of::<f64>())?;
        let basis = Basis::learn(&observations, &totals, plain.into(), false, Purpose::Solve)?;
        Ok(Self {
            data: self.data,
            observe,
            observations,
            totals,
            basis,
            near_maximum: None,
            _matrices,
        })
    }

    pub fn encoding(&self) -> &Encoding {
        &self.observe.encoder.encoding
    }

    /// With the θ that was fitted to these rows, if it has one.
    pub fn target(&self) -> &Target {
        &self.observe.target
    }

    pub fn problem(&self) -> Problem<'_> {
        let family = self.target().response.family();
        Problem { data: &self.observations, totals: &self.totals, basis: &self.basis, family }
    }

    /// A fit as a model would predict with it, on the centred columns.
    pub fn predicting(&self, fit: &Fit) -> Candidate {
        Candidate {
            layout: Layout::clone(&self.basis.plain).centred(&self.basis.centres).into(),
            loss: self.problem().loss(),
            coefficients: centred(&self.basis, fit),
        }
    }

    pub fn collinear(&self) -> Vec<usize> {
        (0..self.basis.plain.width())
            .filter(|column| self.basis.kept.binary_search(column).is_err())
            .collect()
    }

    pub fn relation(&self) -> Option<Relation> {
        let found = self.basis.relation.as_ref()?;
        let (weights, features) = (
            self.basis.to_centred(&found.weights),
            self.encoding().inputs_behind(&self.collinear()),
        );
        weights.iter().all(|weight| weight.is_finite()).then_some(Relation {
            weights,
            tolerance: found.tolerance,
            features,
        })
    }
}
