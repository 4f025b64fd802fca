"""Settings for the workflow state."""

from veery.config.setting import Setting, strings

TDD_COMMANDS: Setting[tuple[str, ...]] = Setting(
    "workflow.tdd_commands", ("build",), strings, "The steps that have TDD phases.", True
)
CHAIN: Setting[tuple[str, ...]] = Setting(
    "workflow.chain", (), strings, "The steps that are pending until they start, in order.", True
)
AGENT_TYPES: Setting[tuple[str, ...]] = Setting(
    "workflow.agent_types", (), strings, "More agent types for `veery log agent` to accept.", True
)
