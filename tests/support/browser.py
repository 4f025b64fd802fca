"""The system's Chromium, driven by Playwright, at the size of a phone or of a desktop."""

import contextlib
import re
import shutil

from playwright.sync_api import expect, sync_playwright

from tests.support import programs
from tests.support.sandbox import require

SIZES = {
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1440, "height": 900}},
}
_TIMEOUT_MS = 60_000
_AXE = "axe.run({resultTypes: ['violations']}).then((found) => found.violations)"


@contextlib.contextmanager
def chromium():
    """Playwright holds an event loop in this thread, so it must end before another test begins."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "chromium is not installed")
    expect.set_options(timeout=_TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


class Visitor:
    """One browser profile, which has opened the link. It notes each error and each request."""

    def __init__(self, browser, link, size="phone", **options):
        self.context = browser.new_context(**SIZES[size], reduced_motion="reduce", **options)
        self.context.set_default_timeout(_TIMEOUT_MS)
        self.errors, self.requests = [], []
        self.context.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.context.on("weberror", lambda error: self.errors.append(str(error.error)))
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()
        self.page.goto(link)
        self.page.get_by_role("navigation", name="Main").wait_for()

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def follow(self, name):
        """The link whose name starts with these words."""
        self.page.get_by_role("link", name=re.compile(f"^{re.escape(name)}(?!\\w)")).first.click()

    def press(self, name, within=None):
        """It waits while the button is off."""
        self.button(name, within).click()

    def write(self, label, text, within=None):
        (within or self.page).get_by_role("textbox", name=label, exact=True).fill(text)

    def tab(self, name):
        self.page.locator(".tabs").get_by_role("link", name=name).click()

    def card(self, name, *texts):
        """Once it has these texts."""
        card = self.page.get_by_role("article", name=f"{name}:")
        for text in texts:
            expect(card).to_contain_text(text)
        return card

    def see(self, text, where="main"):
        expect(self.page.locator(where)).to_contain_text(text)

    def told(self, text):
        self.see(text, ".toasts")

    def agree(self, verb, *texts):
        """Say yes to the question, which has these texts."""
        for text in texts:
            self.see(text, "dialog")
        self.press(verb, self.page.get_by_role("dialog"))

    def audit(self):
        """No serious finding of axe, nothing wider than the screen, and no error so far."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(programs.fetched("axe").read_text() + ";0")
        serious = [
            (found["id"], [(node["html"], node["failureSummary"]) for node in found["nodes"][:3]])
            for found in self.page.evaluate(_AXE)
            if found["impact"] in ("serious", "critical")
        ]
        assert serious == []
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"]
        assert self.errors == []
