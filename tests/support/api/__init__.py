"""A model API on loopback that says what a test tells it to."""

from tests.support.api.script import Hold, Reply, Tokens, ToolCall, fail, limit, say, tool
from tests.support.api.server import ScriptedApi

__all__ = ["Hold", "Reply", "ScriptedApi", "Tokens", "ToolCall", "fail", "limit", "say", "tool"]
