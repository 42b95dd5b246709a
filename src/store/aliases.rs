//! Names that point at models, and can be moved.

use super::database::{Effect, Fault, Statement};
use super::models::no_model;
use super::{Alias, Store, sql};
use crate::error::{Code, Error, Result, quoted};

/// Where an alias must point, and where it must not, for a change to it to be made.
#[derive(Default)]
pub struct Precondition {
    pub points_to: Option<Models>,
    pub avoids: Option<Models>,
}

pub enum Models {
    Any,
    Among(Vec<String>),
}

impl Store {
    /// Every alias with its model's id, by name.
    pub async fn aliases(&self) -> Result<Vec<(String, String)>> {
        let rows = self.read(sql::aliases()).await?;
        let mut pairs: Vec<_> =
            rows.iter().map(|row| (row[0].text().to_owned(), row[1].text().to_owned())).collect();
        pairs.sort_unstable();
        Ok(pairs)
    }

    /// The id that an alias points to.
    pub async fn alias(&self, name: &str) -> Result<String> {
        Alias::new(name).map_err(|_| no_alias(name))?;
        let rows = self.read(sql::alias(name)).await?;
        rows.first().map(|row| row[0].text().to_owned()).ok_or_else(|| no_alias(name))
    }

    /// Creates or moves an alias, and gives the id of the model that `target` names.
    pub async fn set_alias(
        &self,
        alias: &Alias,
        target: &str,
        only: &Precondition,
    ) -> Result<String> {
        // Loading the model first means that an alias is never moved to a damaged one.
        let (name, id) = (alias.as_str(), self.load(target).await?.id.clone());
        let statements = self.guards(name, only).chain([sql::insert_alias(name, &id, true)]);
        match self.change(name, Effect::Grows, statements).await {
            Ok(_) => {
                self.warm(name).await;
                Ok(id)
            }
            Err(Fault::Reference) => Err(no_model(target)),
            Err(Fault::Unmatched) => Err(self.moved(name).await),
            Err(fault) => Err(fault.into()),
        }
    }

    pub async fn delete_alias(&self, name: &str, only: &Precondition) -> Result<()> {
        Alias::new(name).map_err(|_| no_alias(name))?;
        let statements = self.guards(name, only).chain([sql::delete_alias(name).required()]);
        match self.change(name, Effect::Shrinks, statements).await {
            Ok(_) => Ok(()),
            // An alias that does not exist is a 404, whatever was asked of it.
            Err(Fault::Unmatched) => Err(moved_to(name, Some(&self.alias(name).await?))),
            Err(fault) => Err(fault.into()),
        }
    }

    /// Statements that fail unless the precondition holds. Changes take turns at the revision
    /// counter, so nothing can move the alias between these and the statements after them.
    pub(super) fn guards(
        &self,
        name: &str,
        only: &Precondition,
    ) -> impl Iterator<Item = Statement> + use<> {
        let guard = |models: &Option<Models>, is_wanted| {
            let ids = match models.as_ref()? {
                Models::Any => None,
                Models::Among(ids) => Some(&ids[..]),
            };
            Some(sql::alias_points(self.database.dialect(), name, ids, is_wanted).required())
        };
        let guards = [guard(&only.points_to, true), guard(&only.avoids, false)];
        guards.into_iter().flatten()
    }

    /// The refusal for a precondition that failed.
    pub(super) async fn moved(&self, name: &str) -> Error {
        match self.alias(name).await {
            Err(error) if error.code != Code::NotFound => error,
            found => moved_to(name, found.ok().as_deref()),
        }
    }
}

fn moved_to(name: &str, id: Option<&str>) -> Error {
    let state = id.map_or("does not exist".into(), |id| format!("points to the model {id}"));
    let detail = format!(
        "The alias {} {state}, which If-Match or If-None-Match rules out. Nothing was changed. \
         Get the alias again, and decide anew.",
        quoted(name)
    );
    Error::new(Code::AliasMoved, detail)
}

fn no_alias(name: &str) -> Error {
    let detail = format!("There is no alias {}. GET /v1/aliases lists them.", quoted(name));
    Error::new(Code::NotFound, detail)
}
