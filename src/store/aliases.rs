//! Names that point at models, and can be moved.

use super::database::{Effect, Fault};
use super::models::no_model;
use super::{Alias, Store, sql};
use crate::error::{Code, Error, Result, quoted};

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
    pub async fn set_alias(&self, alias: &Alias, target: &str) -> Result<String> {
        // Loading the model first means that an alias is never moved to a damaged one.
        let id = self.load(target).await?.id.clone();
        let statement = sql::insert_alias(alias.as_str(), &id, true);
        match self.change(alias.as_str(), Effect::Grows, [statement]).await {
            Ok(_) => {
                self.warm(alias.as_str()).await;
                Ok(id)
            }
            Err(Fault::Reference) => Err(no_model(target)),
            Err(fault) => Err(fault.into()),
        }
    }

    pub async fn delete_alias(&self, name: &str) -> Result<()> {
        Alias::new(name).map_err(|_| no_alias(name))?;
        match self.change(name, Effect::Shrinks, [sql::delete_alias(name).required()]).await {
            Ok(_) => Ok(()),
            Err(Fault::Unmatched) => Err(no_alias(name)),
            Err(fault) => Err(fault.into()),
        }
    }
}

fn no_alias(name: &str) -> Error {
    let detail = format!("There is no alias {}. GET /v1/aliases lists them.", quoted(name));
    Error::new(Code::NotFound, detail)
}
