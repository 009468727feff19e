"""The download buttons for each network file format."""

from streamlit.testing.v1 import AppTest


def render_buttons():
    import netattack as na
    from netattack.ui import download

    network = na.Network.from_links([(0, 1)], names=[" a", "b"], features=[[1], [2]])
    download.set_file_name_prefix(network.title)
    download.render_format_downloads(network)


def test_button_states_what_its_format_cannot_store():
    app = AppTest.from_function(render_buttons, default_timeout=300).run()
    buttons = [button.proto for button in app.get("download_button")]
    assert {button.label: button.disabled for button in buttons} == {
        "GraphML (.graphml), no features": False,
        "GEXF (.gexf), no features": False,
        "Edge list (.csv), no features": True,
        "DeepRobust (.npz)": False,
    }
    assert "cannot hold the name" in buttons[2].help
