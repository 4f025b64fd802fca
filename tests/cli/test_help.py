import re

from veery.cli.parser import GROUPS, command_names


def test_each_command_is_in_one_group():
    grouped = [name for names in GROUPS.values() for name in " ".join(names).split()]
    assert sorted(grouped) == command_names()


def test_the_help_names_them_all_on_one_screen(call):
    shown = call("--help").stdout
    assert len(shown.splitlines()) < 24 and max(map(len, shown.splitlines())) <= 80
    assert set(command_names()) <= set(re.findall(r"\w+", shown))
    described = re.findall(r"(?m)^  (\w+) +[A-Z]", call("help", "--all").stdout)
    assert described[0] == "ls" and sorted(described) == command_names()
