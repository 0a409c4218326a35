"""The U-Net's way up is half its work. This puts it behind a test of the scene, which the way down has told."""

import copy

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from irisgate.pipeline.segmentation.hybrid.network import CROP_SIZE, WORTH_MAPPING, Map, Scene


def map_only_eyes(graph: GraphProto) -> None:
    """For a quantised graph. Without an eye, its maps then have no rows."""
    going_up: set[str] = set()
    for node in graph.node:
        if (node.op_type == "Conv" and node.name.startswith("/narrow")) or going_up.intersection(node.input):
            going_up.update(node.output)
    # The cut is at 8-bit values: a layer is only run in integers if its inputs are dequantised beside it.
    passed = {node.output[0] for node in graph.node if node.op_type == "QuantizeLinear"} - going_up
    up = _making(graph, {"maps"}, passed)
    down = _making(graph, {"chances"} | passed.intersection(name for node in up for name in node.input), set())
    own = {node.output[0] for node in up}  # a branch may not reuse an outer name
    for names in (names for node in up for names in (node.input, node.output)):
        names[:] = [f"up/{name}" if name in own else name for name in names]

    nothing = _constant("nothing", np.zeros((0, CROP_SIZE, len(Map)), np.float32))
    choice = [
        _constant("open_eye", np.array(Scene.OPEN_EYE, np.int64)),
        _constant("least", np.array(WORTH_MAPPING, np.float32)),
        helper.make_node("Gather", ["chances", "open_eye"], ["chance"], axis=1),
        helper.make_node("Greater", ["chance", "least"], ["an_eye"]),
        helper.make_node("If", ["an_eye"], ["maps"], then_branch=_branch(up), else_branch=_branch([nothing])),
    ]
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend(down + choice)
    graph.output[0].type.tensor_type.shape.dim[0].dim_param = "rows"


def _making(graph: GraphProto, wanted: set[str], given: set[str]) -> list[NodeProto]:
    nodes = []
    for node in reversed(graph.node):
        if node.output[0] in wanted - given:
            nodes.append(copy.deepcopy(node))
            wanted = wanted.union(node.input)
    return nodes[::-1]


def _constant(name: str, value: np.ndarray) -> NodeProto:
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(value))


def _branch(nodes: list[NodeProto]) -> GraphProto:
    name = nodes[-1].output[0]
    return helper.make_graph(nodes, name, [], [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)])
