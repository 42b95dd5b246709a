//! Who may call what: keys, and without them, checks that keep foreign web pages out.

use std::net::IpAddr;

use axum::http::header::{self, AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue};
use constant_time_eq::constant_time_eq;
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, CorsLayer};

use super::answer::{REPLAYED, REQUEST_ID, SERVER_TIMING};
use crate::config::{Access, Config};
use crate::error::{Code, Error, Result, quoted};

/// What a route asks of its callers.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Probes, and pages that are the same for everyone.
    Nothing,
    PredictKey,
    ApiKey,
}

impl Need {
    /// A route needs the API key unless it is named here.
    pub fn of(route: &str) -> Self {
        match route {
            "/healthz" | "/readyz" | "/v2/health/live" | "/v2/health/ready" => Self::Nothing,
            "/" | "/assets/{file}" | "/openapi.yaml" => Self::Nothing,
            "/docs" | "/docs/" | "/docs/{file}" => Self::Nothing,
            "/v1/models/{id}/predict" | "/v2/models/{id}/infer" => Self::PredictKey,
            "/v2" | "/v2/models/{id}" | "/v2/models/{id}/ready" => Self::PredictKey,
            _ => Self::ApiKey,
        }
    }
}

pub fn check(config: &Config, need: Need, headers: &HeaderMap) -> Result<()> {
    match need {
        Need::Nothing => Ok(()),
        _ if config.access.api_key.is_empty() => check_browser(config, headers),
        _ => check_key(&config.access, need, headers),
    }
}

fn check_key(access: &Access, need: Need, headers: &HeaderMap) -> Result<()> {
    let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = credentials.and_then(|text| text.split_once(' '));
    let Some((_, given)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
    else {
        let detail = "This server needs its --api-key. Send it as `Authorization: Bearer KEY`.";
        return Err(Error::new(Code::Unauthorized, detail));
    };
    let is_given = |key: &String| constant_time_eq(key.as_bytes(), given.trim().as_bytes());
    if access.api_key.iter().any(is_given) {
        Ok(())
    } else if !access.predict_key.iter().any(is_given) {
        let detail = "The key is neither this server's --api-key nor its --predict-key.";
        Err(Error::new(Code::Unauthorized, detail))
    } else if need == Need::PredictKey {
        Ok(())
    } else {
        let detail = "The --predict-key can only predict. Use the --api-key for this route.";
        Err(Error::new(Code::Forbidden, detail))
    }
}

/// A page from elsewhere shows in `Origin`, or, if it pointed its own name at us, in `Host`.
fn check_browser(config: &Config, headers: &HeaderMap) -> Result<()> {
    let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let (host, origin) = (text(HOST), text(ORIGIN));
    // Off loopback, other services call by names that we cannot know, and they send no `Origin`.
    if let Some(host) = host.as_deref().filter(|_| config.is_loopback() || origin.is_some())
        && !is_our_host(&config.access, host)
    {
        let detail = format!(
            "This server has no key, so it does not answer to the name {}. \
             Call it as localhost, add the name to --allow-host, or set --api-key.",
            quoted(host)
        );
        return Err(Error::new(Code::Forbidden, detail));
    }
    let Some(origin) = origin else { return Ok(()) };
    let is_ours = origin.split_once("://").is_some_and(|(_, name)| Some(name) == host.as_deref());
    if is_ours || config.access.cors_origin.iter().any(|known| known == "*" || *known == origin) {
        return Ok(());
    }
    let origin = quoted(&origin);
    let detail = format!("Pages from {origin} may not call this server. Add it to --cors-origin.");
    Err(Error::new(Code::Forbidden, detail))
}

/// No one else can make an address or `localhost` lead here.
fn is_our_host(access: &Access, host: &str) -> bool {
    let without_port = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
    let name = without_port.map_or(host, |(name, _)| name).trim_end_matches('.');
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"))
        || access
            .allow_host
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name) || known.eq_ignore_ascii_case(host))
}

pub fn cors(access: &Access) -> Option<CorsLayer> {
    let origins = match &access.cors_origin[..] {
        [] => return None,
        origins if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
        origins => AllowOrigin::list(origins.iter().flat_map(HeaderValue::try_from)),
    };
    let exposed =
        [header::ETAG, header::LOCATION, header::RETRY_AFTER, REPLAYED, SERVER_TIMING, REQUEST_ID];
    let layer = CorsLayer::new()
        .allow_origin(origins)
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(exposed);
    Some(layer)
}
