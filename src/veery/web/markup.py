"""Turns Markdown and code into trees for the page.

A node is a text, or a list of a tag, its attributes and its children. No HTML is ever written, so
nothing that an agent says can become any.
"""

import os
import re
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

Node = str | list[Any]

_MAX_MARKDOWN = 100_000  # characters; a longer text is shown as it is
_MAX_DEPTH = 20
_MAX_HIGHLIGHTED = 1000  # characters in a line
# Without `reference`, whose definitions would not show.
_PARSER = MarkdownIt("js-default", {"maxNesting": _MAX_DEPTH + 2}).disable("reference")
_KINDS = {token.Keyword: "k", token.String: "s", token.Comment: "c", token.Number: "n"}


@lru_cache(maxsize=1024)
def markdown(text: str) -> list[Node]:
    if len(text) > _MAX_MARKDOWN:
        return [["pre", {}, text]]
    tokens = _PARSER.parse(text)
    inline = (child for each in tokens for child in each.children or ())
    if any(each.level >= _MAX_DEPTH for each in (*tokens, *inline)):  # the parser drops those
        return [["pre", {}, text]]
    return _children(SyntaxTreeNode(tokens))


def _children(parent: SyntaxTreeNode) -> list[Node]:
    return [node for child in parent.children for node in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[Node]:
    match node.type:
        case "text":
            return [node.content]
        case "softbreak" | "hardbreak":
            return [["br", {}]]
        case "code_inline":
            return [["code", {}, node.content]]
        case "fence" | "code_block":
            lines = node.content.removesuffix("\n").split("\n")
            language = next(iter(node.info.split()), "")[:30]
            parts = [part for line in lines for part in ("\n", *code(line, language))]
            return [["pre", {}, *parts[1:]]]
    inside = _children(node)
    if node.type in ("link", "image"):  # an image would be a request to another site
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        title = [f" ({node.attrs['title']})"] if "title" in node.attrs else []
        if re.match(r"(?i)https?://", address):
            return [["a", {"href": address}, *(inside or [address])], *title]
        return [*inside, f" ({address})", *title]
    if node.type == "inline" or node.hidden:
        return inside
    if node.type == "heading":  # as one, it would break the outline of the page
        return [["p", {"class": f"title {node.tag}"}, *inside]]
    return [[node.tag, {"start": node.attrs["start"]} if "start" in node.attrs else {}, *inside]]


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def language_of(path: str) -> str:
    found = lexers.find_lexer_class_for_filename(os.path.basename(path))
    return found.aliases[0] if found and found.aliases else ""


@lru_cache(maxsize=8192)
def code(line: str, language: str) -> list[Node]:
    """One line, with its keywords, strings, comments and numbers marked."""
    if len(line) > _MAX_HIGHLIGHTED or not (lexer := _lexer(language)):
        return [line]
    runs: list[list[str]] = []
    for kind, text in lexer.get_tokens(line):
        name = next((_KINDS[each] for each in kind.split() if each in _KINDS), "")
        if runs and runs[-1][0] == name:
            runs[-1][1] += text
        else:
            runs.append([name, text])
    if "".join(text for _, text in runs) != line:  # some lexers drop or add a little
        return [line]
    return [["span", {"class": name}, text] if name else text for name, text in runs]
