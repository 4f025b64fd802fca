import asyncio

import pytest

from veery.model.errors import Refused
from veery.web import once


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(once, "_PATIENCE_S", 0.001)


def test_an_action_outlasts_its_request_and_runs_once():
    async def requests():
        actions, runs, gate = once.Once(), [], asyncio.Event()

        async def action():
            runs.append(1)
            await gate.wait()
            return {"told": "done"}

        key = f"{actions.run}.1"
        assert await actions.result(key, action) == {"pending": True}
        cut_off = asyncio.create_task(actions.result(key, action))
        await asyncio.sleep(0)
        cut_off.cancel()
        gate.set()
        assert [await actions.result(key, action) for _ in "12"] == [{"told": "done"}] * 2
        with pytest.raises(Refused, match="started again"):
            await once.Once().result(key, action)
        assert runs == [1]

    asyncio.run(requests())


def test_only_so_many_run_at_once():
    async def requests():
        actions, never = once.Once(), asyncio.Event().wait
        for number in range(once.MAX_RUNNING):
            await actions.result(f"{actions.run}.{number}", never)
        with pytest.raises(Refused, match="under way"):
            await actions.result(f"{actions.run}.more", never)

    asyncio.run(requests())
