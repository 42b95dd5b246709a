import numpy as np
import pytest
from tritonclient.http import InferenceServerClient, InferInput, InferRequestedOutput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from service import MODELS, URL, Model, as_tensor, assert_same, call, new_rows


@pytest.fixture(scope="module")
def client():
    with InferenceServerClient(URL.removeprefix("http://")) as client:
        yield client


def tensor(name, values, binary=True):
    empty = InferInput(name, list(values.shape), np_to_triton_dtype(values.dtype))
    return empty.set_data_from_numpy(values, binary_data=binary)


def test_health_and_metadata(client):
    model = Model.fit(MODELS["text classes"])
    assert client.is_server_live() and client.is_server_ready()
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    assert client.is_model_ready(model.id) and not client.is_model_ready("absent")
    metadata = client.get_model_metadata(model.id)
    described = [tuple(port.values()) for port in metadata["inputs"] + metadata["outputs"]]
    assert described == [
        ("a", "FP64", [-1, 1]),
        ("region", "BYTES", [-1, 1]),
        ("predictions", "BYTES", [-1, 1]),
        ("probabilities", "FP64", [-1, 1]),
    ]


def test_a_tensor_for_each_column_agrees_with_predict(client, model):
    rows = new_rows().astype({"day": "str"})
    names = [port["name"] for port in client.get_model_metadata(model.id)["inputs"]] or ["a"]
    inputs = [tensor(name, as_tensor(rows[name])) for name in names]
    result = client.infer(model.id, inputs, request_id="7", parameters={"include": "scores"})
    assert result.get_response()["id"] == "7"
    for name in model.outputs():
        assert_same(result.as_numpy(name), model.expected[name])


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "int16", "uint8", "bool"])
def test_one_matrix_agrees_with_predict(client, dtype, binary):
    model = Model.fit(MODELS["probit"])
    rows = (new_rows()[["a", "b"]].dropna().abs() % 5).astype(dtype)
    expected = call(f"/v1/models/{model.id}/predict?interval=confidence", rows).json()
    result = client.infer(
        model.id,
        [tensor("input", np.ascontiguousarray(rows), binary)],
        outputs=[InferRequestedOutput("upper", binary), InferRequestedOutput("predictions", False)],
        parameters={"interval": "confidence"},
        request_compression_algorithm="gzip" if binary else None,
    )
    assert result.as_numpy("probabilities") is None
    for name in ("upper", "predictions"):
        assert_same(result.as_numpy(name), expected[name])


@pytest.mark.parametrize("binary", [True, False])
def test_nan_is_a_missing_cell(client, binary):
    model = Model.fit(MODELS["probit"])
    rows = tensor("input", np.array([[1.0, 2.0], [np.nan, 2.0]]), binary)
    probabilities = client.infer(model.id, [rows]).as_numpy("probabilities")
    assert np.isnan(probabilities).ravel().tolist() == [False, True]


def test_errors_reach_the_client_as_text(client):
    model = Model.fit(MODELS["probit"])
    with pytest.raises(InferenceServerException, match=r"\[rows, 2\]"):
        client.infer(model.id, [tensor("input", np.ones((1, 3)))])
