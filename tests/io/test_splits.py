"""Splits in node tables, in .npz files and in separate files."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.cli import main

LINKS_CSV = "Source,Target\nx,y\na,b\nb,c\nc,d\n"
EXPECTED_PARTS = [["a"], ["b"], ["c", "d"]]


def get_part_names(network):
    return [sorted(network.names[node] for node in part) for part in network.split]


@pytest.mark.parametrize(
    "nodes",
    [
        "Id,Split\na,train\nb,val\nc,test\nd,test\nx,\n",
        "Id,role\na,Training\nb,VALID\nc, Test\nd,test\nx,NA\n",
        "Id,train_mask,val_mask,test_mask\na,1,0,0\nb,0,1,0\nc,0,0,1\nd,0,0,1\n",
        "Id;Test;Validation;Train\na;FALSE;FALSE;TRUE\nb;FALSE;TRUE;FALSE\nc;x;;\nd;yes;no;no\n",
        "Id,train_mask,val_mask,test_mask\na,1.0E+00,0,NaN\nb,0e+00,1,\nc,n/a,0,1\nd,0,0,1\n",
    ],
)
def test_a_node_table_gives_the_split_and_no_feature(load_content, nodes):
    network = load_content(LINKS_CSV, nodes=nodes)
    assert (get_part_names(network), network.features) == (EXPECTED_PARTS, None)
    assert (
        get_part_names(
            load_content(LINKS_CSV, nodes=nodes, largest_component=True, communities=True)
        )
        == EXPECTED_PARTS
    )
    assert load_content(LINKS_CSV, nodes=nodes, split="none").split is None


def test_a_mask_with_a_non_boolean_value_is_rejected(get_load_error):
    assert "'train_mask' has '2'" in get_load_error(LINKS_CSV, nodes="Id,train_mask\na,1\nb,2\n")


def test_columns_that_only_mention_train_are_not_a_split(load_content):
    network = load_content(
        LINKS_CSV, nodes="Id,by,train\na,train,1\nb,bus,0\nc,train,1\n", features="all"
    )
    assert (network.split, network.features.shape[1]) == (None, 1)


def test_a_column_can_be_selected_and_an_unknown_value_is_noted(load_content):
    network = load_content(
        LINKS_CSV,
        nodes="Id,s1,s2\na,test,train\nb,train,val\nc,train,test\nd,test,tset\n",
        split="s2",
    )
    assert get_part_names(network) == [["a"], ["b"], ["c"]]
    assert "'tset'" in " ".join(network.notes)


@pytest.mark.parametrize(
    ("lists", "options"),
    [
        ({"idx_train": [2], "idx_val": [3], "idx_test": [4, 5]}, {}),
        ({"idx_train": [2], "idx_val": [3], "idx_test": [4, 5]}, {"largest_component": True}),
        ({"idx_train": [0], "idx_val": [1], "idx_test": [2, 3]}, {}),  # just the component
        ({"idx_train": [0], "idx_val": [1]}, {"largest_component": True}),
        ({"train": ["a"], "valid": ["b"], "test": ["d", "c"]}, {}),
        ({"train_mask": [0, 0, 1, 0, 0, 0], "val_mask": [0, 0, 0, 1, 0, 0], "test": [4, 5]}, {}),
    ],
)
def test_a_file_gives_the_split(load_content, write_file, lists, options):
    assert (
        get_part_names(
            load_content(LINKS_CSV, split=write_file(json.dumps(lists), "s.json"), **options)
        )
        == EXPECTED_PARTS
    )


def test_indices_refer_to_ids_if_the_ids_are_numbered_from_zero(load_content, write_file):
    network = load_content(
        "2,1\n1,0\n", split=write_file('{"idx_train": [0], "idx_val": [1]}', "s.json")
    )
    assert get_part_names(network) == [["0"], ["1"], ["2"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"idx_train": [0, 6]}', "from 0 to 5"),
        ('{"idx_train": [0], "idx_test": [0]}', "'x' is in both train and test"),
        ('{"idx_train": ["zz"]}', "no node named 'zz'"),
        ('{"idx_train": [0.5]}', "whole numbers"),
        ('{"idx_train": null}', "must be a list"),
        ('{"idx_train": []}', "at least one"),
        ('{"train_mask": [true, false]}', "2 entries"),
        ('{"idx_test": [0]}', "idx_train"),
        ("Id,split\na,train\n", "node table"),
    ],
)
def test_an_invalid_split_file_is_rejected_with_its_name_and_cause(
    get_load_error, write_file, text, cause
):
    message = get_load_error(LINKS_CSV, split=write_file(text, "s.json"))
    assert message.startswith("s.json")
    assert cause in message


def test_masks_in_an_npz_file_give_the_split(tmp_path):
    masks = dict(zip(("train_mask", "val_mask", "test_mask"), np.eye(4, dtype=bool), strict=False))
    np.savez(tmp_path / "g.npz", edge_index=[[0, 1, 1], [1, 3, 0]], **masks)
    assert get_part_names(na.load(tmp_path / "g.npz")) == [["0"], ["1"], ["2"]]


@given(
    part_indices=st.lists(st.integers(0, 3), min_size=33, max_size=33) | st.just([3] * 33),
    suffix=st.sampled_from(["csv", "npz", "graphml", "gexf"]),
)
def test_a_split_is_saved_in_every_format(tmp_path_factory, part_indices, suffix):
    network = na.load("karate").with_split(
        *(np.array([0, *part_indices]) == part for part in range(3))
    )
    path = tmp_path_factory.mktemp("split") / f"g.{suffix}"
    na.save(network, path)
    assert na.load(path).digest == network.digest


@pytest.mark.parametrize("options", [[], ["--largest-component"]])
def test_the_published_split_counts_within_the_largest_component(shared, capsys, options):
    cora, file = shared / "networks/cora.npz", shared / "attacked/cora_prognn_splits.json"
    names, lists = na.load(cora, largest_component=True).names, json.loads(file.read_text())
    network = na.load(cora, split=file, largest_component=bool(options))
    assert get_part_names(network) == [
        sorted(names[index] for index in part) for part in lists.values()
    ]
    main(["info", str(cora), "--split", str(file), *options])
    assert "Split: 247 training, 249 validation and 1,988 test nodes." in capsys.readouterr().out
