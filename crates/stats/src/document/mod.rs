//! A model as versioned JSON: the form that is stored, exported and imported.
//!
//! The newest version is the serialised form of [`Model`] or of [`Groups`]. Once a version is
//! released, it gets frozen types of its own, as [`v1`] has.

mod v1;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};
use crate::model::{Fitted, Groups, Model};

const FORMAT: &str = "regressd-model";
const VERSION: u32 = 2;

/// A model, complete and exact, for another regressd to import.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Export))]
pub struct Document<'a> {
    #[cfg_attr(feature = "openapi", schema(example = "regressd-model"))]
    format: String,
    #[cfg_attr(feature = "openapi", schema(example = 2))]
    version: u32,
    /// Present and true for a model that was fitted with `by`.
    #[serde(default)]
    grouped: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    #[serde(borrow)]
    model: &'a RawValue,
}

pub fn write(model: &Fitted) -> Result<String> {
    #[derive(Serialize)]
    struct Written<'a> {
        format: &'a str,
        version: u32,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        grouped: bool,
        model: &'a Fitted,
    }

    let document =
        Written { format: FORMAT, version: VERSION, grouped: model.groups().is_some(), model };
    let mut json = Vec::with_capacity(model.bulk_bytes() * 3 / 2);
    serde_json::to_writer(&mut json, &document).map_err(|_| Error::internal())?;
    String::from_utf8(json).map_err(|_| Error::internal())
}

/// Reads a document from anywhere, and checks it. Each of its groups is checked as it is opened.
pub fn read(json: &[u8]) -> Result<Fitted> {
    #[derive(Deserialize)]
    struct Newest {
        model: Model,
    }

    // A first reading for the version alone takes as long as the second, and this opening gives it.
    let opening = format!(r#"{{"format":"{FORMAT}","version":{VERSION},"model":"#);
    if json.starts_with(opening.as_bytes()) {
        return checked(parse::<Newest>(json)?.model);
    }
    let Document { format, version, grouped, model } = parse(json)?;
    if format != FORMAT {
        return Err(not_an_export(&format!("its format is not {FORMAT:?}")));
    }
    let model: Model = match version {
        1 => parse::<v1::Model>(model.get().as_bytes())?.upgrade()?,
        VERSION if grouped => {
            let groups: Groups = parse(model.get().as_bytes())?;
            groups.validate()?;
            return Ok(Fitted::Groups(groups.into()));
        }
        VERSION => parse(model.get().as_bytes())?,
        _ => {
            let detail = format!(
                "This model is in version {version} of the format, and this regressd reads \
                 versions 1 to {VERSION}. Use the release that wrote it, or a later one."
            );
            return Err(Error::new(Code::InvalidModel, detail));
        }
    };
    checked(model)
}

fn checked(model: Model) -> Result<Fitted> {
    model.validate().map(|()| model.into())
}

fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| match error.classify() {
        serde_json::error::Category::Data => not_an_export(&format!("{:.300}", error.to_string())),
        _ => Error::new(Code::MalformedBody, format!("The body is not valid JSON: {error}.")),
    })
}

fn not_an_export(cause: &str) -> Error {
    let detail = format!(
        "This is not an exported model: {cause}. \
         Send what GET /v1/models/{{id}}/export returned, unchanged."
    );
    Error::new(Code::InvalidModel, detail)
}
