//! A model as it is served. It is always read from its document, even straight after its fit, so
//! whatever is stored opens again, and answers the same.

use std::sync::{Arc, OnceLock};

use super::footprint::{footprint, opening_bytes};
use super::resident::Residence;
use crate::document;
use crate::error::Result;
use crate::job::Reservation;
use crate::model::{Fitted, Groups};

pub struct Stored {
    pub id: String,
    pub model: Fitted,
    /// Roughly what it takes in memory, which is more than its JSON.
    pub bytes: usize,
    pub(super) extent: Extent,
    pub(super) residence: OnceLock<Residence>,
}

/// A wide model is held in two forms, so that plain prediction does not depend on there being
/// room for its covariance.
pub(super) enum Extent {
    /// The only form of a narrow model.
    Only,
    Whole {
        lean: Arc<Stored>,
    },
    Lean {
        document_bytes: usize,
    },
}

impl Stored {
    /// Gives the whole model. `claim` grows to what reading it takes.
    pub(super) fn open(id: &str, document: &str, claim: &mut Reservation) -> Result<Arc<Self>> {
        let new = |model: Fitted, footprint, extent| {
            let footprint = footprint + model.groups().map_or(0, Groups::open_bytes);
            let (id, bytes) = (id.to_owned(), size_of::<Self>() + footprint);
            Arc::new(Self { id, model, bytes, extent, residence: OnceLock::new() })
        };
        let (bytes, document_bytes) = (footprint(document.as_bytes()), document.len());
        claim.grow_to(opening_bytes(document_bytes, bytes))?;
        let mut model = document::read(document.as_bytes())?;
        let extent = model.lean()?.map_or(Extent::Only, |(lean, json)| Extent::Whole {
            lean: new(lean, footprint(&json), Extent::Lean { document_bytes }),
        });
        Ok(new(model, bytes, extent))
    }

    /// The form that the model's id and aliases mean in the cache.
    pub(super) fn lean(self: &Arc<Self>) -> &Arc<Self> {
        if let Extent::Whole { lean } = &self.extent { lean } else { self }
    }

    pub(super) fn is_whole_form(&self) -> bool {
        matches!(self.extent, Extent::Whole { .. })
    }

    /// What this form is known by in memory.
    pub(super) fn key(&self) -> String {
        if self.is_whole_form() { whole_key(&self.id) } else { self.id.clone() }
    }
}

/// No id or alias has a slash.
pub(super) fn whole_key(id: &str) -> String {
    format!("{id}/whole")
}
