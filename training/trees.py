"""Write a LightGBM model as an ONNX graph, which `apura.language.trees` runs."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from onnx import TensorProto, helper

_LINKS = {"binary": "Sigmoid", "cross_entropy": "Sigmoid", "multiclass": "Softmax"}


def export(booster: lightgbm.Booster, path: Path | str) -> None:
    """Numeric features only. The graph's output equals `booster.predict` on float32 input."""
    dump = booster.dump_model()
    outputs = dump["num_tree_per_iteration"]
    columns: dict[str, list[Any]] = defaultdict(list)
    for number, tree in enumerate(dump["tree_info"]):
        _add_tree(columns, tree["tree_structure"], number, number % outputs)
    link = _LINKS.get(dump.get("objective", "custom").split()[0], "Identity")
    graph = helper.make_graph(
        [
            helper.make_node(
                "TreeEnsembleRegressor", ["x"], ["raw"], domain="ai.onnx.ml", n_targets=outputs, **columns
            ),
            helper.make_node(link, ["raw"], ["y"]),
        ],
        "trees",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, dump["max_feature_idx"] + 1])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, outputs])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def _add_tree(columns: dict[str, list[Any]], root: dict[str, Any], tree: int, target: int) -> None:
    nodes = [root]
    for index, node in enumerate(nodes):
        leaf = "leaf_value" in node
        row = {
            "nodes_treeids": tree,
            "nodes_nodeids": index,
            "nodes_modes": "LEAF" if leaf else "BRANCH_LEQ",
            "nodes_featureids": 0 if leaf else node["split_feature"],
            "nodes_values": 0.0 if leaf else _float32_at_most(node["threshold"]),
            "nodes_truenodeids": 0 if leaf else len(nodes),
            "nodes_falsenodeids": 0 if leaf else len(nodes) + 1,
            "nodes_missing_value_tracks_true": int(not leaf and _missing_goes_left(node)),
        }
        if leaf:
            row |= {
                "target_treeids": tree,
                "target_nodeids": index,
                "target_ids": target,
                "target_weights": float(node["leaf_value"]),
            }
        elif node["decision_type"] != "<=":
            raise ValueError("categorical splits cannot be exported")
        else:
            nodes += [node["left_child"], node["right_child"]]
        for name, value in row.items():
            columns[name].append(value)


def _missing_goes_left(node: dict[str, Any]) -> bool:
    # A feature that was never missing in training reads NaN as zero.
    return bool(node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0)


def _float32_at_most(threshold: float) -> float:
    """Rounding a threshold up would send a value just above it down the wrong branch."""
    largest = float(np.finfo(np.float32).max)
    rounded = np.float32(min(max(threshold, -largest), largest))
    return float(np.nextafter(rounded, np.float32("-inf")) if float(rounded) > threshold else rounded)
