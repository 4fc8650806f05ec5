"""Writes the encoder's ONNX graph, which holds no weights: `python -m training.encoder_graph`."""

import onnx
from onnx import TensorProto, helper

from apura.language.encoder.quantise import DEPTH, WIDTH
from apura.language.encoder.transformer import GRAPH

HEADS = 12
EPSILON = 1e-12
FUSED = "com.microsoft"


class Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def weight(self, name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="given at run time")
        self.weights.append(tensor)
        return name

    def node(self, operator: str, inputs: list[str], domain: str = FUSED, **attributes: float) -> str:
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def linear(self, value: str, name: str, layer: int, rows: int, columns: int) -> str:
        weight = self.weight(f"{name}_weight.{layer}", rows, columns, kind=TensorProto.INT8)
        scale, bias = (self.weight(f"{name}_{kind}.{layer}", columns) for kind in ("scale", "bias"))
        return self.node("DynamicQuantizeMatMul", [value, weight, scale, "", bias])

    def add_and_norm(self, value: str, skip: str, name: str, layer: int) -> str:
        weights = [self.weight(f"{name}_{kind}.{layer}", WIDTH) for kind in ("weight", "bias")]
        total = self.node("Add", [value, skip], "")
        return self.node("LayerNormalization", [total, *weights], "", epsilon=EPSILON)

    def layer(self, value: str, layer: int) -> str:
        parts = [f"{part}.{layer}" for part in "qkv"]
        joined = self.linear(value, "qkv", layer, WIDTH, 3 * WIDTH)
        self.nodes.append(helper.make_node("Split", [joined], parts, axis=2, num_outputs=3))
        attended = self.node("MultiHeadAttention", parts, num_heads=HEADS)
        value = self.add_and_norm(self.linear(attended, "mix", layer, WIDTH, WIDTH), value, "mix_norm", layer)
        wide = self.node("Gelu", [self.linear(value, "up", layer, WIDTH, 4 * WIDTH)])
        return self.add_and_norm(
            self.linear(wide, "down", layer, 4 * WIDTH, WIDTH), value, "down_norm", layer
        )


def build() -> onnx.ModelProto:
    builder = Builder()
    norm = [builder.weight(name, WIDTH) for name in ("input_weight", "input_bias")]
    value = builder.node("LayerNormalization", ["inputs", *norm], "", epsilon=EPSILON)
    for layer in range(DEPTH):
        value = builder.layer(value, layer)
    inputs, states = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", WIDTH])]
        for name in ("inputs", value)
    )
    graph = helper.make_graph(builder.nodes, "encoder", inputs, states, builder.weights)
    versions = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8)


if __name__ == "__main__":
    GRAPH.write_bytes(build().SerializeToString())
