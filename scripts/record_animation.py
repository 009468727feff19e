"""Record the README's animation from the real dashboard: python -m scripts.record_animation"""

from io import BytesIO

from PIL import Image

from benchmarks.browser import create_page, launch_chromium, start_server
from benchmarks.doc_tables import DOCS_DIRECTORY

if __name__ == "__main__":
    with start_server() as (url, _), launch_chromium() as browser:
        page, frames = create_page(browser), []
        page.goto(url)
        for step in range(5):
            page.get_by_text(f"Step {step} of").wait_for()
            page.get_by_text("Its clean accuracy is").wait_for()
            page.wait_for_timeout(2500)
            frames.append(Image.open(BytesIO(page.screenshot())).crop((0, 0, 1366, 725)))
            page.keyboard.press("ArrowRight")
    frames[0].save(
        DOCS_DIRECTORY / "attack.gif",
        save_all=True,
        append_images=frames[1:],
        duration=1800,
        loop=0,
    )
