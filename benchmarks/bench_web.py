"""`veery web` with 200 agents and 10 open pages."""

import random
import socket
import threading
import time

from benchmarks import fleets
from benchmarks.measuring import Figure, percentile
from tests.support.browser import Visitor, chromium
from tests.support.web import Server

AGENTS, PAGES, ROUNDS = 200, 10, 60
# Notes the time of the first frame that has the agent's card with its command, or no card.
WATCH = """([name, text]) => {
  window.shownAt = null;
  const card = () => document.querySelector(`article[aria-label^="${name}:"]`);
  const observer = new MutationObserver(() => {
    if (text ? !card()?.textContent.includes(text) : card()) return;
    observer.disconnect();
    requestAnimationFrame(() => (window.shownAt = Date.now()));
  });
  observer.observe(document.body, { childList: true, characterData: true, subtree: true });
}"""
SHOWN_AT = """() => new Promise(function look(resolve, reject, tries = 300) {
  if (window.shownAt) resolve(window.shownAt);
  else tries ? setTimeout(look, 100, resolve, reject, tries - 1) : reject("it never showed");
})"""


class Meter:
    """A proxy that counts the bytes that the server sends, with headers and the stream."""

    def __init__(self, port):
        self.sent, self._listener = 0, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def _accept(self, port):
        while near := self._listener.accept()[0]:
            far = socket.create_connection(("127.0.0.1", port))
            for ends in ((near, far, False), (far, near, True)):
                threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target, counts):
        while data := source.recv(65536):
            self.sent += len(data) * counts
            target.sendall(data)


def first_load(browser, server):
    meter = Meter(server.port)
    user = Visitor(browser, server.link.replace(f":{server.port}/", f":{meter.port}/"))
    user.see(f"{AGENTS} in all")
    user.page.wait_for_load_state("networkidle")
    user.context.close()
    return Figure("the first load, from the link to the list", meter.sent / 1000, "KB", at_most=150)


def delays(pages, agents):
    """Of each page, for an agent that comes to ask and for one that goes on."""
    for number in range(ROUNDS):
        agent, text = agents[1 + number // 2 * 4], f"make {number}" * (number % 2 == 0)
        for page in pages:
            page.evaluate(WATCH, [agent.name, text])
        time.sleep(random.uniform(1, 1.6))  # so that changes meet the server in every phase
        began = time.time() * 1000
        agent.asking(text) if text else agent.working()
        time.sleep(0.5)  # asking would keep the pages busy
        yield from (page.evaluate(SHOWN_AT) - began for page in pages)


def run(box):
    box.repository()
    server = Server(box).log_in()
    agents = fleets.grow(box, [], AGENTS)
    server.items(lambda items: sum(key.startswith("card:") for key in items) == AGENTS * 3 // 4)
    with chromium() as browser:
        yield first_load(browser, server)
        sizes = ["phone", "desktop"] * (PAGES // 2)
        pages = [Visitor(browser, server.link, size).page for size in sizes]
        time.sleep(20)
        share = fleets.idle_share(server.process.pid)
        yield Figure("the server at rest", share, "% of a core", at_most=1)
        yield Figure("its memory", fleets.megabytes(server.process.pid), "MB")
        times = list(delays(pages, agents))
        yield Figure("from a change to the page", percentile(times, 50))
        yield Figure("the same, 95th percentile", percentile(times, 95), at_most=300)
