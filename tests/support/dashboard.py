"""Drives the dashboard within the test's process."""

import asyncio
import contextlib
import os
import time

from tests.support.sandbox import until
from veery.dashboard.app import Dashboard
from veery.demo.sandbox import install_simulator
from veery.fleet.scan import scan_fleet


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        notes = [note.message for note in self.app._notifications]
        return "\n".join([*(strip.text for strip in strips), *notes])

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"never saw {what}\n{self.screen()}"
            await asyncio.sleep(0.08)

    async def see(self, text):
        await self.until(lambda: text in self.screen(), repr(text))

    async def see_no(self, text):
        await self.until(lambda: text not in self.screen(), f"{text!r} go")

    async def press(self, *keys):
        await self.pilot.press(*keys)


def use_dashboard(box, visit, size=(160, 40)):
    """Run the coroutine function `visit` on a `User`."""

    async def session():
        async with app.run_test(size=size, tooltips=True) as pilot:
            await visit(User(pilot))

    os.environ.update(box.env)
    app = Dashboard()
    app.animation_level = "none"
    with contextlib.chdir(box.cwd):
        try:
            asyncio.run(session())
        finally:
            app.feed.join()  # it must not outlive the sandbox's environment


def simulated_worker(box, call, name, *options):
    """A worker that runs the demo's simulated agent, at its prompt."""
    install_simulator(str(box.bin))
    call("spawn", name, *options)
    return until(
        lambda: next((a for a in scan_fleet().agents if (a.name, a.state) == (name, "idle")), 0)
    )
