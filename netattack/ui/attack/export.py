"""The Attack page's downloads, its before-and-after figure, and the upload of a saved attack."""

from dataclasses import replace
from functools import partial

import streamlit as st

from ...core.errors import InputError
from ...figures.slides import plot_before_and_after, slideshow
from ...io.writers import WRITERS
from ...models.victim_specs import EVASION
from ...scenes import exports
from ...scenes.scene import Scene
from ...scenes.step_view import StepView
from ...traces.difference import DIFF_METHOD
from ..background import BackgroundWork
from ..challenges.challenge_url import render_challenge_url
from ..download import (
    get_file_name,
    render_format_downloads,
    render_inline_download,
    render_server_download,
    set_file_name_prefix,
)
from ..plot import render_plot
from ..text import escape_markdown, render_heading
from .settings import AttackSettings
from .trace_import import attach_view_settings, build_settings_from_trace, parse_saved_attack


def set_attack_file_name_prefix(settings: AttackSettings) -> None:
    """Name the page's files after the network, the attack, the target, the victim and the seed."""
    attack_name = DIFF_METHOD if settings.attacked else f"{settings.method} {settings.mode}"
    set_file_name_prefix(
        settings.network.title,
        attack_name,
        settings.rival and f"vs {settings.rival}",
        settings.network.names[settings.target],
        settings.embedding,
        settings.defence,
        EVASION if settings.setting == EVASION else None,
        f"seed{settings.seed}",
    )


def _describe_training(scene: Scene) -> str:
    """Return a sentence on which train/test split the downloadable networks contain."""
    victim = scene.victim
    if victim.setting == EVASION:
        return "Each network holds the victim's split. The victim is trained on the one at step 0."
    if victim.spec.is_embedding and not scene.network.split:
        return (
            "These networks hold no split: an embedding's classifier trains on nine tenths of the "
            f"nodes, drawn anew for each retraining from seed {victim.seed}."
        )
    return "Each network holds any split that the victim trains on, with the target as a test node."


def render_exports(view: StepView, work: BackgroundWork) -> None:
    """Draw the downloads, the challenge URL, the Python script and the uploader."""
    scene = view.scene
    trace = scene.trace
    step = view.step

    def encode_embeddings() -> bytes:
        view_settings = exports.get_view_settings(scene, step)
        return exports.export_embeddings_csv(scene.network, scene.vectors(step), **view_settings)

    render_heading("The whole attack")
    with st.container(horizontal=True):
        trace_json = attach_view_settings(trace, AttackSettings.get_current()).to_json()
        render_inline_download("Saved attack (JSON)", get_file_name(".json"), trace_json.encode())
        render_inline_download(
            "Flips (CSV)", get_file_name(".csv", "flips"), exports.export_flips_csv(trace)
        )
        label = "Offline slideshow (HTML)"
        render_server_download(label, get_file_name(".html"), partial(slideshow, scene))
    render_heading(f"The network at step {step}")
    with st.container(horizontal=True):
        attach_split = partial(exports.attach_victim_split, scene)
        render_format_downloads(trace.network_at(step), f"step{step}", prepare_network=attach_split)
        file_name = get_file_name(".csv", f"step{step}", "embeddings")
        render_server_download("Embeddings (CSV)", file_name, encode_embeddings)
    st.caption(
        f"{_describe_training(scene)} Each chart's toolbar saves it as PNG or SVG. This page's "
        "address reopens this view."
    )
    render_challenge_url(AttackSettings.get_current(), work)
    render_heading("Copy as Python")
    clean_file, attacked_file = exports.get_script_files(scene.network)
    if scene.network.builtin is None:
        render_server_download(
            "The network that it loads",
            clean_file,
            partial(WRITERS["npz"].write, scene.network),
        )
    attacked_network = AttackSettings.get_current().attacked
    if attacked_network:
        render_server_download(
            "The attacked one", attacked_file, partial(WRITERS["npz"].write, attacked_network)
        )
    st.code(exports.export_python_script(scene, step))
    render_attack_uploader()


def render_before_and_after(view: StepView) -> None:
    scene = view.scene
    if not view.is_figure_ready:
        st.progress(0, "Retraining…")
    else:
        label = "The network and its map, before and after the attack"
        render_plot(
            plot_before_and_after(scene, view.step), "before-and-after", label, height="42rem"
        )


def render_attack_uploader() -> None:
    def load_uploaded_attack() -> None:
        st.session_state["saved_attack_error"] = None
        file = st.session_state["saved_attack"]
        if not file:
            return
        try:
            trace = parse_saved_attack(file.getvalue(), file.name)
            settings = replace(build_settings_from_trace(trace), tab="files")
            AttackSettings.apply_changes(**vars(settings))
        except InputError as error:
            st.session_state["saved_attack_error"] = str(error)

    help_text = "A JSON file saved here, from Python or from the command line."
    st.file_uploader(
        "Open a saved attack",
        "json",
        key="saved_attack",
        on_change=load_uploaded_attack,
        help=help_text,
    )
    error_message = st.session_state.get("saved_attack_error")
    if error_message:
        st.error(escape_markdown(error_message))
