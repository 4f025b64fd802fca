"""Settings for the team."""

from veery.config.setting import Setting, string

TEAM_BRANCH = Setting(
    "team.branch", "veery-team", string, "The branch that `veery team join` proposes.", True
)
