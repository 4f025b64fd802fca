"""How every surface puts tokens, costs and budgets into words."""

import os
from collections.abc import Sequence

from veery.model.agent import Agent
from veery.model.text import one_line
from veery.model.times import moment
from veery.model.usage import DailyBudget, Quota, Totals

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}


def tokens_text(number: int) -> str:
    """In three digits: 812, 1.24k, 35.0M."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if (scaled := number / size) >= 0.9995:
            return f"{scaled:.{(scaled < 9.995) + (scaled < 99.95)}f}{unit}"
    return str(number)


def dollars(amount: float) -> str:
    return f"${amount:.2g}" if 0.0001 <= amount < 0.01 else f"${amount:,.2f}"


def cost_text(totals: Totals, *, more: bool = False) -> str:
    """A `+` says that there is more, for which no price is known or which is not yet counted."""
    if totals.cost_usd is None:
        return "$?"
    return dollars(totals.cost_usd) + "+" * (more or bool(totals.unpriced_models))


def unpriced_text(totals: Totals) -> str:
    names = one_line(", ".join(totals.unpriced_models))
    return names and f"No price is known for {names}: add it to `usage.models` in the config."


def agent_cost(agent: Agent) -> str:
    """Such as `$1.20` or `$1.20/$5.00`. Empty before the first request."""
    usage, budget = agent.usage, agent.budget_usd
    if usage is None or not (usage.totals.tokens or usage.cost_usd or budget):
        return ""
    return cost_text(usage.totals, more=usage.counting) + (f"/{dollars(budget)}" if budget else "")


def context_text(agent: Agent) -> str:
    percent = agent.usage.context_percent if agent.usage and not agent.has_ended else None
    return "" if percent is None else f"{percent:.0f}%"


def alerts(agent: Agent) -> list[str]:
    """What is about to run out, or has."""
    usage, budget = agent.usage, agent.budget_usd
    found = ["context nearly full"] if agent.is_context_nearly_full else []
    if budget and usage and usage.unpriced_models:
        found.append(one_line(f"its budget misses {', '.join(usage.unpriced_models)}: no price"))
    if agent.is_near_budget and not agent.has_ended:
        found.append("budget spent" if agent.is_over_budget else "budget nearly spent")
    return found


def usage_lines(agent: Agent) -> list[tuple[str, str]]:
    """All of it, each part with its heading."""
    if (usage := agent.usage) is None or not agent_cost(agent):
        return []
    new, output, read, written = map(tokens_text, usage.totals[:4])
    is_full = ", nearly full" * usage.context_nearly_full
    parts = (
        ("model", one_line(usage.model or "")),
        ("tokens", f"{new} in, {output} out; cache: {read} read, {written} written"),
        ("cost", f"{agent_cost(agent)}, {'so far counted' if usage.counting else 'an estimate'}"),
        ("price", unpriced_text(usage.totals)),
        ("context", context_text(agent) + is_full),
    )
    return [part for part in parts if part[1]]


def quota_text(quota: Quota, among: Sequence[Quota], now: float) -> str:
    """Such as `claude 5h 42% until 14:00`. The folder tells two accounts of a program apart."""
    has_twin = any(q.agent == quota.agent and q.config_dir != quota.config_dir for q in among)
    who = os.path.basename(quota.config_dir) if has_twin else quota.agent
    kind = _WINDOWS.get(quota.kind) or quota.kind.replace("_hour", "h")
    return one_line(f"{who} {kind} {quota.used_percent:.0f}% until {moment(quota.resets_at, now)}")


def quotas_text(quotas: Sequence[Quota], now: float) -> str:
    return " · ".join(quota_text(quota, quotas, now) for quota in quotas)


def budget_text(budget: DailyBudget) -> str:
    return f"today {dollars(budget.spent_usd)}{'+' * budget.counting}/{dollars(budget.budget_usd)}"
