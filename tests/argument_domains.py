"""The values that each public parameter may accept, stated independently of the library.

A predicate is a necessary condition: the library must refuse every value for which it is false.
They assume the network of `test_argument_validation`, whose nodes are named by `NODE_NAMES`.
"""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import netattack as na

NODE_NAMES = tuple("abcdefghij")
NODE_COUNT = len(NODE_NAMES)
MAX_COUNT = 2**32  # above every limit on a count or a seed


def allow_any_of(*predicates):
    return lambda value: any(predicate(value) for predicate in predicates)


def allow_none_or(predicate):
    return lambda value: value is None or predicate(value)


def allow_type(expected_type):
    return lambda value: isinstance(value, expected_type)


def allow_number(low, high, number_type=Real):
    def is_in_range(value):
        if isinstance(value, bool) or not isinstance(value, number_type):
            return False
        return low <= (value.item() if isinstance(value, np.generic) else value) <= high

    return is_in_range


def allow_integer(low, high=MAX_COUNT):
    return allow_number(low, high, Integral)


def allow_list_of(predicate, min_length=0, max_length=np.inf):
    def is_valid_list(value):
        if sp.issparse(value) or getattr(value, "ndim", 1) == 0 or not isinstance(value, Iterable):
            return False
        items = list(value)
        return min_length <= len(items) <= max_length and all(map(predicate, items))

    return is_valid_list


def allow_one_or_list_of(predicate):
    return allow_any_of(predicate, allow_list_of(predicate, min_length=1))


def allow_anything(value):
    return True


def allow_no_sample(value):
    """For a choice among fixed names, or a type, of which the samples hold no example."""
    return False


def is_none(value):
    return value is None


def is_flag(value):
    return isinstance(value, Integral | np.bool_) and value in (0, 1)


def is_node(value):
    return value in NODE_NAMES if isinstance(value, str) else is_node_index(value)


def is_node_list(value):
    return not isinstance(value, str | bytes | pd.DataFrame) and allow_list_of(is_node)(value)


def is_index_list(value):
    def is_whole_number(item):
        return allow_number(0, MAX_COUNT)(item) and item % 1 == 0

    return allow_list_of(is_whole_number)(value)


def is_sentence_list(value):
    return not isinstance(value, str) and allow_list_of(is_text)(value)


is_text = allow_type(str)
is_node_index = allow_integer(0, NODE_COUNT - 1)
is_node_pair = allow_list_of(is_node, 2, 2)
is_index_pair = allow_list_of(is_node_index, 2, 2)
is_network = allow_type(na.Network)
is_model = allow_type(na.GCN)
is_fraction = allow_number(0, 1)
has_entry_per_node = allow_list_of(allow_anything, NODE_COUNT, NODE_COUNT)
is_matrix = allow_list_of(allow_list_of(allow_number(-1e30, 1e30)), NODE_COUNT, NODE_COUNT)

_DOMAINS = {
    "added auc communities exclude_deleted largest_component with_attributes": is_flag,
    "against attacks graph indices module name preset projection rule task": allow_no_sample,
    "data encoder activation_min w0 w1 unknown_option load.source": allow_no_sample,
    "attack_network.method embed.method": allow_no_sample,
    "columns defence label loss method mode model_record progress scheduler setting": is_none,
    "load.names load.nodes split Scene.preset": is_none,
    "by credit description file_name title Trace.method": is_text,
    "builtin stop_reason": allow_none_or(is_text),
    "attacked clean network other source": is_network,
    "Trace.from_json.network Trace.load.network": allow_none_or(is_network),
    "embedding model victims": allow_none_or(is_model),
    "attributes options view": allow_type(Mapping),
    "budget decoys given seed step": allow_integer(0),
    "classes jobs n_nodes points repeats compare.budget embed.dim": allow_integer(1),
    "count dim top": allow_none_or(allow_integer(1)),
    "steps figure.step secret_ranks.step GCN.seed": allow_none_or(allow_integer(0)),
    "attack_network.budget": allow_any_of(allow_integer(0), is_fraction),
    "interval mixing skew test_share": is_fraction,
    "degree p seconds": allow_number(0, MAX_COUNT),
    "score": allow_number(-1e300, 1e300),
    "alphas": allow_one_or_list_of(allow_number(-100, 100)),
    "fractions": allow_one_or_list_of(allow_number(0, 0.99)),
    "node target u v": is_node,
    "diff.target": allow_none_or(is_node),
    "Trace.target": is_node_index,
    "Flip.u Flip.v": allow_type(Integral),  # a flip has no network to give the range
    "nodes targets train validation": is_node_list,
    "test": allow_none_or(is_node_list),
    "train_nodes validation_nodes": is_index_list,
    "train_gcn.split": allow_none_or(allow_list_of(is_node_list, 2, 3)),
    "links": allow_any_of(is_index_list, allow_list_of(allow_any_of(is_index_pair, is_node_list))),
    "secret": allow_list_of(is_node_pair, min_length=1),
    "Trace.secret": allow_list_of(is_index_pair),
    "flips start": allow_list_of(allow_no_sample),  # no sampled flip is legal
    "adjacency": is_matrix,
    "features": allow_none_or(is_matrix),
    "load.features": allow_none_or(allow_list_of(allow_no_sample)),  # the file has no column
    "labels names": allow_none_or(has_entry_per_node),
    "class_names": allow_none_or(allow_list_of(allow_anything, min_length=2)),
    "notes": is_sentence_list,
    "load.encoding load.negative load.shape": is_none,
    "load.sheet": allow_none_or(is_text),
    "load.id_column load.weight": allow_none_or(allow_any_of(is_text, allow_integer(1))),
    "force": is_flag,
    "header": allow_none_or(is_flag),
    "path": allow_type(str | Path),
    "out": allow_none_or(allow_type(str | Path)),
    "scene": allow_type(na.Scene),
    "trace": allow_type(na.Trace),
    "view.trace": allow_type(na.Trace | na.Scene),
}
DOMAINS = {key: predicate for keys, predicate in _DOMAINS.items() for key in keys.split()}


def get_domain(function_name, parameter):
    """Return the predicate of `parameter`. A new public parameter raises `KeyError`."""
    return DOMAINS.get(f"{function_name}.{parameter}") or DOMAINS[parameter]
