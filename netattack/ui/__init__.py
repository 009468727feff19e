"""The Streamlit side of the dashboard: the only part of the package that imports it."""
