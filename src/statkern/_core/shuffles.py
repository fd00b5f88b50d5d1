"""Give the output of Dask's disk shuffle a deterministic row order.

That shuffle appends rows as its tasks finish, and every collection taken from a frame may run its own copy. Here each
row is tagged with its input partition and the output is sorted by the tag, which is the order of Dask's peer-to-peer
shuffle. All copies then agree, in every pass.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from statkern._core.errors import InputError

_STORE_PREFIX = "zpartd-"  # of the key of a disk shuffle's temporary store
_SOURCE_COLUMN = "__statkern_source_partition__"


def has_disk_shuffle(collection: Any) -> bool:
    """Whether computing this Dask collection runs a disk shuffle."""
    return bool(_find_shuffle_layers(collection.__dask_graph__()))


def order_disk_shuffles(collections: list[Any]) -> list[Any]:
    """Return Dask arrays or delayed values that share one graph, with each disk shuffle made deterministic."""
    from dask.highlevelgraph import HighLevelGraph

    graph = collections[0].__dask_graph__()
    layers = {name: _rewrite_layer(layer) for name, layer in _find_shuffle_layers(graph).items()}
    if not layers:
        return collections
    is_layered = isinstance(graph, HighLevelGraph)
    graph = HighLevelGraph({**graph.layers, **layers}, graph.dependencies) if is_layered else layers[""]
    return [rebuild(graph, *arguments) for rebuild, arguments in (each.__dask_postpersist__() for each in collections)]


def _find_shuffle_layers(graph: Any) -> dict[str, Mapping[Any, Any]]:
    """Return the layers that hold a disk shuffle, without materializing any. A plain graph is one layer, named ""."""
    from dask.highlevelgraph import MaterializedLayer

    return {
        name: layer
        for name, layer in getattr(graph, "layers", {"": graph}).items()
        if isinstance(layer, (dict, MaterializedLayer)) and any(map(_is_store_key, layer))
    }


def _is_store_key(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 1 and str(key[0]).startswith(_STORE_PREFIX)


def _rewrite_layer(layer: Mapping[Any, Any]) -> dict[Any, Any]:
    tasks, untagged_stores, has_reader = dict(layer), set(filter(_is_store_key, layer)), False
    for key, task in layer.items():
        match task:
            case (write, partition, column, outputs, store) if _is_store_key(store):
                tasks[key] = (write, (_tag_rows, partition, key[1]), column, outputs, store)
                untagged_stores.discard(store)
            case (_, store, _, _, _) if _is_store_key(store):
                tasks[key], has_reader = (_sort_rows, task), True
    if untagged_stores or not has_reader:
        raise InputError(
            "the Dask graph holds a disk shuffle whose row order varies between computations and cannot be fixed",
            remedy="call .persist() on the data frame before taking its columns, or pass shuffle_method='tasks' to "
            "the merge or shuffle",
        )
    return tasks


def _tag_rows(partition: Any, index: int) -> Any:
    return partition.assign(**{_SOURCE_COLUMN: np.int32(index)})


def _sort_rows(partition: Any) -> Any:
    if _SOURCE_COLUMN not in partition.columns:  # an output that received no rows
        return partition
    sources = partition.pop(_SOURCE_COLUMN).to_numpy()
    return partition.take(np.argsort(sources, kind="stable"))
