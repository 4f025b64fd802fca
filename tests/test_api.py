import re
from pathlib import Path

from veery import api


def test_every_public_name_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/scripting.md").read_text()
    assert set(api.__all__) <= set(re.findall(r"`(\w+)[`(]", manual))
