"""Thirty sessions on one loopback server, each stepping through an attack or playing a challenge.

A session uses Streamlit's protocol as a browser does, polling included. Further sessions add load:
one on PubMed and one in a long comparison, or six in long searches for the shortest attack.
"""

import asyncio
import html
import os
import re
import time
from contextlib import suppress
from itertools import starmap
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import netattack as na
from benchmarks.browser import start_server
from benchmarks.timing import format_seconds, get_peak_gigabytes, publish_table
from netattack.teaching.challenge import Challenge
from netattack.teaching.course import COURSE

SESSION_COUNT = 30
STEP_COUNT = 8
INTERVAL_SECONDS = 5.0  # between the actions of one session
NETWORKS = "dolphins", "karate", "polbooks", "football"
DIRECT_CHALLENGES = [
    exercise.challenge for exercise in COURSE if exercise.challenge.mode == "direct"
]
SEARCH_COUNT = 6  # as many as two cores have threads, so unsliced searches would hold them all
SCENARIOS = [
    ("Stepping", False, False),
    ("Stepping, beside PubMed and a long comparison", True, False),
    ("Playing challenges", False, True),
    ("Playing challenges, beside six long searches", True, True),
]


class SimulatedSession:
    def __init__(self, socket: websockets.ClientConnection, page: str, query: str) -> None:
        self.socket, self.page, self.query = socket, page, query
        self.button_ids: dict[str, str] = {}
        self.selectbox_ids: dict[str, str] = {}
        self.text = ""  # of the last finished script run
        self.partial_text = ""  # of the script run in progress
        self.page_hash = ""
        self.poll: tuple[str, float] | None = None  # the fragment id, and its interval
        self.tasks = [
            asyncio.create_task(self.receive_messages()),
            asyncio.create_task(self.poll_periodically()),
        ]

    async def rerun(
        self, button: str = "", fragment: str = "", selection: tuple[str, ...] = ()
    ) -> None:
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.page_script_hash = self.page_hash
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        if button:
            state.widget_states.widgets.add(id=self.button_ids[button], trigger_value=True)
        if selection:
            state.widget_states.widgets.add(
                id=self.selectbox_ids[selection[0]], string_value=selection[1]
            )
        await self.socket.send(message.SerializeToString())

    async def receive_messages(self) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            element, kind = message.delta.new_element, message.WhichOneof("type")
            assert not element.HasField("exception")
            if kind == "navigation":  # a whole run begins
                self.partial_text, self.poll = "", None
                self.page_hash = message.navigation.page_script_hash
            elif kind == "auto_rerun":
                self.poll = message.auto_rerun.fragment_id, message.auto_rerun.interval
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "script_finished":
                self.text = self.partial_text
            self.button_ids[element.button.label] = element.button.id
            self.selectbox_ids[element.selectbox.label] = element.selectbox.id
            if element.bidi_component.id.endswith("board"):
                self.partial_text += "<board>"
            self.partial_text += element.markdown.body + html.unescape(element.html.body)
            if "map-view" in element.bidi_component.id:
                self.partial_text += "<map>"

    async def poll_periodically(self) -> None:
        while True:
            await asyncio.sleep(self.poll[1] if self.poll else 0.1)
            if self.poll:
                await self.rerun(fragment=self.poll[0])

    async def wait_for_text(self, *patterns: str) -> None:
        deadline = time.monotonic() + 180
        while not all(re.search(pattern, self.text) for pattern in patterns):
            assert time.monotonic() < deadline, f"{self.query}: no {patterns} in {self.text[-400:]}"
            for task in self.tasks:
                if task.done():
                    task.result()
            await asyncio.sleep(0.02)


def open_websocket(url: str) -> websockets.connect:
    address = url.replace("http", "ws") + "/_stcore/stream"
    return websockets.connect(address, subprotocols=["streamlit"], max_size=None, proxy=None)


