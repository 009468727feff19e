"""Helpers that read and click the dashboard's charts."""

from playwright.sync_api import expect


def get_chart(page, key):
    """Return the locator of the chart with `key`, once it is drawn."""
    chart = page.locator(f".st-key-{key} .netattack-plot")
    expect(chart.locator(".main-svg").first).to_be_visible()
    return chart


def get_target_point(page, key="map-view"):
    """Return the target's name, x and y in the chart with `key`."""
    return get_chart(page, key).evaluate(
        "div => div.data.filter(t => t.meta == 'target').map(t => [t.text[0], t.x[0], t.y[0]])[0]"
    )


def hover_node(page, key, name):
    """Move the mouse to the node `name`, and return its x and y in the viewport."""
    chart = get_chart(page, key)
    chart.scroll_into_view_if_needed()
    x, y = chart.evaluate(
        """(div, name) => {
            const trace = div.data.find(t => t.customdata && t.text.includes(name));
            const index = trace.text.indexOf(name);
            const box = div.getBoundingClientRect();
            const { xaxis, yaxis } = div._fullLayout;
            const toPixel = (axis, value) => axis._offset + axis.d2p(value);
            return [box.x + toPixel(xaxis, trace.x[index]), box.y + toPixel(yaxis, trace.y[index])];
        }""",
        name,
    )
    page.mouse.move(x - 1, y)
    expect(chart.locator(".hovertext")).to_contain_text(name)
    return x, y


def click_node(page, key, name):
    page.mouse.click(*hover_node(page, key, name))


def expect_text(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
