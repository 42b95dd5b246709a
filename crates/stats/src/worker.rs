//! The side of a [`Cluster`](crate::Cluster) that holds one partition, and every pass that it knows.

use std::any::Any;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::fit::separation::{direction, single};
use crate::job::Job;
use crate::metrics::{classification, deviance, ranking, regression};
use crate::model::groups;
use crate::model::training::{
    data, describe, folds, nested, prepared, spread, suspects, validation,
};
use crate::pass::{Call, Lineage, Named, Pass, Reply, from_bytes, to_bytes};
use crate::table::Table;
use crate::{design, fit, inference};

type Form = Box<dyn Any + Send + Sync>;

/// One partition of a table, with the forms of it that the last questions needed.
pub struct Worker {
    raw: Form,
    rows: usize,
    derived: Vec<(Call, Form)>,
}

impl Worker {
    /// `place` is that of the partition among all of them, from 0.
    pub fn new(place: usize, table: Table) -> Self {
        let rows = table.rows();
        Self { raw: Box::new(spread::RawPartition { place, table }), rows, derived: Vec::new() }
    }

    /// Whatever goes wrong is in the answer too, for the driver to report.
    pub fn answer(&mut self, question: &[u8], job: &Job) -> Vec<u8> {
        let reply = from_bytes::<Vec<Lineage>>(question).map(|lineages| {
            let summaries = lineages.iter().map(|lineage| Ok(self.follow(lineage, job)?.into()));
            Reply { summaries: summaries.collect(), rows: self.rows }
        });
        to_bytes(&reply).unwrap_or_default()
    }

    /// Each row's new partition, for the question of [`Cluster::regroup`](crate::Cluster::regroup).
    pub fn route(&self, question: &[u8], job: &Job) -> Result<Vec<u32>> {
        run::<groups::spread::RouteRows>(question, &self.raw, job)
    }

    fn follow(&mut self, lineage: &[Call], job: &Job) -> Result<Vec<u8>> {
        let (last, forms) = lineage.split_last().ok_or_else(Error::internal)?;
        for (depth, call) in forms.iter().enumerate() {
            if self.derived.get(depth).is_none_or(|(held, _)| held != call) {
                self.derived.truncate(depth);
                let form = derive(call, self.form(depth), job)?;
                self.derived.push((call.clone(), form));
            }
        }
        summarise(last, self.form(forms.len()), job)
    }

    /// After so many derivations.
    fn form(&self, depth: usize) -> &Form {
        depth.checked_sub(1).map_or(&self.raw, |last| &self.derived[last].1)
    }
}

fn run<P: Pass<Input: Any>>(pass: &[u8], form: &Form, job: &Job) -> Result<P::Output> {
    from_bytes::<P>(pass)?.run(form.downcast_ref().ok_or_else(Error::internal)?, job)
}

fn keep(form: impl Any + Send + Sync) -> Result<Form> {
    Ok(Box::new(form))
}

fn send(summary: impl Serialize) -> Result<Vec<u8>> {
    to_bytes(&summary)
}

/// Names each pass, and defines the `$function` that runs one by its name.
macro_rules! passes {
    ($function:ident -> $output:ty, $finish:ident: $($pass:ty,)*) => {
        $(impl Named for $pass {
            const NAME: &'static str = stringify!($pass);
        })*

        fn $function(call: &Call, form: &Form, job: &Job) -> Result<$output> {
            $(if call.name == <$pass>::NAME {
                return $finish(run::<$pass>(&call.pass, form, job)?);
            })*
            Err(Error::internal())
        }
    };
}

passes! { derive -> Form, keep:
    describe::Predict,
    fit::far::KeepNear,
    fit::nonlinear::passes::Linearise,
    fit::profile::KeepEvery,
    fit::profile::KeepMoving,
    fit::working_set::KeepUncertain,
    folds::DealFolds,
    groups::spread::Divide,
    prepared::Observe,
    spread::ReadFrame,
    validation::PredictOutOfFold,
}

passes! { summarise -> Vec<u8>, send:
    classification::FindOffsets,
    classification::SumClassified,
    classification::SumNullLoss,
    data::CountGaps,
    describe::SumLogVariances,
    design::BinFeature,
    design::BinPoints,
    design::CountCells,
    design::CountLevels,
    design::DigestRows,
    design::SampleInputs,
    design::SampleRows,
    design::SumMoments,
    design::SumPolynomial,
    design::SumSquares,
    design::SumTotals,
    deviance::SumMeanErrors,
    deviance::SumNullTerms,
    deviance::SumPearson,
    deviance::SumSaturated,
    direction::FindBroken,
    direction::SumConstraints,
    fit::far::CountMoving,
    fit::firth::SumJeffreysGradient,
    fit::least_squares::SumPlainResiduals,
    fit::least_squares::SumResiduals,
    fit::likelihood::SumDerivatives,
    fit::nonlinear::passes::FindEdges,
    fit::nonlinear::passes::GatherRows,
    fit::nonlinear::passes::SumCurveResiduals,
    fit::nonlinear::passes::SumTangent,
    fit::likelihood::SumGradient,
    fit::penalised::SumSquaredErrors,
    fit::theta::SumCountLikelihood,
    fit::theta::SumThetaDerivatives,
    fit::working_response::SumWorkingResponse,
    folds::CountClusterClasses,
    folds::CountStrata,
    groups::fitting::FitFirst,
    groups::fitting::FitGroups,
    groups::spread::CountGroups,
    inference::clusters::SumClusterGradients,
    inference::robust::SumRowMeat,
    ranking::CountScored,
    ranking::RankScores,
    regression::SumErrors,
    regression::SumSpread,
    single::FindSpans,
    spread::SurveyColumns,
    spread::TallyLevels,
    suspects::FindCounters,
    suspects::TallyCode,
    nested::FindClusters,
    validation::CountUnscored,
    validation::SumLosses,
}