async def step_through_attack(
    url: str, session_index: int, step_count: int, interval_seconds: float
) -> list[float]:
    """Return the time from each click on Next until the page shows that step's flip and map."""
    name = NETWORKS[session_index % len(NETWORKS)]
    target = na.load(name).names[session_index]
    await asyncio.sleep(session_index * interval_seconds / SESSION_COUNT)
    async with open_websocket(url) as socket:
        query = urlencode({"network": name, "target": target, "mode": "direct"})
        session = SimulatedSession(socket, "", query)
        times: list[float] = []
        await session.rerun()
        await session.wait_for_text("Step 0 of", "<map>", re.escape(f"{target} is in"))
        last_step = int(session.text.split("Step 0 of ")[1].split("*")[0])  # a trace may end early
        for step in range(1, min(step_count, last_step) + 1):
            await asyncio.sleep(max(0, interval_seconds - (times[-1] if times else 0)))
            start = time.perf_counter()
            await session.rerun("Next")
            await session.wait_for_text(
                f"Step {step} of",
                re.escape(f"ed {target} – "),
                "<map>",
                "by t-SNE <span>(similar|the target is isol)",
            )
            times.append(time.perf_counter() - start)
        for task in session.tasks:
            task.cancel()
    return times


async def play_challenge(
    url: str, session_index: int, step_count: int, interval_seconds: float
) -> list[float]:
    """Return the time from each flip until the page shows the new prediction and the network."""
    challenge = DIRECT_CHALLENGES[session_index % len(DIRECT_CHALLENGES)]
    candidates = [name for name in challenge.network.names if name != challenge.target_name]
    await asyncio.sleep(session_index * interval_seconds / SESSION_COUNT)
    async with open_websocket(url) as socket:
        session = SimulatedSession(socket, "challenges", challenge.query_string)
        times: list[float] = []
        await session.rerun()
        await session.wait_for_text("Not fooled yet", "FGA needs", "<board>")
        for step, name in enumerate(Random(session_index).sample(candidates, step_count), start=1):
            await asyncio.sleep(max(0, interval_seconds - (times[-1] if times else 0)))
            start = time.perf_counter()
            await session.rerun(selection=("Flip the target's link to", name))
            link = re.escape(f"ed {challenge.target_name} – {name}")
            await session.wait_for_text(f"(After|Fooled in) {step} flip", link, "<board>")
            times.append(time.perf_counter() - start)
        for task in session.tasks:
            task.cancel()
    return times


async def run_background_load(url: str, page: str, query: str) -> None:
    async with open_websocket(url) as socket:
        session = SimulatedSession(socket, page, query)
        await session.rerun()
        if page == "compare":
            await session.wait_for_text("will take about")
            await session.rerun("Run")
        with suppress(asyncio.CancelledError):
            await asyncio.gather(*session.tasks)


async def simulate_class(
    url: str,
    has_load: bool,
    session_count: int = SESSION_COUNT,
    step_count: int = STEP_COUNT,
    interval_seconds: float = INTERVAL_SECONDS,
    plays_challenges: bool = False,
) -> list[float]:
    """Return the latency of every action. With `has_load`, other sessions run long jobs too."""
    pages = [("", "network=pubmed&budget=60"), ("compare", "network=pubmed")]
    if plays_challenges:
        blogs = na.load("polblogs")
        hubs = (blogs.names[node] for node in np.argsort(-blogs.degrees)[:SEARCH_COUNT])
        pages = [("challenges", Challenge("polblogs", name).query_string) for name in hubs]
    load_tasks = (
        [asyncio.create_task(run_background_load(url, *page)) for page in pages] if has_load else []
    )
    run_session = play_challenge if plays_challenges else step_through_attack
    times = await asyncio.gather(
        *(
            run_session(url, session_index, step_count, interval_seconds)
            for session_index in range(session_count)
        )
    )
    for task in load_tasks:
        task.cancel()
    await asyncio.gather(*load_tasks)
    return [seconds for session_times in times for seconds in session_times]


def measure_scenario(title: str, has_load: bool, plays_challenges: bool) -> list[str]:
    with TemporaryDirectory() as os.environ["NETATTACK_DATA"], start_server() as (url, process):
        times = asyncio.run(simulate_class(url, has_load, plays_challenges=plays_challenges))
        time.sleep(15)  # the jobs that had started run to their end
        return [
            title,
            *map(format_seconds, np.quantile(times, [0.5, 0.95])),
            f"{get_peak_gigabytes(process.pid):.1f}",
            f"{psutil.Process(process.pid).cpu_percent(3):.0f}%",
        ]


if __name__ == "__main__":
    header = ["30 visitors", "Median step", "95th percentile", "Peak GB", "CPU once they left"]
    publish_table("classroom", header, starmap(measure_scenario, SCENARIOS))
