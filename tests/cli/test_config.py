import json

from veery.config.catalogue import all_settings


def test_every_setting_with_its_value_and_source(box, call):
    file = box.configure('stale_after_minutes = 5\ndebug = false\n[tmux]\nsockets = ["a"]')
    report = json.loads(call("config", "--json", env={"VEERY_DEBUG": "1"}).stdout)
    shown = {s["key"]: (s["value"], s["source"]) for s in report["settings"]}
    assert list(shown) == list(all_settings())
    assert shown["stale_after_minutes"] == (5, str(file))
    assert shown["tmux.sockets"] == (["a"], str(file))
    assert shown["debug"] == (True, "VEERY_DEBUG")
    assert shown["active_within_minutes"] == (10, "default")
    rows = [line.split() for line in call("config").stdout.splitlines()]
    assert ["stale_after_minutes", "~/.config/veery/config.toml", "5"] in rows


def test_one_setting_or_a_section(call):
    assert "$VEERY_TMUX_SOCKET\n" in call("config", "tmux.socket").stdout
    section = call("config", "tmux").stdout
    assert "tmux.sockets" in section and "debug" not in section
    assert "did you mean debug?" in call("config", "debgu", code=2).stderr


def test_a_bad_value_shows_as_the_default_with_a_warning(box, call):
    box.configure("stale_after_minutes = -1")
    done = call("config", "stale_after_minutes", "--json")
    assert json.loads(done.stdout)["settings"][0]["source"] == "default"
    assert "a number above zero" in done.stderr
