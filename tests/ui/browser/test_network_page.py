import re

from playwright.sync_api import expect

import netattack as na
from netattack.evaluation.accuracy_curve import compute_accuracy_curve
from netattack.evaluation.flip_statistics import find_nearby_flips
from tests.ui.browser.charts import click_node, expect_text, get_chart


def test_download_the_attacked_network_and_open_a_newly_misclassified_node(page, server, tmp_path):
    network = na.load("dolphins")
    trace = na.attack_network(network, budget=3)
    page.goto(f"{server}/network?attacks=meta&percent=2&retrainings=1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Attacked network").click()
    path = tmp_path / download.value.suggested_filename
    download.value.save_as(path)
    assert path.name == "Dolphins-meta-poisoning-seed0-3-flips.npz"
    loaded = na.load(path)
    assert loaded.fingerprint == trace.network_at(3).fingerprint
    assert loaded.split.train.tolist() == trace.model.train_nodes.tolist()
    [accuracy] = compute_accuracy_curve(na.Trace(loaded, (), "none"), retrainings=1).mean
    expect_text(page, f"gets {accuracy:.1%} of the test nodes right, against")

    expect_text(page, "after 3 flips:")
    node = get_chart(page, "damage-map").evaluate("div => div.data.at(-1).customdata[0]")
    click_node(page, "damage-map", network.names[node])
    step_count = len(find_nearby_flips(network, trace.flips, node))
    expect_text(page, f"Step {step_count} of {step_count}")
    expect(page).to_have_url(re.compile(f"target={network.names[node]}&"))
    page.go_back()
    expect_text(page, "Metattack variant: after 3 flips")
