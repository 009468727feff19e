"""The dashboard's entry point: `streamlit run app.py`."""

from netattack.ui.navigation import run_app

run_app()
