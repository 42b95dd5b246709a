//! Passes that a fit will ask for later, and that depend on nothing that it has yet to learn.
//!
//! On a cluster a round trip costs far more than any of them, so they travel with an earlier one.
//! One that is left out here, or is never asked for, changes no answer.

use super::data::Data;
use super::describe::SumLogVariances;
use super::read::Header;
use super::suspects::FindCounters;
use crate::design::{
    CountLevels, Frame, FrameColumn, InputKind, Observations, SampleInputs, Subset, Totals,
};
use crate::error::Result;
use crate::metrics::regression::SumSpread;
use crate::model::Response;
use crate::pass::Partitions;

pub(super) fn of_frames(header: &Header, frames: &Partitions<Frame>) -> Result<()> {
    let inputs = header.outline.encoding.inputs.iter().enumerate();
    let categories =
        inputs.filter(|(_, input)| matches!(input.kind, InputKind::Categorical { .. }));
    for column in
        categories.map(|(place, _)| FrameColumn::Feature(place)).chain([FrameColumn::Target])
    {
        frames.foresee(|| CountLevels { column, subset: Subset::All })?;
    }
    Ok(())
}

/// `observations` are all the training rows.
pub(super) fn of_observations(
    data: &Data,
    observations: &Partitions<Observations>,
    totals: &Totals,
) -> Result<()> {
    let inputs = &data.outline.encoding.inputs;
    observations.foresee(|| SampleInputs::new(inputs, &totals.heights))?;
    data.frames.foresee(|| data.digest())?;
    data.frames.foresee(|| FindCounters::among(inputs))?;
    if matches!(data.target.response, Response::Numbers) {
        observations.foresee(|| SumLogVariances)?;
        observations.foresee(|| SumSpread { less_offset: false })?;
    }
    Ok(())
}
