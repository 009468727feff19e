"""A dashboard session over `AppTest`, and the state machine that every page must satisfy."""

import json
import time
from functools import partial
from typing import ClassVar
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from streamlit.runtime.scriptrunner import RerunData
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block, Widget

from netattack.runtime.jobs import Job
from netattack.runtime.paths import APP_DIRECTORY

IDLE_TIMEOUT_SECONDS = 300
# Containers for messages about the last action, which a snapshot omits.
TRANSIENT_SLOT_KEYS = {"slot_notices", "slot_failure", "slot_status", "slot_table"}
# `make test` runs the same sequences each time, and `make test-sequences` draws new ones.
SEQUENCES = settings(
    max_examples=50 if settings.get_current_profile_name() == "thorough" else 8,
    stateful_step_count=15,
    phases=[Phase.generate],  # shrinking takes minutes
    suppress_health_check=list(HealthCheck),
)


def hide_results(monkeypatch, is_hidden):
    """Make each job for which `is_hidden(job)` holds look unfinished, even after it has run."""
    get_cached_result = Job.get_cached_result
    is_done = Job.is_done.fget
    monkeypatch.setattr(
        Job, "get_cached_result", lambda job: None if is_hidden(job) else get_cached_result(job)
    )
    monkeypatch.setattr(Job, "is_done", property(lambda job: not is_hidden(job) and is_done(job)))


class AppSession:
    """One browser session, opened on `page` with the URL parameters `query`."""

    def __init__(self, page, **query):
        self.app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=300)
        self.app.query_params = query
        self.navigate_to(page, keep_query=True)

    @property
    def query(self):
        return dict(self.app.query_params)

    def navigate_to(self, page, keep_query=False):
        """Switch to `page` as the navigation bar does, and wait until it is idle."""
        self.app.switch_page(f"pages/{page}.py")
        self.app.query_params = self.query if keep_query else {}
        self.wait_until_idle()

    def navigate_history(self, query):
        """Go to `query` as the browser's Back or Forward does, and wait until the page is idle."""
        self.app.query_params = dict(query)
        history_rerun_data = partial(RerunData, is_history_navigation=True)
        with patch("streamlit.testing.v1.local_script_runner.RerunData", history_rerun_data):
            self.app.run()
        self.wait_until_idle()

    def wait_until_idle(self):
        """Rerun the script, as the page's polling would, until no background job is pending."""
        start_time = time.monotonic()
        while True:
            assert not self.app.run().exception
            if not any(getattr(node, "key", None) == "unseen_poll" for node in self.app.main):
                return
            elapsed_seconds = time.monotonic() - start_time
            assert elapsed_seconds < IDLE_TIMEOUT_SECONDS
            time.sleep(0.05 + min(elapsed_seconds / 3, 2))  # each rerun delays the jobs

    def list_elements(self, excluded_keys=()):
        """Return the leaf elements, sidebar first, outside the containers in `excluded_keys`."""

        def iterate_leaves(block):
            for node in block.children.values():
                if not isinstance(node, Block):
                    yield node
                elif node.key not in excluded_keys:
                    yield from iterate_leaves(node)

        return [*iterate_leaves(self.app.sidebar), *iterate_leaves(self.app.main)]

    def get_widgets(self):
        """Return the enabled widgets, keyed by label."""
        widgets = (node for node in self.list_elements() if isinstance(node, Widget))
        return {widget.label: widget for widget in widgets if not widget.disabled}

    def set_widget(self, label, value):
        self.get_widgets()[label].set_value(value)
        self.wait_until_idle()

    def click_button(self, label):
        self.set_widget(label, True)

    def upload_file(self, label, name, text):
        self.set_widget(label, (name, text.encode(), "text/csv"))

    def get_component_data(self, key):
        """Return the data of the chart or download component whose id ends with `key`."""
        protos = (node.proto for node in self.list_elements() if node.type == "bidi_component")
        return next(json.loads(proto.json) for proto in protos if proto.id.endswith(key))

    def get_figure(self, key):
        return json.loads(self.get_component_data(key)["json"])["figure"]

    def get_text(self):
        """Return all text on the page, without Markdown's escaping backslashes."""
        protos = (node.proto for node in self.list_elements())
        return " ".join(getattr(proto, "body", "") for proto in protos).replace("\\", "")

    def take_snapshot(self):
        """Return every text, widget value and chart's data on the page, in order."""
        snapshot = []
        for node in self.list_elements(excluded_keys=TRANSIENT_SLOT_KEYS):
            if node.type == "bidi_component":
                if "netattack-plot" in node.proto.html_content:
                    snapshot.append(
                        json.loads(json.loads(node.proto.json)["json"])["figure"]["data"]
                    )
            elif isinstance(node, Widget):
                snapshot.append(node.label if node.type == "button" else (node.label, node.value))
            else:
                snapshot.append(getattr(node.proto, "body", node.type))
        return snapshot


class PageMachine(RuleBasedStateMachine):
    """Checks that no sequence of actions raises or loses state, and that the URL restores the page.

    A subclass sets `page` and the widgets and buttons to use there, and may add rules.
    """

    page: ClassVar[str]
    initial_query: ClassVar[dict[str, str]] = {}
    widget_strategies: ClassVar[dict[str, st.SearchStrategy]] = {}  # keyed by widget label
    button_prefixes: ClassVar[tuple[str, ...]] = ()  # of the labels of the buttons to click
    other_page = "learn"

    def shows_upload(self):
        """Return whether the page shows an uploaded network, which no other session can open."""
        return self.session.query.get("network", "").startswith("own")

    def take_snapshot(self, session):
        """Return the page's content. A subclass may omit the parts that differ between sessions."""
        return session.take_snapshot()

    @initialize()
    def open_session(self):
        self.session = AppSession(self.page, **self.initial_query)
        self.visited_states = []  # (query, snapshot) pairs

    @rule(data=st.data())
    def edit_widget(self, data):
        labels = sorted(self.widget_strategies.keys() & self.session.get_widgets())
        label = data.draw(st.sampled_from(labels))
        value = data.draw(self.widget_strategies[label])
        self.session.set_widget(label, value)
        assert self.session.get_widgets()[label].value == value

    @rule(data=st.data())
    def edit_widget_or_click_button(self, data):
        widgets = self.session.get_widgets()
        labels = [label for label in widgets if label.startswith(self.button_prefixes)]
        if labels:
            self.session.click_button(data.draw(st.sampled_from(labels)))
        else:
            self.edit_widget(data)

    @rule()
    def navigate_to_other_page_and_back(self):
        expected = self.take_snapshot(self.session)
        self.session.navigate_to(self.other_page)
        self.session.navigate_to(self.page)
        assert self.take_snapshot(self.session) == expected

    @rule(data=st.data())
    def navigate_history(self, data):
        index = data.draw(st.integers(0, len(self.visited_states) - 1))
        query, expected = self.visited_states[index]
        self.session.navigate_history(query)
        assert self.take_snapshot(self.session) == expected

    @invariant()
    def check_new_session_matches(self):
        query = self.session.query
        snapshot = self.take_snapshot(self.session)
        if (query, snapshot) not in self.visited_states:
            self.visited_states.append((query, snapshot))
            if not self.shows_upload():
                assert self.take_snapshot(AppSession(self.page, **query)) == snapshot
