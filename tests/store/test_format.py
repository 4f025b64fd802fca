import json
from enum import StrEnum
from typing import NamedTuple

import pytest

from tests.support.standin import StandIn
from veery.fleet.scan import scan_fleet
from veery.model.codec import from_json, to_json
from veery.model.errors import MALFORMED, Damaged, TooNew
from veery.model.process import ProcessId
from veery.store import roster
from veery.store.format import Format
from veery.system.files import LockHeld


class Size(StrEnum):
    SMALL = "small"


class Order(NamedTuple):
    name: str
    price: float = 0.0
    size: Size | None = None
    tags: tuple[str, ...] = ()
    owner: ProcessId | None = None


ORDERS = Format("orders/{key}.json", Order, lock="orders")
FULL = Order("tea", 2.5, Size.SMALL, ("hot",), ProcessId(7, 1.5, "boot"))


@pytest.fixture
def file(box):
    (box.state / "orders").mkdir(parents=True)
    return box.state / "orders/a.json"


def test_a_file_has_its_version_and_no_defaults(file):
    ORDERS.save(Order("tea", owner=FULL.owner), "a")
    assert json.loads(file.read_text()) == {"version": 1, "name": "tea", "owner": [7, 1.5, "boot"]}
    ORDERS.save(FULL, "a")
    assert (ORDERS.read("a"), ORDERS.read("b"), ORDERS.load_all(print)) == (FULL, None, {"a": FULL})


def test_a_result_has_every_field_as_plain_json():
    shown = to_json(Order("tea", size=Size.SMALL))
    assert shown == {"name": "tea", "price": 0, "size": "small", "tags": [], "owner": None}
    assert type(shown["size"]) is str
    assert from_json(Order, shown | {"price": 2, "later": 1}) == Order("tea", 2.0, Size.SMALL)


@pytest.mark.parametrize(
    "fields",
    [
        {"name": None},
        {"price": "2"},
        {"price": True},
        {"size": "huge"},
        {"tags": "a"},
        {"tags": [1]},
    ],
)
def test_a_field_of_the_wrong_type_is_refused(fields):
    with pytest.raises(MALFORMED):
        from_json(Order, {"name": "tea"} | fields)


def test_migrations_bring_each_earlier_version_up_to_date(file):
    steps = [
        lambda old: {"name": old["title"], "cents": old["cents"]},
        lambda old: old | {"price": old["cents"] / 100},
    ]
    third = Format("orders/{key}.json", Order, migrations=steps)
    for stored in (
        {"title": "tea", "cents": 250},
        {"version": 1, "title": "tea", "cents": 250},
        {"version": 2, "name": "tea", "cents": 250},
        {"version": 3, "name": "tea", "price": 2.5},
    ):
        file.write_text(json.dumps(stored))
        assert third.read("a") == Order("tea", 2.5)
    third.save(FULL, "a")
    with pytest.raises(TooNew):
        ORDERS.read("a")


def test_a_newer_file_is_never_touched(file):
    file.write_text(newer := '{"version": 2}')
    warnings = []
    assert ORDERS.load("a", warnings.append) is None and "newer veery" in warnings[0]
    with pytest.raises(TooNew):
        ORDERS.update(lambda _: FULL, "a")
    ORDERS.remove("a")
    assert file.read_text() == newer


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 1}', '{"name": 4}'])
@pytest.mark.parametrize("first", ["reader", "writer"])
def test_a_damaged_file_is_kept(file, damage, first):
    file.write_text(damage)
    with pytest.raises(Damaged):
        ORDERS.read("a")
    assert ORDERS.load("a") is None and file.exists()  # with nobody to warn
    if first == "reader":
        warnings = []
        assert ORDERS.load("a", warnings.append) is None and not file.exists()
        assert "is kept as" in warnings[0]
    assert ORDERS.update(lambda before: before or FULL, "a") == ORDERS.read("a") == FULL
    assert [kept.read_text() for kept in file.parent.glob("*.damaged-*")] == [damage]


def test_an_update_needs_the_lock(file):
    with ORDERS.locked(), pytest.raises(LockHeld):
        ORDERS.update(lambda _: FULL, "a", timeout_s=0)
    assert not file.exists()


def test_a_slow_scan_neither_revives_nor_drops_an_agent_of_the_roster(box):
    StandIn(box, "deleted").done()
    scan_fleet()
    before = roster.load(print)
    (deleted,) = before.values()
    roster.change([deleted.id], {}, timeout_s=1)
    roster.change([], {"new": deleted._replace(id="new")}, timeout_s=1)
    roster.change(before, {deleted.id: deleted._replace(ended_at=1.0)}, timeout_s=1)
    assert list(roster.load(print)) == ["new"]
