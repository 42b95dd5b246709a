//! What becomes of a model that is fitted or imported: it is stored under its names, only shown,
//! or found to have been made by an earlier try of the same request.

use std::sync::Arc;

use axum::http::header::LOCATION;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::fingerprint;
use super::view::{Labels, Style, summarise};
use crate::error::{Code, Error, Result};
use crate::http::answer::REPLAYED;
use crate::http::{App, conditions};
use crate::job::Job;
use crate::model::{Fitted, GroupOptions, ViewOptions};
use crate::store::{
    Alias, Entry, NewModel, Precondition, Promotion, Receipt, Tags, Written, new_id,
};

const KEY: HeaderName = HeaderName::from_static("idempotency-key");
const LONGEST_KEY: usize = 255;
/// Describing a coefficient, or storing it, takes about as long as reading this many cells.
const READS_A_COEFFICIENT: usize = 1_000;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct Naming {
    /// Points this alias at the new model.
    #[cfg_attr(feature = "openapi", param(pattern = "^[A-Za-z0-9._-]{1,128}$"))]
    alias: Option<String>,
    /// Moves the alias if it exists, which is otherwise a 409.
    replace: Option<bool>,
    /// Pairs to find the model by: `git:3f2a,env:prod`, or in JSON an object.
    #[cfg_attr(feature = "openapi", param(value_type = Option<Vec<String>>))]
    tags: Option<Tags>,
    /// With false, the answer is a 200 whose `id` is null, and nothing is stored.
    #[cfg_attr(feature = "openapi", param(default = true))]
    save: Option<bool>,
}

#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Header))]
#[expect(dead_code, reason = "it describes the header for the spec")]
pub struct Idempotency {
    /// Any text that is new for each request. A repeat gives the first one's model.
    #[cfg_attr(
        feature = "openapi",
        param(rename = "Idempotency-Key", nullable = false, pattern = "^[ -~]{1,255}$")
    )]
    key: Option<String>,
}

/// What a request's headers ask.
pub struct Keeping {
    style: Style,
    only: Precondition,
    key: Option<String>,
    earlier: Option<Receipt>,
}

/// A request whose work is done, with nothing stored yet.
pub struct Prepared {
    style: Style,
    view: ViewOptions,
    receipt: Option<Receipt>,
    fate: Fate,
}

enum Fate {
    /// The answer is ready before the model is stored, so that nothing can fail afterwards.
    Stored(Box<NewModel>, Option<Promotion>, Bytes),
    Shown(Bytes),
    Repeated(Receipt),
}

pub struct Kept {
    style: Style,
    id: Option<String>,
    is_repeat: bool,
    pub rendered: Bytes,
}

impl Keeping {
    pub async fn asked(app: &App, headers: &HeaderMap) -> Result<Self> {
        let key = key(headers)?;
        let earlier = match &key {
            Some(key) => app.store.receipt(key).await?,
            None => None,
        };
        let (style, only) = (Style::accepted(headers), conditions::precondition(headers));
        Ok(Self { style, only, key, earlier })
    }

