//! What handlers take from a request's path and query. Every refusal is a problem document.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::App;
use super::problem::{Failure, Handled};
use crate::error::{Code, Error, Result};
use crate::options::{Options, names};
use crate::store::Stored;

/// A tuple of the option structs that a route takes.
pub trait OptionSet: Sized + Send + 'static {
    fn names() -> impl Iterator<Item = &'static [&'static str]>;
    fn take(options: &mut Options) -> Result<Self>;
}

macro_rules! option_sets {
    ($(($($part:ident),*))*) => {$(
        impl<$($part: DeserializeOwned + Send + 'static),*> OptionSet for ($($part,)*) {
            fn names() -> impl Iterator<Item = &'static [&'static str]> {
                [$(names::<$part>()),*].into_iter()
            }

            fn take(_options: &mut Options) -> Result<Self> {
                Ok(($(_options.take::<$part>()?,)*))
            }
        }
    )*};
}
option_sets!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

/// The options of a route that takes no table. Any other is refused.
pub struct Query<O>(pub O);

impl<O: OptionSet> FromRequestParts<Arc<App>> for Query<O> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<App>) -> Handled<Self> {
        let mut options = Options::from_query(parts.uri.query().unwrap_or_default());
        let taken = O::take(&mut options)?;
        options.finish()?;
        Ok(Self(taken))
    }
}

/// The path's one parameter.
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(names("id"), parameter_in = Path))]
pub struct Name(
    /// A model's id or alias.
    #[cfg_attr(feature = "openapi", param(example = "exams"))]
    pub String,
);

impl FromRequestParts<Arc<App>> for Name {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Handled<Self> {
        let name = Path::from_request_parts(parts, app).await;
        let garbled = |_| Error::new(Code::NotFound, "The name in the path is not valid UTF-8.");
        Ok(Self(name.map_err(garbled)?.0))
    }
}

/// The model that the path names.
pub struct Found(pub Arc<Stored>);

impl FromRequestParts<Arc<App>> for Found {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Handled<Self> {
        let Name(name) = Name::from_request_parts(parts, app).await?;
        Ok(Self(app.store.get(&name).await?))
    }
}

/// Like `Found`, for predictions and metadata: a wide model comes without its covariance.
pub struct FoundLean(pub Arc<Stored>);

impl FromRequestParts<Arc<App>> for FoundLean {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Handled<Self> {
        let Name(name) = Name::from_request_parts(parts, app).await?;
        Ok(Self(app.store.get_lean(&name).await?))
    }
}
