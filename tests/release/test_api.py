import contextlib
import inspect
import threading

import pytest

from tests.release import scenery
from tests.release.promises import Offer
from veery import api

EXIT_CODES = {"VeeryError": 1, "UsageError": 2, "NoSuchTarget": 3, "Refused": 4, "TimedOut": 124}


def test_names_and_signatures():
    offer = Offer()
    offer.add("__all__", *api.__all__)
    for name in set(api.__all__) - set(EXIT_CODES):
        if not inspect.isfunction(function := getattr(api, name)):
            continue
        parameters = inspect.signature(function).parameters.values()
        offer.add(name, f"requires={sum(each.default is each.empty for each in parameters)}")
        for place, each in enumerate(parameters):
            default = "" if each.default is each.empty else f"={each.default!r}"
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                offer.add(name, f"{each.name}{default}")
            if each.kind is each.POSITIONAL_OR_KEYWORD:
                offer.add(name, f"{each.name}@{place}")
    offer.keeps("api-signatures")


@contextlib.contextmanager
def raises(name):
    with pytest.raises(getattr(api, name)) as caught:
        yield
    assert isinstance(caught.value, api.VeeryError)
    assert caught.value.exit_code == EXIT_CODES[name]
    assert str(caught.value)


def test_failures(box):
    scenery.without_watcher(box)
    api.spawn("sleeps", scenery.SLEEP)
    with raises("VeeryError"):
        api.spawn("x", ["no-such-program"])
    with raises("UsageError"):
        api.spawn("x", "sleep 600")
    with raises("NoSuchTarget"):
        api.status("nobody")
    with raises("Refused"):
        api.clean("sleeps")
    with raises("TimedOut"):
        api.wait("sleeps", timeout=0.01)


def test_results(box, claude, capsys):
    scenery.without_watcher(box)
    shop, offer = box.repository(), Offer()
    offer.add_fields("spawn", api.spawn("sleeps", scenery.SLEEP, cwd=shop, tags=["ci"]))
    api.spawn("tax", cwd=shop, prompt=scenery.ASKED_ABOUT, worktree=True)
    assert api.wait("tax", timeout=30) == "needs_input"
    asking = offer.add_fields("status", api.status("tax"))
    offer.add_fields("agents", api.agents(all=True))
    offer.add_fields("project_status", api.project_status(shop, threading.Event()))
    change, agent = next(api.watch())
    assert (change, agent["name"]) == ("added", "tax")
    offer.add_fields("watch", agent)
    assert "In Redis" in api.answer("tax", 2, dialog_id=asking["dialog_id"])
    assert api.wait("tax", timeout=30) == "done"
    assert api.reply("tax") == "Failed invoices are kept, and retried every hour."
    assert api.interrupt("tax") is False
    assert api.send("tax", "Go on") == "delivered"
    assert (api.kill("sleeps"), api.kill("sleeps")) == (True, False)
    assert api.wait("sleeps") == "gone"
    assert api.clean("sleeps") is None
    assert capsys.readouterr() == ("", "")
    offer.keeps("api-results")
