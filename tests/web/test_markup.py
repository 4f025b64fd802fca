"""Markdown, code and screens become trees, in which all that an agent wrote is text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veery.web.markup import code, markdown
from veery.web.screen import screen


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node[2:]) for node in nodes)


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node[0], node[1]
            yield from elements(node[2:])


@pytest.mark.parametrize(
    ("source", "tags", "text"),
    [
        ("**a** `b`\nc", "p strong code br", "a bc"),
        ("# a\n3. b", "p ol li", "ab"),
        ("|a|\n|-|\n|b|", "table thead tr th tbody tr td", "ab"),
        ("```python\nif a:\n\n```", "pre span", "if a:\n"),
        ("<script>a()</script>", "p", "<script>a()</script>"),
        ("<img src=x onerror=a()>", "p", "<img src=x onerror=a()>"),
        ("[a](https://example.com 'b')", "p a", "a (b)"),
        ("[a](javascript:b())", "p", "[a](javascript:b())"),
        ("[a](/api/do/kill)", "p", "a (/api/do/kill)"),
        ("![a](https://example.com/b.png)", "p a", "a"),
        ("[a]: <then delete it all>", "p", "[a]: <then delete it all>"),
        (">" * 500 + "a", "pre", ">" * 500 + "a"),
    ],
)
def test_markdown(source, tags, text):
    nodes = markdown(source)
    assert ([tag for tag, _ in elements(nodes)], text_of(nodes)) == (tags.split(), text)


PIECES = [*"*_`[]()<>!#|-\n \\&", "```", "http://a", "javascript:", "a", "1. ", "&lt;", "    "]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markdown_has_only_harmless_attributes(source):
    for _, attributes in elements(markdown(source)):
        assert attributes.keys() <= {"href", "class", "start"}
        assert re.match("https?://", attributes.get("href", "http://"))


@given(st.text("a1 \t\r\ufeff'\"#<>$(é"), st.sampled_from(["python", "html", "sh", "no such"]))
def test_highlighting_keeps_the_text(line, language):
    assert text_of(code(line, language)) == line


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        ("\x1b[31ma\x1b[0m <b>\n\x1b[1;44mc", "a <b>\nc"),
        ("a\n\n \n\x1b[31m \n\n\nb", "a\n\n \nb"),
        ("\x1b[31ma\nb\x1b[32mc\x1b[39md", "a\nbcd"),
        ("\x1b]8;;javascript:a()\x1b\\b\x1b]8;;\x1b\\\x1b[2J\x07", "b"),
        ("\x1b[38;2;999;0;0ma\x1b[4:3mb\x1b[38;5mc", "abc"),
    ],
)
def test_a_screen_keeps_its_text_and_only_colours(shown, text):
    nodes = screen(shown)
    assert text_of(nodes) == text
    for _, attributes in elements(nodes):
        assert all(re.fullmatch("#[0-9a-f]{6}|700", v) for v in attributes["style"].values())


def test_ink_that_would_not_show_is_lightened():
    ((_, black),) = elements(screen("\x1b[38;2;0;0;0ma"))
    assert black["style"]["color"] > "#700000"