    /// Runs `make`, unless an earlier request did. `fingerprint` is that of all that `make` reads,
    /// as `needs_fingerprint` asks for it.
    pub fn prepare(
        self,
        (naming, view): (Naming, ViewOptions),
        fingerprint: Option<u32>,
        make: impl FnOnce() -> Result<Fitted>,
        job: &Job,
    ) -> Result<Prepared> {
        let Self { style, only, key, earlier } = self;
        let promotion = naming.promotion(only)?;
        let fingerprint = fingerprint::of(&(fingerprint, &naming))?.into();
        let (is_saved, tags) = (naming.save != Some(false), naming.tags.unwrap_or_default());
        tags.check()?;
        let receipt = |id: &str| key.map(|key| Receipt { key, fingerprint, model: id.to_owned() });
        if let Some(earlier) = earlier.filter(|_| is_saved) {
            let receipt = receipt(&earlier.model);
            return Ok(Prepared { style, view, receipt, fate: Fate::Repeated(earlier) });
        }

        let model = Arc::new(make()?);
        job.check()?;
        let id = is_saved.then(new_id);
        let id = id.as_deref();
        let show = |model: Arc<Fitted>| -> Result<_> {
            let summary = summarise(&model, &view, job)?;
            let entry = Entry::new(&model, &summary, tags.clone());
            let aliases = Some(naming.alias.into_iter().collect());
            Ok((entry, style.render(id, Labels { tags: Some(tags), aliases }, summary, job)?))
        };
        let write = |model| id.map(|id| Written::new(id, model, job)).transpose();
        let cells = model.width() * READS_A_COEFFICIENT;
        // Each side lets go of the model when it is done, since a wide one is large.
        let shared = model.clone();
        let (shown, written) = job.join(cells, || show(shared), || write(model));
        let (entry, rendered) = shown?;
        let receipt = id.and_then(receipt);
        let fate = match written? {
            Some(written) => Fate::Stored(Box::new(written.listed_as(&entry)), promotion, rendered),
            None => Fate::Shown(rendered),
        };
        job.check()?;
        Ok(Prepared { style, view, receipt, fate })
    }

    pub fn needs_fingerprint(&self) -> bool {
        self.key.is_some()
    }
}

impl Naming {
    fn promotion(&self, only: Precondition) -> Result<Option<Promotion>> {
        let replace = self.replace == Some(true);
        let fault = match &self.alias {
            Some(_) if self.save == Some(false) => {
                "With save=false nothing is stored, so alias does not apply."
            }
            Some(name) => return Ok(Some(Promotion { alias: Alias::new(name)?, replace, only })),
            None if replace => "The option replace applies only with alias.",
            None if only.points_to.is_some() => "If-Match applies only with alias.",
            None => return Ok(None),
        };
        Err(Error::invalid_option(fault))
    }
}

impl Prepared {
    pub async fn keep(self, app: &Arc<App>) -> Result<Kept> {
        let Self { style, view, receipt, fate } = self;
        let first = |id, rendered| Ok(Kept { style, id, is_repeat: false, rendered });
        let earlier = match fate {
            Fate::Shown(rendered) => return first(None, rendered),
            Fate::Repeated(earlier) => earlier,
            Fate::Stored(model, promotion, rendered) => {
                let id = model.stored.id.clone();
                match app.store.insert(*model, promotion.as_ref(), receipt.as_ref()).await? {
                    None => return first(Some(id), rendered),
                    // The two ran at the same time, and the other finished first.
                    Some(earlier) => earlier,
                }
            }
        };
        if receipt.is_none_or(|receipt| receipt.fingerprint != earlier.fingerprint) {
            let detail = format!(
                "This Idempotency-Key made the model {} from another table or other options. \
                 Send a new key with each new request.",
                earlier.model
            );
            return Err(Error::new(Code::IdempotencyKeyReused, detail));
        }
        let stored = app.store.get(&earlier.model).await?;
        let rendered = style.show(app, stored, view, GroupOptions::default()).await?;
        Ok(Kept { style, id: Some(earlier.model), is_repeat: true, rendered })
    }
}

impl Kept {
    pub fn respond(self, prefix: &str) -> Response {
        let response = self.style.respond(self.rendered);
        let Some(id) = self.id else { return response };
        let location = [(LOCATION, format!("{prefix}/v1/models/{id}"))];
        let replayed = self.is_repeat.then_some([(REPLAYED, "true")]);
        (StatusCode::CREATED, location, replayed, response).into_response()
    }
}

fn key(headers: &HeaderMap) -> Result<Option<String>> {
    let given: Vec<_> = headers.get_all(KEY).iter().map(|key| key.to_str()).collect();
    match given[..] {
        [] => Ok(None),
        [Ok(key)] if (1..=LONGEST_KEY).contains(&key.len()) => Ok(Some(key.to_owned())),
        _ => Err(Error::invalid_option(format!(
            "Send one Idempotency-Key, of 1 to {LONGEST_KEY} ASCII characters."
        ))),
    }
}
