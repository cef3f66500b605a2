"""Writes a BERT as the files that `scoring.transformer` runs.

The graph is written out here because onnxruntime's own quantiser takes one scale from a whole batch. With a scale a
token, texts can run in batches without touching each other's scores, and lose less to rounding.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ..transformer import MAX_TOKENS

# Seven bits, since eight overflow on x86 processors without VNNI and would give other scores there.
LARGEST_WEIGHT = 63
GELU_FLOOR = -0.17


class Layout(NamedTuple):
    """Only attention sees padding. These index rows of one head's size, to go from the tokens to it and back."""

    query: str
    key: str
    value: str
    mask: str
    back: str


class Graph:
    """Each method adds operators and returns the name of their result."""

    def __init__(self, bert: Any) -> None:
        self.weights = {name: weight.numpy() for name, weight in bert.state_dict().items()}
        self.width, self.heads = bert.config.hidden_size, bert.config.num_attention_heads
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a name, or an array that becomes a constant."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"result{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def linear(self, states: str, *names: str, after_gelu: bool = False) -> str:
        """Those dense layers side by side. GELU gives little below zero, so after it the bytes are spent above."""
        weight, bias = (np.concatenate([self.weights[f"{n}.{kind}"] for n in names]) for kind in ("weight", "bias"))
        zero = 15 if after_gelu else 128
        peak = self.op("ReduceMax", states if after_gelu else self.op("Abs", states), axes=[-1], keepdims=0)
        if after_gelu:
            peak = self.op("Max", peak, np.float32(-GELU_FLOOR * (255 - zero) / zero))
        steps = self.op("Div", peak, np.float32(255 - zero))
        zeros = self.op("Expand", np.uint8(zero), self.op("Shape", steps))
        rounded = self.op("QuantizeLinear", states, steps, zeros, axis=0)
        scales = np.abs(weight).max(axis=1) / LARGEST_WEIGHT
        columns = np.round(weight.T / scales).astype(np.int8)
        product = self.op(
            "MatMulIntegerToFloat", rounded, columns, np.float32(1), scales, np.uint8(zero), domain="com.microsoft"
        )
        return self.op("Add", self.op("Mul", product, self.op("Unsqueeze", steps, [1])), bias)

    def norm(self, first: str, second: str, name: str) -> str:
        scale, shift = (self.weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return self.op("LayerNormalization", self.op("Add", first, second), scale, shift, epsilon=1e-12)

    def start(self) -> tuple[str, Layout]:
        """`tokens` and `filled` are texts × width: which of `words` stands in each place, and whether it is padding."""
        found = self.op("NonZero", "filled")
        texts, places = (self.op("Gather", found, axis) for axis in range(2))
        table = self.weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        table = table + self.weights["embeddings.token_type_embeddings.weight"][0]
        states = self.norm("words", self.op("Gather", table, places), "embeddings")

        heads, width = np.arange(self.heads), self.op("Shape", "filled", start=1)
        rows = self.op("Unsqueeze", self.op("Mul", "tokens", 3 * self.heads), [1])
        query, key, value = (self.op("Add", rows, heads[:, None] + part * self.heads) for part in range(3))
        mask = self.op("Unsqueeze", self.op("Where", "filled", np.float32(0), np.float32(-1e4)), [1, 2])
        owners = self.op("Add", self.op("Unsqueeze", self.op("Mul", texts, self.heads), [1]), heads)
        back = self.op("Add", self.op("Mul", owners, width), self.op("Unsqueeze", places, [1]))
        return states, Layout(query, key, value, mask, back)

    def attention(self, states: str, name: str, layout: Layout) -> str:
        size = self.width // self.heads
        projected = self.linear(states, *(f"{name}.{part}" for part in ("query", "key", "value")))
        projected = self.op("Reshape", projected, [-1, size])
        query, key, value = (self.op("Gather", projected, rows) for rows in layout[:3])
        scores = self.op("FusedMatMul", query, key, transB=1, alpha=size**-0.5, domain="com.microsoft")
        attended = self.op("MatMul", self.op("Softmax", self.op("Add", scores, layout.mask)), value)
        return self.op("Reshape", self.op("Gather", self.op("Reshape", attended, [-1, size]), layout.back), [0, -1])

    def layer(self, states: str, name: str, layout: Layout) -> str:
        attended = self.attention(states, f"{name}.attention.self", layout)
        states = self.norm(states, self.linear(attended, f"{name}.attention.output.dense"), f"{name}.attention.output")
        wide = self.op("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain="com.microsoft")
        return self.norm(states, self.linear(wide, f"{name}.output.dense", after_gelu=True), f"{name}.output")


def export(bert: Any, path: Path) -> None:
    """Writes `path`, and its weights beside it."""
    graph = Graph(bert)
    states, layout = graph.start()
    for number in range(bert.config.num_hidden_layers):
        states = graph.layer(states, f"encoder.layer.{number}", layout)
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, ["words", graph.width]),
        helper.make_tensor_value_info("tokens", TensorProto.INT64, ["texts", "width"]),
        helper.make_tensor_value_info("filled", TensorProto.BOOL, ["texts", "width"]),
    ]
    output = helper.make_tensor_value_info(states, TensorProto.FLOAT, ["words", graph.width])
    model = helper.make_model(
        helper.make_graph(graph.nodes, path.stem, inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    # onnxruntime would keep several copies of weights that stood in the graph's own file.
    with replacing(path) as staged:
        onnx.save(model, staged, save_as_external_data=True, location=f"{path.stem}.weights", size_threshold=16384)


def export_words(bert: Any, path: Path) -> None:
    table = bert.embeddings.word_embeddings.weight.detach().numpy()
    words = np.empty(len(table), [("vector", "i1", table.shape[1]), ("scale", "<f4")])
    words["scale"] = np.abs(table).max(axis=1) / 127
    words["vector"] = np.round(table / words["scale"][:, None])
    with replacing(path) as staged:
        np.save(staged, words)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write elsewhere and rename, since a process that has the old file mapped would die of a rewrite."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        yield Path(scratch, path.name)
        for written in Path(scratch).iterdir():
            # onnx lets only the owner read its file, which would fail a service run by another user.
            written.chmod(0o644)
            written.replace(path.with_name(written.name))
