"""The published network and the table of changes."""

from dataclasses import replace

import numpy as np
import pytest

import netattack as na
from netattack.io.writers import WRITERS
from netattack.link_prediction.predictors import SIMILARITIES
from netattack.link_prediction.report import compute_secret_ranks

SECRETS = [("Feather", "Gallatin"), ("Zig", "Grin")]  # the second pair is not linked


@pytest.fixture(scope="module")
def trace():
    return na.hide_links(na.load("dolphins"), SECRETS, budget=4, decoys=2)


def get_named_links(network):
    return {frozenset((network.names[u], network.names[v])) for u, v in network.links}


def test_applying_the_changes_gives_the_published_network(trace):
    changes = na.tabulate_changes(trace)
    links = get_named_links(trace.source)
    assert changes["change"].tolist() == ["removed", "absent", *["removed"] * 4, "added", "added"]
    for row in changes.itertuples():
        pair = frozenset((row.source, row.target))
        assert (pair in links) == (row.change == "removed")
        links = links | {pair} if row.change == "added" else links - {pair}
    assert links == get_named_links(na.build_published_network(trace))
    assert links.isdisjoint(map(frozenset, SECRETS))


def test_the_published_file_gives_the_reported_ranks(trace, tmp_path):
    na.save(na.build_published_network(trace), tmp_path / "published.csv")
    loaded = na.load(tmp_path / "published.csv")
    reported = na.secret_ranks(trace, indices=["RA"])
    pairs = [loaded.get_node_indices([row.u, row.v]) for row in reported.itertuples()]
    ranks = compute_secret_ranks(loaded, pairs, [SIMILARITIES["RA"]])[0]
    assert ranks.tolist() == reported["rank"].tolist()


@pytest.mark.parametrize("file_format", WRITERS)
def test_the_file_is_the_same_whichever_link_was_secret(file_format, tmp_path):
    """The secret is the first row, so it sets the node order, and a feature is the degree."""
    contents = set()
    for secret in ("a", "e"), ("d", "b"):
        rows = [secret, *("ab", "bc", "cd", "de", "ce")]
        path = tmp_path / "links.csv"
        path.write_text("".join(f"{u},{v}\n" for u, v in rows))
        network = na.load(path, header=False)
        assert network.names[:2] == secret
        network = replace(network, features=network.degrees[:, None]).with_classes(network.degrees)
        published = na.build_published_network(na.hide_links(network, [secret], budget=0))
        contents.add(WRITERS[file_format].write(published))
    assert len(contents) == 1


def test_attributes_follow_their_nodes():
    network = na.Network.from_links(
        [(0, 1), (1, 2), (2, 3)], names=["b", "10", "a", "9"], labels=[*"wxyz"], features=np.eye(4)
    ).with_split(["b"], ["10"])
    trace = na.hide_links(network, [("b", "10")], budget=0)
    published = na.build_published_network(trace, with_attributes=True)
    assert published.names == ("9", "10", "a", "b")
    assert [published.class_names[label] for label in published.labels] == [*"zxyw"]
    assert published.features.toarray().argmax(axis=1).tolist() == [3, 1, 2, 0]
    assert [part.tolist() for part in published.split] == [[3], [1], [0, 2]]


@pytest.mark.parametrize("value", ["no", None, 2, [], np.ones(2)])
def test_with_attributes_must_be_a_boolean(trace, value):
    with pytest.raises(na.InputError, match="with_attributes must be True or False"):
        na.build_published_network(trace, with_attributes=value)


@pytest.mark.parametrize("function", [na.build_published_network, na.tabulate_changes])
def test_anything_but_a_trace_with_its_network_is_refused(trace, function):
    for invalid_trace in None, trace.source, replace(trace, source=None):
        with pytest.raises(na.InputError, match="trace"):
            function(invalid_trace)
