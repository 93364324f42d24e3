"""Makes docs/images/page.png from a real result on a public-domain portrait: python -m tests.page.screenshot"""

import tempfile
from pathlib import Path

from tests.page.browser import PROJECTOR, analyse, chromium
from tests.server import running_server
from tests.videos import portrait_frames, write_video

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running_server() as server, chromium() as browser:
        video = Path(folder, "test-portrait.mp4")
        write_video(video, portrait_frames(10, blinks_at=(1.4, 4.6, 7.9)))
        page = browser.new_page(viewport=PROJECTOR)
        page.goto(server.url)
        print(analyse(page, video).text_content())
        page.get_by_label("Timeline").click(position={"x": 300, "y": 20})
        page.get_by_label("Timeline").blur()
        page.wait_for_function("!document.querySelector('video').seeking")
        maps = page.locator("section", has_text="Where the model looked").bounding_box()
        clip = {"x": 0, "y": 0, "width": PROJECTOR["width"], "height": maps["y"] + maps["height"] + 14}
        page.screenshot(path=Path(__file__).parents[2] / "docs/images/page.png", full_page=True, clip=clip)
