//! `predict`, with tensors in and out.

use axum::http::{HeaderMap, HeaderName};

use super::Refusal;
use crate::error::{Code, Error, Result};
use crate::format::tensors::{self, Answer, AnswerOptions, Framing, Request, Written};
use crate::http::extract::{FoundLean, Name};
use crate::http::problem::Handled;
use crate::http::upload::{Input, Upload};
use crate::http::{answer, rows};
use crate::job::Job;
use crate::model::PredictOptions;

const JSON_LENGTH: HeaderName = HeaderName::from_static("inference-header-content-length");

type Inference = Input<(PredictOptions, AnswerOptions)>;

/// Infer
///
/// With the header `Inference-Header-Content-Length`, binary tensors follow that many bytes of
/// JSON, in the request and in the answer.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v2/models/{id}/infer", tag = "inference protocol", operation_id = "v2_infer",
    params(Name),
    request_body(content = Request, example = json!({
        "inputs": [{"name": "hours", "shape": [2, 1], "datatype": "FP64", "data": [1, 3.5]}]
    })),
    responses(
        (status = 200, description = "One tensor for each output",
            content((Answer = "application/json"), ("application/octet-stream"))),
        Refusal
    )
))]
pub async fn infer(FoundLean(stored): FoundLean, upload: Upload) -> Handled {
    let framing = framing(upload.headers())?;
    let upload = upload.for_model(&stored).of_tensors(framing);
    let store = upload.task.app.store.clone();
    let work = move |input: Inference, job: &Job| {
        let Input { table, options: (options, wanted), rules } = input;
        let results = rows::predict(&store, &stored, Input { table, options, rules }, job)?;
        let Written { body, json_bytes } = tensors::write(&stored.id, results, &wanted, job)?;
        Ok((answer::counted(body, job), json_bytes))
    };
    let ((body, json_bytes), timing) = upload.run_light("predict", work).await?;
    let mut response = answer::typed(json_bytes.map_or(answer::JSON, |_| answer::BINARY), body);
    response.headers_mut().extend(json_bytes.map(|length| (JSON_LENGTH, length.into())));
    Ok(timing.attach(response))
}

fn framing(headers: &HeaderMap) -> Result<Framing> {
    let Some(given) = headers.get(JSON_LENGTH) else { return Ok(Framing { json_bytes: None }) };
    let length = given.to_str().ok().and_then(|text| text.parse().ok()).ok_or_else(|| {
        Error::new(
            Code::MalformedBody,
            "Inference-Header-Content-Length must be a number of bytes.",
        )
    })?;
    Ok(Framing { json_bytes: Some(length) })
}
