"""Gemini CLI's dialogs. Its hooks are told of one, and cannot answer it."""

from veery.agents.common.dialogs import CommonDialogs


class GeminiDialogs(CommonDialogs):
    top_pattern = "╭"
    yes_pattern = "Allow once|Trust folder|Yes, manually"
    field_pattern = "Enter a custom value|Enter your response"
    trust_pattern = "Trust folder"
    review_pattern = "Review your answers:|Enter to submit .* to edit answers"
    done_pattern = "● +Done$"


DIALOGS = GeminiDialogs()
