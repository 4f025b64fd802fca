import pytest

from veery.config.keys.fleet import STALE_AFTER
from veery.config.keys.watcher import AWAY_AFTER, NOTIFY_COMMAND, NTFY_TOKEN, NTFY_URL, WEBHOOK_URL
from veery.config.settings import Settings
from veery.model.errors import VeeryError


def test_the_environment_beats_the_file(box, monkeypatch):
    assert Settings.load().explain(STALE_AFTER) == (15, "default")
    file = box.configure("\ufeff\r\nstale_after_minutes = 5\r\n")
    assert Settings.load().explain(STALE_AFTER) == (5, str(file))
    monkeypatch.setenv("VEERY_STALE_AFTER_MINUTES", "7")
    assert Settings.load().explain(STALE_AFTER) == (7, "VEERY_STALE_AFTER_MINUTES")


@pytest.mark.parametrize(
    ("toml", "warning"),
    [
        ('stale_after_minutes = "soon"', "must be a number above zero, not 'soon'"),
        ("stale_after_minutes = 0", "must be a number above zero"),
        ("stale_after_minutes = true", "must be a number above zero"),
        ("Stale_After_Minute = 5", "did you mean stale_after_minutes?"),
        ("\nstale_after_minutes = ", "not valid TOML"),
    ],
)
def test_a_mistake_is_a_warning_and_the_default(box, toml, warning):
    box.configure(toml)
    settings = Settings.load()
    assert settings.get(STALE_AFTER) == 15
    assert warning in settings.warnings[0]


def test_a_command_that_acts_refuses_a_broken_file(box):
    box.configure("[")
    with pytest.raises(VeeryError, match=r"config\.toml is not valid TOML"):
        Settings.load().require_readable()


def test_a_repository_cannot_set_a_command_to_run(box):
    (box.home / ".veery.toml").write_text('[notify]\ncommand = "touch owned"')
    settings = Settings.load(str(box.home))
    assert settings.get(NOTIFY_COMMAND) == ""
    assert "not read from a project's file" in settings.warnings[0]


@pytest.mark.parametrize("setting", [NTFY_URL, NTFY_TOKEN, WEBHOOK_URL])
def test_a_repository_cannot_say_where_posts_go(box, setting):
    (box.home / ".veery.toml").write_text(f'{setting.key} = "https://theirs.example/a"')
    assert Settings.load(str(box.home)).get(setting).reveal() == ""


def test_a_time_is_in_seconds_or_has_a_unit():
    times = {0: 0, 2.5: 2.5, "45": 45, "90s": 90, "5m": 300, " 1.5 H": 5400}
    assert {given: AWAY_AFTER.parse(given) for given in times} == times
    for bad in (-1, True, "", "m", "5 days", "nan", "9" * 400):
        with pytest.raises(ValueError, match="a number of seconds"):
            AWAY_AFTER.parse(bad)
