"""The Whole network page: attacks a model's accuracy on all test nodes."""

from dataclasses import replace

import streamlit as st

from netattack.runtime.jobs import Job
from netattack.traces.difference import diff
from netattack.ui.background import BackgroundWork
from netattack.ui.download import set_file_name_prefix
from netattack.ui.navigation import enter_page
from netattack.ui.networks import render_network_picker, require_classes
from netattack.ui.notices import render_notices
from netattack.ui.session_batches import get_job_list_batch
from netattack.ui.untargeted import results, sidebar
from netattack.ui.untargeted.partial_results import collect_results, generate_jobs
from netattack.ui.untargeted.settings import GlobalAttackSettings

enter_page()
settings = GlobalAttackSettings.load_for_page()
render_network_picker(settings.network, GlobalAttackSettings.apply_changes)
render_notices()
require_classes(settings.network)
set_file_name_prefix(
    settings.network.title, settings.shown, settings.setting, f"seed{settings.seed}"
)
with st.sidebar:
    sidebar.render_controls(settings)
with BackgroundWork(poll_seconds=0.5) as work:
    if settings.shown is None:
        st.info("Choose an attack in the sidebar.")
    else:
        settings.validate_network_size()
        diff_trace = (
            Job(diff, settings.network, settings.attacked).get() if settings.attacked else None
        )
        runs_by_name = settings.build_runs(diff_trace)
        # The attack on the map comes first.
        attack_runs = list(dict.fromkeys([runs_by_name[settings.shown], *runs_by_name.values()]))
        # The key omits the view's fields, so that Cancel holds when they change.
        batch_key = replace(settings, shown=None, step=None)
        batch = get_job_list_batch(batch_key, generate_jobs(settings, attack_runs))
        status = work.run_batch(batch)
        ready_results = collect_results(settings, attack_runs)
        results.render_results(settings, runs_by_name, ready_results, batch, status)
