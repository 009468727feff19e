"""Other models, settings and attacks on the Attack and Compare pages."""

import sys
from io import StringIO

import pandas as pd
import pytest

import netattack as na
from benchmarks.generated import build_rare_class
from netattack.attack_specs.targeted import TARGETED_ATTACKS
from netattack.cli.methods_file import register_methods
from netattack.models.defences import DEFENCES
from netattack.models.victim_specs import VICTIMS
from netattack.scenes.messages import FALLBACK_MODEL_NOTICE
from tests.ui.app_session import AppSession
from tests.ui.test_attack import (
    UPLOADER_LABEL,
    download_attack_json,
    read_flip_table,
    upload_attack_json,
)

BASE_QUERY = {"network": "karate", "target": "5", "budget": "3", "map": "decision", "tab": "files"}


def read_flipped_pairs(session):
    return read_flip_table(session)[["source", "target"]].to_numpy().tolist()


def list_named_pairs(trace):
    return [[trace.network.names[flip.u], trace.network.names[flip.v]] for flip in trace.flips]


def test_query_attack_uses_the_defended_victim_and_reopens():
    network = na.load("karate")
    query = {"method": "query", "embedding": "gat", "setting": "evasion", "defence": "jaccard"}
    session = AppSession("attack", step="3", **BASE_QUERY, **query)
    trace = na.attack(
        network, "5", method="query", budget=3, model=na.train(network, "gat", defence="jaccard")
    )
    assert read_flipped_pairs(session) == list_named_pairs(trace)
    assert "Evasion: GAT keeps" in session.get_text()
    script = next(code.value for code in session.app.code if "import" in code.value)
    namespace = {}
    exec(script, namespace)
    assert list_named_pairs(namespace["trace"]) == list_named_pairs(trace)
    for text in download_attack_json(session), trace.to_json():
        other_session = AppSession("attack", **BASE_QUERY)
        upload_attack_json(other_session, text)
        assert query.items() <= other_session.query.items() and "flips" not in other_session.query
        assert FALLBACK_MODEL_NOTICE not in other_session.get_text()


def test_embedding_victim_is_retrained_even_under_evasion():
    session = AppSession("attack", embedding="grarep", setting="evasion", **BASE_QUERY)
    assert (
        "Poisoning: GraRep is retrained at each step, as an embedding must be" in session.get_text()
    )


def test_saved_attack_by_an_unregistered_function_opens():
    trace = na.attack(na.load("karate"), "5", method=lambda *_: [(4, 33), (4, 0)])
    session = AppSession("attack", **BASE_QUERY)
    upload_attack_json(session, trace.to_json())
    assert read_flipped_pairs(session) == list_named_pairs(trace) and set(
        read_flip_table(session)["by"]
    ) == {"lambda"}


def test_long_diff_trace_reopens_and_steps():
    network = na.load("karate")
    trace = na.diff(
        network, na.attack(network, "5", method="random", budget=150).network_at(150), "5"
    )
    session = AppSession("attack", embedding="grarep", **BASE_QUERY)
    upload_attack_json(session, trace.to_json())
    session.navigate_history(session.query | {"step": "150", "embedding": "sgc", "map": "tsne"})
    assert read_flipped_pairs(session) == list_named_pairs(trace)
    assert (
        "Step 150 of 150" in session.get_text() and "the order is netattack's" in session.get_text()
    )
    assert "Your turn" not in session.get_widgets() and UPLOADER_LABEL in session.get_widgets()
    session.click_button("Use our attacks instead")
    assert set(read_flip_table(session)["by"]) == {"fga"}


@pytest.fixture
def custom_methods(tmp_path, monkeypatch):
    """Register an attack, a victim and a defence from a file, for the duration of a test."""
    original_entries = [
        (registry, dict(registry)) for registry in (TARGETED_ATTACKS, VICTIMS, DEFENCES)
    ]
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "custom_methods.py").write_text(
        "import netattack as na\n"
        "def my_attack(network, target, budget, seed): return [(target, 33), (target, 32)]\n"
        "def my_victim(network, seed): return na.train_gcn(network, seed=seed)\n"
        "def my_defence(network): return network.with_links(network.links[1:])\n"
        "def helper(links): return links\n"
    )
    register_methods(tmp_path / "custom_methods.py")
    yield
    for registry, entries in original_entries:
        registry.clear()
        registry.update(entries)


def test_methods_from_a_file_are_selectable_on_both_pages(custom_methods):
    session = AppSession(
        "attack", embedding="my_victim", defence="my_defence", step="2", **BASE_QUERY
    )
    session.set_widget("Attack", "my_attack")
    assert read_flipped_pairs(session) == [["5", "34"], ["5", "33"]] and "helper" not in DEFENCES
    assert "Retrained my_victim behind my_defence" in session.get_text()
    query = {
        "attacks": "my_attack.dice",
        "victims": "my_victim",
        "setting": "evasion",
        "count": "2",
    }
    session = AppSession("compare", network="karate", **query)
    table = pd.read_csv(StringIO(session.get_component_data("Table (CSV)")["text"]))
    assert table["attack"].tolist() == ["my_attack", "dice", "control"]
    assert r"my\_victim & my\_attack & 2" in session.get_component_data("Table (LaTeX)")["text"]
    session.navigate_history(session.query | {"tab": "margins"})
    assert [box["name"] for box in session.get_figure("margins")["data"]] == [
        "Clean",
        "my_attack",
        "DICE",
    ]


def upload_network(network, page, tmp_path, **query):
    """Return a session that has uploaded `network` and then opened `page` with `query`."""
    path = tmp_path / "users.npz"
    na.save(network, path)
    session = AppSession("data")
    session.get_widgets()["Network file"].set_value(
        (path.name, path.read_bytes(), "application/zip")
    )
    session.wait_until_idle()
    session.app.query_params = {"network": session.query["network"], **query}
    session.navigate_to(page, keep_query=True)
    return session


def test_both_pages_report_a_rare_class(tmp_path):
    network = build_rare_class(0, node_count=400)
    options = {"attacks": "fga-direct", "victims": "gcn", "setting": "evasion"}
    expected = na.compare(network, count=8, budget=3, jobs=1, **options).iloc[0]
    session = upload_network(network, "compare", tmp_path, budget="3", **options)
    rows = pd.read_csv(StringIO(session.get_component_data("download_Each class (CSV)")["text"]))
    fraud_row = rows.set_index(["attack", "class"]).loc["fga-direct", "fraud"]
    assert fraud_row["recall"] == pytest.approx(expected["recall[fraud]"])
    assert fraud_row["asr"] == pytest.approx(expected["asr[fraud]"])

    view_query = {"embedding": "gcn", "setting": "evasion", "map": "decision", "budget": "1"}
    session.app.query_params = {"network": session.query["network"], "target": "0", **view_query}
    session.navigate_to("attack", keep_query=True)
    assert f"({expected['recall[fraud]']:.0%} within fraud)" in session.get_text()
    assert "guessing" not in session.get_text()


def test_page_states_when_flips_are_transferred():
    assert "transferred" in AppSession("attack", embedding="sgc", **BASE_QUERY).get_text()
    assert (
        "transferred"
        not in AppSession("attack", embedding="sgc", method="query", **BASE_QUERY).get_text()
    )
    assert "transferred" not in AppSession("attack", embedding="gcn", **BASE_QUERY).get_text()
