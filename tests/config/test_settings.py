import pytest

from veery.config.keys.fleet import STALE_AFTER
from veery.config.keys.watcher import NOTIFY_COMMAND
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
