//! The models that a table is sent to, as a decoder needs to know them.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::format::ModelColumns;
use crate::model::Fitted;
use crate::store::Stored;
use crate::table::TextLevels;

pub enum Readers {
    One(Arc<Stored>),
    Several(Box<Several>),
}

/// At least one model, with every name that any of them reads.
pub struct Several {
    models: Vec<Arc<Stored>>,
    features: Vec<String>,
    columns: Vec<String>,
}

impl Readers {
    pub fn several(models: &[Arc<Stored>]) -> Self {
        let union = |names: fn(&Fitted) -> &[String]| {
            let all: IndexSet<_> = models.iter().flat_map(|stored| names(&stored.model)).collect();
            all.into_iter().cloned().collect()
        };
        let (features, columns) = (union(Fitted::features), union(Fitted::columns));
        Self::Several(Box::new(Several { models: models.to_vec(), features, columns }))
    }

    pub fn models(&self) -> &[Arc<Stored>] {
        match self {
            Self::One(stored) => std::slice::from_ref(stored),
            Self::Several(several) => &several.models,
        }
    }

    pub fn columns(&self) -> ModelColumns<'_> {
        let first = &self.models()[0].model;
        let (features, columns, levels) = match self {
            Self::One(_) => (first.features(), first.columns(), first.text_levels()),
            Self::Several(all) => (&all.features[..], &all.columns[..], &**all as &dyn TextLevels),
        };
        ModelColumns { features, target: first.target(), columns, levels }
    }
}

impl std::fmt::Debug for Several {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.models.iter().map(|stored| &stored.id)).finish()
    }
}

impl TextLevels for Several {
    fn has_text_levels(&self, column: &str) -> bool {
        self.models.iter().any(|stored| stored.model.text_levels().has_text_levels(column))
    }

    fn may_have_decimal_comma(&self) -> bool {
        self.models.iter().any(|stored| stored.model.text_levels().may_have_decimal_comma())
    }
}
