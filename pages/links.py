"""The Link privacy page: hides links from link prediction."""

import streamlit as st

from netattack.ui.background import BackgroundWork
from netattack.ui.link_privacy import secrets, sweep
from netattack.ui.link_privacy.settings import SECTIONS, LinkPrivacySettings
from netattack.ui.navigation import enter_page
from netattack.ui.networks import render_network_picker
from netattack.ui.notices import render_notices

enter_page()
settings = LinkPrivacySettings.load_for_page()
render_network_picker(settings.network, LinkPrivacySettings.apply_changes)
render_notices()
header = st.container(horizontal=True, vertical_alignment="center", gap="medium")
with header:
    LinkPrivacySettings.render_segmented_control("section", "Method", SECTIONS)
if settings.section == "secrets":
    with BackgroundWork() as work:
        secrets.render_secrets(settings, work)
else:
    with BackgroundWork(poll_seconds=1.0) as work:
        sweep.render_sweep(settings, work, header)
