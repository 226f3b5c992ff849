"""A way to write an ONNX graph as nested expressions."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import import_extra

if TYPE_CHECKING:
    import onnx
else:
    onnx = import_extra("onnx", "onnx")

ML = "ai.onnx.ml"
# Old versions, which every current runtime reads.
OPSETS = {"": 18, ML: 3}
IR_VERSION = 8

FLOAT, DOUBLE, STRING = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.STRING
INTEGER = onnx.TensorProto.INT64
CASES = "cases"
FIRST_AXIS = np.array([0])

Tensor = str  # by its name in the graph


class Graph:
    def __init__(self, inputs: Iterable[tuple[str, int]]) -> None:
        """Each input is a name and an element type, and has one cell for each case."""
        self._graph = onnx.GraphProto(name="nnes")
        self._graph.input.extend(onnx.helper.make_tensor_value_info(name, kind, [CASES]) for name, kind in inputs)
        self._taken = {each.name for each in self._graph.input}

    def __call__(self, operator: str, *operands: Tensor | Array, name: str = "", **attributes: Any) -> Tensor:
        """Add a node, and return its result. Arrays become constants."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = self._fresh(name or f"{operator}_{len(self._taken)}")
        self._graph.node.append(onnx.helper.make_node(operator, inputs, [result], **attributes))
        return result

    def give(self, tensor: Tensor, kind: int, shape: Sequence[int | str] = (CASES,)) -> None:
        """Make a tensor one of the graph's outputs."""
        self._graph.output.append(onnx.helper.make_tensor_value_info(tensor, kind, shape))

    def model(self, metadata: dict[str, str]) -> onnx.ModelProto:
        opsets = [onnx.helper.make_opsetid(*each) for each in OPSETS.items()]
        model = onnx.helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="nnes")
        onnx.helper.set_model_props(model, metadata)
        return model

    def _constant(self, array: Array) -> Tensor:
        name = self._fresh(f"constant_{len(self._taken)}")
        self._graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
        return name

    def _fresh(self, name: str) -> str:
        """All tensors share one set of names, and an attribute may be called anything."""
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name
