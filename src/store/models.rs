//! Adding and deleting models.

use std::sync::Arc;

use super::catalogue::Card;
use super::database::{Effect, Fault, Statement};
use super::{Alias, Entry, Precondition, Store, Stored, names, sql};
use crate::document;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::{Job, Reservation};
use crate::model::Fitted;

/// A model as its document, and as that opens again. Making one is real work, and belongs in a job.
pub struct Written {
    stored: Arc<Stored>,
    document: String,
    claim: Reservation,
}

/// A model with its id and its rows.
pub struct NewModel {
    pub stored: Arc<Stored>,
    insert: Statement,
    card: Card,
    _claim: Reservation,
}

impl Written {
    pub fn new(id: &str, model: Arc<Fitted>, job: &Job) -> Result<Self> {
        // Base64 is a third longer, and the text grows by doubling.
        let mut claim = job.reserve(3 * model.bulk_bytes())?;
        let document = document::write(&model)?;
        drop(model);
        let stored = Stored::open(id, &document, &mut claim).map_err(unstorable)?;
        Ok(Self { stored, document, claim })
    }

    pub fn listed_as(self, entry: &Entry) -> NewModel {
        let Self { stored, document, claim } = self;
        let insert = sql::insert_model(&stored.id, entry.write(), checksum(&document), document);
        NewModel { stored, insert, card: Card::new(entry), _claim: claim }
    }
}

/// An alias to point at a new model.
pub struct Promotion {
    pub alias: Alias,
    pub replace: bool,
    pub only: Precondition,
}

/// The record that a request with an idempotency key made a model. It is deleted with the model.
pub struct Receipt {
    pub key: String,
    /// Of the request.
    pub fingerprint: i64,
    pub model: String,
}

impl Store {
    /// Stores the model, its alias and its receipt, or none of them.
    /// If another request holds the receipt's key, gives that one's receipt.
    pub async fn insert(
        &self,
        new: NewModel,
        promotion: Option<&Promotion>,
        receipt: Option<&Receipt>,
    ) -> Result<Option<Receipt>> {
        let Err(fault) = self.write(new, promotion, receipt).await else { return Ok(None) };
        // A twin that finished first took the key, and the alias with it.
        if let (Fault::Duplicate | Fault::Unmatched, Some(receipt)) = (&fault, receipt)
            && let Some(earlier) = self.receipt(&receipt.key).await?
        {
            return Ok(Some(earlier));
        }
        Err(match (fault, promotion.map(|promotion| promotion.alias.as_str())) {
            (Fault::Duplicate, Some(name)) => alias_exists(name),
            (Fault::Unmatched, Some(name)) => self.moved(name).await,
            (fault, _) => fault.into(),
        })
    }

    async fn write(
        &self,
        NewModel { stored, insert, card, _claim }: NewModel,
        promotion: Option<&Promotion>,
        receipt: Option<&Receipt>,
    ) -> Result<(), Fault> {
        self.residents.admit(&stored);
        let (id, ticket) = (&stored.id, self.cache.ticket(&stored.id));
        let receipt = receipt.map(|new| sql::insert_receipt(&new.key, new.fingerprint, id));
        let inserts =
            [insert].into_iter().chain(card.insert(self.database.dialect(), id)).chain(receipt);
        let Some(Promotion { alias, replace, only }) = promotion else {
            self.database.run(Effect::Grows, inserts.collect()).await?;
            self.cache.insert_new(&stored, ticket);
            return Ok(());
        };
        let name = alias.as_str();
        let statements = inserts.chain(self.guards(name, only));
        self.change(name, Effect::Grows, statements.chain([sql::insert_alias(name, id, *replace)]))
            .await?;
        self.cache.insert_new(&stored, ticket);
        self.warm(name).await;
        Ok(())
    }

    pub async fn receipt(&self, key: &str) -> Result<Option<Receipt>> {
        Ok(self.read(sql::receipt(key)).await?.first().map(|row| Receipt {
            key: key.to_owned(),
            fingerprint: row[0].integer().unwrap_or_default(),
            model: row[1].text().to_owned(),
        }))
    }

    /// Works on a damaged model too, since it reads nothing of it.
    pub async fn delete(&self, name: &str) -> Result<()> {
        let id = if names::is_id(name) { name.to_owned() } else { self.alias(name).await? };
        let features =
            self.read(sql::features_of(&id)).await?.pop().and_then(|row| row[0].integer());
        match self.change(&id, Effect::Shrinks, [sql::delete_model(&id).required()]).await {
            Ok(_) => {
                // On its own, because it fails if a new model has just taken the list up.
                let tidy = features.map(sql::delete_unused_features).into_iter().collect();
                let _ = self.database.run(Effect::Shrinks, tidy).await;
                Ok(())
            }
            Err(Fault::Unmatched) => Err(no_model(name)),
            Err(Fault::Reference) => {
                let aliases = self.read(sql::aliases_of(&id)).await?;
                let aliases = listed(aliases.iter().map(|row| quoted(row[0].text())));
                let detail = format!(
                    "An alias points to this model: {aliases}. \
                     Move or delete it at /v1/aliases first."
                );
                Err(Error::new(Code::ModelInUse, detail))
            }
            Err(fault) => Err(fault.into()),
        }
    }
}

/// A model whose document does not open is refused, rather than acknowledged and lost.
fn unstorable(error: Error) -> Error {
    if error.code != Code::InvalidModel {
        return error;
    }
    let detail = "The fitted model cannot be stored, because its numbers would not be read back \
                  as they are. Rescale the columns whose values are extreme.";
    Error::new(Code::InvalidValue, detail)
}

/// A changed digit would still parse, and predict wrongly.
pub(super) fn checksum(document: &str) -> i64 {
    crc32fast::hash(document.as_bytes()).into()
}

pub(super) fn no_model(name: &str) -> Error {
    let name = quoted(name);
    let detail =
        format!("There is no model with the id or alias {name}. GET /v1/models lists them.");
    Error::new(Code::NotFound, detail)
}

fn alias_exists(name: &str) -> Error {
    let detail = format!("The alias {} exists. Add replace=true to move it.", quoted(name));
    Error::new(Code::AliasExists, detail)
}
