//! A blocking client, for a service in this process or for the real binary.

use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use bytes::Bytes;
use clap::Parser;
use http_body_util::BodyExt;
use regressd::config::Config;
use regressd::http::{App, router};
use serde_json::Value;
use tokio::runtime::Runtime;
use tower::ServiceExt;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

#[derive(Clone)]
pub enum Api {
    InProcess(Router),
    At(SocketAddr, ureq::Agent),
}

impl Api {
    /// A fresh service in this process, with the memory store.
    pub fn new() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let usual = ["regressd", "--store", "memory", "--nice", "0", "--queue-timeout", "600"];
        let config = Config::parse_from(usual.iter().chain(flags));
        Self::InProcess(router(&RUNTIME.block_on(App::start(config)).unwrap()))
    }

    /// A client for a running server.
    pub fn at(address: SocketAddr) -> Self {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(Duration::from_secs(300)));
        Self::At(address, config.build().into())
    }

    pub fn call(&self, method: &str, path: &str) -> Call<'_> {
        Call { api: self, request: Request::builder().method(method).uri(path) }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path).send("")
    }

    pub fn get_as(&self, path: &str, accept: &str) -> Reply {
        self.call("GET", path).header("accept", accept).send("")
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call("DELETE", path).send("")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.call("POST", path).json(body)
    }

    /// Posts a file with no `Content-Type`.
    pub fn upload(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.call("POST", path).send(body)
    }

    /// Fits, expects a 201, and gives the model.
    #[track_caller]
    pub fn fit(&self, request: Value) -> Value {
        self.post("/v1/models", request).expect(201)
    }

    /// Predicts with a model that `fit` gave, and expects a 200.
    #[track_caller]
    pub fn predict(&self, model: &Value, rows: Value) -> Value {
        self.post(&url(model, "/predict"), rows).expect(200)
    }
}

/// A model's address, followed by `rest`.
pub fn url(model: &Value, rest: &str) -> String {
    format!("/v1/models/{}{rest}", model["id"].as_str().unwrap())
}

pub struct Call<'a> {
    api: &'a Api,
    request: axum::http::request::Builder,
}

impl Call<'_> {
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    pub fn json(self, body: Value) -> Reply {
        self.header("content-type", "application/json").send(body.to_string())
    }

    pub fn send(self, body: impl AsRef<[u8]>) -> Reply {
        self.try_send(body).unwrap()
    }

    /// Fails if the connection does.
    pub fn try_send(self, body: impl AsRef<[u8]>) -> Result<Reply, axum::BoxError> {
        let (head, body) = match self.api {
            Api::InProcess(router) => RUNTIME.block_on(async {
                let request = self.request.body(Body::from(body.as_ref().to_vec()))?;
                let (head, body) = router.clone().oneshot(request).await?.into_parts();
                Ok::<_, axum::BoxError>((head, body.collect().await?.to_bytes()))
            })?,
            Api::At(address, agent) => {
                let mut request = self.request.body(body.as_ref())?;
                *request.uri_mut() = format!("http://{address}{}", request.uri()).parse()?;
                let (head, mut body) = agent.run(request)?.into_parts();
                (head, body.with_config().read_to_vec()?.into())
            }
        };
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    /// Empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    /// Checks the status, and gives the body as JSON: null if there is none.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{:.2000}", String::from_utf8_lossy(&self.body));
        if self.body.is_empty() { Value::Null } else { serde_json::from_slice(&self.body).unwrap() }
    }

    /// Checks that this is a problem document whose `detail` mentions each text, and gives it.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str, mentions: &[&str]) -> Value {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert!(problem["code"] == code && problem["status"] == status, "not {code}: {problem}");
        for text in mentions {
            assert!(problem["detail"].as_str().unwrap().contains(text), "no {text:?}: {problem}");
        }
        problem
    }
}

/// `base` with the keys of `more`.
pub fn with(base: &Value, more: Value) -> Value {
    let mut all = base.clone();
    all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    all
}

/// With NaN for null.
pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap_or(f64::NAN)).collect()
}

pub fn warning<'a>(answer: &'a Value, code: &str) -> Option<&'a Value> {
    answer["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == code)
}

/// Checks that `got` holds all that `want` does. Objects may have more keys, lists must match in
/// length, and numbers must agree within `tolerance`: relative, or absolute where `want` is 0.
#[track_caller]
pub fn assert_close(got: &Value, want: Value, tolerance: f64) {
    if let Some(fault) = difference(got, &want, tolerance) {
        panic!("answer{fault}");
    }
}

fn difference(got: &Value, want: &Value, tolerance: f64) -> Option<String> {
    let agree = match (got, want) {
        (Value::Object(got), Value::Object(want)) => {
            return want.iter().find_map(|(key, want)| match got.get(key) {
                Some(got) => Some(format!(".{key}{}", difference(got, want, tolerance)?)),
                None => Some(format!(".{key} is absent")),
            });
        }
        (Value::Array(got), Value::Array(want)) if got.len() == want.len() => {
            return got.iter().zip(want).enumerate().find_map(|(index, (got, want))| {
                Some(format!("[{index}]{}", difference(got, want, tolerance)?))
            });
        }
        _ => match got.as_f64().zip(want.as_f64()) {
            Some((got, 0.0)) => got.abs() <= tolerance,
            Some((got, want)) => (got - want).abs() <= tolerance * want.abs(),
            None => got == want,
        },
    };
    (!agree).then(|| format!(" is {got}, expected {want}"))
}
