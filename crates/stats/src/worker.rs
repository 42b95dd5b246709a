//! The side of a [`Cluster`](crate::Cluster) that holds one partition, and every pass that it knows.

use std::any::Any;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::fit::separation::{direction, single};
use crate::job::Job;
use crate::metrics::{classification, deviance, ranking, regression};
use crate::model::training::{
    data, describe, folds, prepared, spread, suspects, uncertainty, validation,
};
use crate::pass::{Call, Named, Pass, from_bytes, to_bytes};
use crate::table::Table;
use crate::{design, fit, inference};

type Form = Box<dyn Any + Send + Sync>;

/// One partition of a table, with the forms of it that the last question needed.
pub struct Worker {
    raw: Form,
    derived: Vec<(Call, Form)>,
}

impl Worker {
    /// `place` is that of the partition among all of them, from 0.
    pub fn new(place: usize, table: Table) -> Self {
        Self { raw: Box::new(spread::RawPartition { place, table }), derived: Vec::new() }
    }

    /// Whatever goes wrong is in the answer too, for the driver to report.
    pub fn answer(&mut self, question: &[u8], job: &Job) -> Vec<u8> {
        let failure = |error: Error| to_bytes(&Err::<(), _>(error)).unwrap_or_default();
        self.follow(question, job).unwrap_or_else(failure)
    }

    fn follow(&mut self, question: &[u8], job: &Job) -> Result<Vec<u8>> {
        let mut lineage: Vec<Call> = from_bytes(question)?;
        let last = lineage.pop().ok_or_else(Error::internal)?;
        let known = self.derived.iter().zip(&lineage).take_while(|(held, call)| held.0 == **call);
        self.derived.truncate(known.count());
        for call in lineage.into_iter().skip(self.derived.len()) {
            let form = derive(&call, self.latest(), job)?;
            self.derived.push((call, form));
        }
        summarise(&last, self.latest(), job)
    }

    fn latest(&self) -> &Form {
        self.derived.last().map_or(&self.raw, |(_, form)| form)
    }
}

fn run<P: Pass<Input: Any>>(call: &Call, form: &Form, job: &Job) -> Result<P::Output> {
    from_bytes::<P>(&call.pass)?.run(form.downcast_ref().ok_or_else(Error::internal)?, job)
}

fn keep(form: impl Any + Send + Sync) -> Result<Form> {
    Ok(Box::new(form))
}

fn send(summary: impl Serialize) -> Result<Vec<u8>> {
    to_bytes(&Ok::<_, Error>(summary))
}

/// Names each pass, and defines the `$function` that runs one by its name.
macro_rules! passes {
    ($function:ident -> $output:ty, $finish:ident: $($pass:ty,)*) => {
        $(impl Named for $pass {
            const NAME: &'static str = stringify!($pass);
        })*

        fn $function(call: &Call, form: &Form, job: &Job) -> Result<$output> {
            $(if call.name == <$pass>::NAME {
                return $finish(run::<$pass>(call, form, job)?);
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
    fit::least_squares::SumResiduals,
    fit::likelihood::SumDerivatives,
    fit::nonlinear::passes::FindEdges,
    fit::nonlinear::passes::GatherRows,
    fit::nonlinear::passes::SumMisses,
    fit::nonlinear::passes::SumTangent,
    fit::likelihood::SumGradient,
    fit::penalised::SumSquaredErrors,
    fit::theta::SumCountLikelihood,
    fit::theta::SumThetaDerivatives,
    fit::working_response::SumWorkingResponse,
    folds::CountClusterClasses,
    folds::CountStrata,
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
    suspects::FindTargetExtent,
    suspects::TallyCode,
    uncertainty::FindClusters,
    validation::CountUnscored,
    validation::SumLosses,
}
