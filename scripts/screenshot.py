"""Makes docs/dashboard.svg from the demo. Run it as `.venv/bin/python -m scripts.screenshot`."""

import asyncio
import os
import re
from pathlib import Path
from unittest import mock

from tests.support.dashboard import User
from veery.dashboard.app import Dashboard
from veery.demo.sandbox import LABEL, demo_sandbox

PICTURE = Path(__file__).parents[1] / "docs/dashboard.svg"


async def take(app):
    async with app.run_test(size=(156, 28)) as pilot:
        user = User(pilot)
        for text in ("2 blocked  1 failed  1 done", "└ Explore", "website"):
            await user.see(text)
        app.fleet.select(next(a.id for a in app.board.agents if a.name == "sales-tax"))
        await user.see("2. No")
        await pilot.pause(0.5)
        return app.export_screenshot(title="veery demo")


def main():
    with demo_sandbox() as sandbox, mock.patch.dict(os.environ, sandbox.env, clear=True):
        os.chdir(sandbox.home)
        app = Dashboard(LABEL)
        picture = asyncio.run(take(app))
        app.feed.join()
    # Without its web fonts, which a README cannot load.
    PICTURE.write_text(re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL))


main()
