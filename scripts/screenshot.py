"""Makes docs/dashboard.svg and docs/web.png from the demo."""

import asyncio
import base64
import os
import re
from pathlib import Path
from unittest import mock

from tests.support.browser import Visitor, chromium
from tests.support.dashboard import User
from tests.support.sandbox import Sandbox
from tests.support.web import Server
from veery.dashboard.app import Dashboard
from veery.demo.sandbox import LABEL, demo_sandbox

DOCS = Path(__file__).parents[1] / "docs"
FRAME = "width: 390px; border: 2px solid #8886; border-radius: 24px"


async def take(app):
    async with app.run_test(size=(156, 28)) as pilot:
        user = User(pilot)
        for text in ("4 blocked  1 failed  2 done", "└ Explore", "website"):
            await user.see(text)
        app.fleet.select(next(a.id for a in app.board.agents if a.name == "sales-tax"))
        await user.see("2. No")
        await pilot.pause(0.5)
        return app.export_screenshot(title="veery demo")


def dashboard():
    with demo_sandbox() as sandbox, mock.patch.dict(os.environ, sandbox.env, clear=True):
        os.chdir(sandbox.home)
        app = Dashboard(LABEL)
        picture = asyncio.run(take(app))
        app.feed.join()
    # Without its web fonts, which a README cannot load.
    picture = re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)
    (DOCS / "dashboard.svg").write_text(picture)


def phones(user):
    for name, text in (("sales-tax", "Allow"), ("retries", "Redis"), ("rounding", "ready")):
        user.card(name, text)
    yield user.page.screenshot()
    user.page.emulate_media(color_scheme="dark")
    user.follow("rounding")
    user.see("Decimal", ".reply >> nth=-1")
    yield user.page.screenshot()
    user.page.emulate_media(color_scheme="light")
    user.tab("Diff")
    user.page.locator(".line.added").nth(3).click()
    user.write("Comment", "Do all callers pass prices as text?")
    user.press("Keep comment")
    user.see("Send 1 comment")
    user.page.evaluate("scrollTo(0, 0)")
    yield user.page.screenshot()


def web():
    with Sandbox() as box, chromium() as browser:
        link = Server(box, command=("demo", "--web")).link
        shots = map(base64.b64encode, phones(Visitor(browser, link, device_scale_factor=1.5)))
        images = (f'<img style="{FRAME}" src="data:image/png;base64,{s.decode()}">' for s in shots)
        page = browser.new_page(device_scale_factor=1.5)
        page.set_content(f'<p style="display: inline-flex; gap: 24px">{"".join(images)}</p>')
        page.locator("p").screenshot(path=DOCS / "web.png", omit_background=True)


web()
dashboard()
