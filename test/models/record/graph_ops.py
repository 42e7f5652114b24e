"""Reads a model's graph without running it."""

import re
from collections.abc import Iterable
from pathlib import Path

from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from .case import GRAPH_DEF_FILE

INIT_SIGNATURE = "__saved_model_init_op"
SIDE_EFFECTS = re.compile(
    r"PyFunc|WriteFile|ReadFile|MatchingFiles|Rpc|Send|Recv|Writer|Reader|Dataset|Debug|^Print"
    r"|^Save$|^SaveSlices$"
)


def read_meta_graph(directory: Path) -> MetaGraphDef:
    """A frozen graph comes back as a MetaGraphDef that holds nothing else."""
    if (directory / GRAPH_DEF_FILE).exists():
        return MetaGraphDef(graph_def=GraphDef.FromString((directory / GRAPH_DEF_FILE).read_bytes()))
    (meta_graph,) = SavedModel.FromString((directory / "saved_model.pb").read_bytes()).meta_graphs
    return meta_graph


def all_ops(graph: GraphDef) -> set[str]:
    bodies = [graph.node, *(function.node_def for function in graph.library.function)]
    return {node.op for body in bodies for node in body}


def refuse_side_effects(graph: GraphDef) -> None:
    found = sorted(op for op in all_ops(graph) if SIDE_EFFECTS.search(op))
    if found:
        raise ValueError(f"the model has ops that reach outside the process: {found}")


def node_name(tensor: str) -> str:
    return tensor.lstrip("^").split(":")[0]


def ancestors(body: Iterable[NodeDef], roots: Iterable[str], fed: Iterable[str] = ()) -> list[NodeDef]:
    """The nodes that must run for `roots` when the tensors in `fed` are given."""
    unvisited = {node.name: node for node in body}
    for tensor in fed:
        unvisited.pop(node_name(tensor), None)
    pending, found = list(roots), []
    while pending:
        if (node := unvisited.pop(node_name(pending.pop()), None)) is not None:
            found.append(node)
            pending.extend(node.input)
    return found
