import numpy as np
import onnx
import onnxruntime
import pytest

from service import MODELS, Model, as_tensor, assert_same, new_rows

# Those that onnxruntime 1.17 has for doubles. It has Atan for float32 only, and so it has Cos.
OLD_OPERATORS = {
    *("Abs", "Add", "Div", "Exp", "Log", "Mul", "Neg", "Pow", "Sin", "Sqrt", "Sub", "Tanh"),
    *("Cast", "Concat", "Gather", "Identity", "LabelEncoder", "Reshape"),
    *("Equal", "Greater", "IsNaN", "Where"),
}


def run(model, rows):
    file = model.export("format=onnx").content
    onnx.checker.check_model(file, full_check=True)
    session = onnxruntime.InferenceSession(file)
    names = [port.name for port in session.get_inputs()]
    inputs = {name: as_tensor(rows[name.removeprefix("input_")]) for name in names}
    outputs = [port.name for port in session.get_outputs()]
    return dict(zip(outputs, session.run(None, inputs), strict=True))


def test_onnxruntime_agrees_with_predict(model):
    # A graph without inputs has one row.
    rows = len(new_rows()) if model.features else 1
    outputs = run(model, new_rows())
    assert list(outputs) == model.outputs()
    for name, got in outputs.items():
        assert_same(got, model.expected[name][:rows])


def test_only_operators_of_old_runtimes_are_used(model):
    file = onnx.load_from_string(model.export("format=onnx").content)
    graph = onnx.shape_inference.infer_shapes(file).graph
    types = {wire.name: wire.type.tensor_type.elem_type for wire in graph.value_info}
    others = {
        (node.op_type, types[node.input[0]])
        for node in graph.node
        if node.op_type not in OLD_OPERATORS
    }
    assert others <= {("Atan", onnx.TensorProto.FLOAT)}


@pytest.mark.parametrize("name", ["offset", "probit", "cloglog"])
def test_small_probabilities_keep_their_digits(name):
    model = Model.fit(MODELS[name])
    got = run(model, new_rows())["probabilities"][19, 0]
    assert 0 < got < 1e-2
    np.testing.assert_allclose(got, model.expected["probabilities"][19], rtol=1e-12)
