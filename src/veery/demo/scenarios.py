"""The demo's projects and agents. A step is the name of a `DemoAgent` method, and its arguments."""

from typing import NamedTuple

Step = tuple[object, ...]

PROJECTS = {
    "shop": {
        "cart.py": "def total(items):\n    return sum(item.price for item in items)\n",
        "search.py": "def search(words):\n    return []\n",
        "README.md": "# Shop\n",
    },
    "billing": {"invoices.py": "def send(invoice):\n    mail(invoice)\n"},
    "website": {"index.md": "# Welcome\n"},
}


class Scenario(NamedTuple):
    name: str
    project: str
    branch: str
    prompt: str


_TAX = "\n\nRATES = {'DE': 0.19, 'FR': 0.20}\n\n\ndef with_tax(items, country):\n"
_SIMILAR = "\n\ndef similar(word):\n    return get_close_matches(word, WORDS)\n"
_RETRY = "\n\ndef retry():\n    for invoice in failed():\n        send(invoice)\n"
SCENARIOS = (
    Scenario("sales-tax", "shop", "feat/sales-tax", "Add sales tax to the cart, by country"),
    Scenario("search", "shop", "feat/search", "Make the search tolerate typos"),
    Scenario("rounding", "shop", "fix/rounding", "Totals are sometimes a cent off"),
    Scenario("retries", "billing", "feat/retries", "Retry invoices that could not be sent"),
    Scenario("upgrade", "billing", "chore/upgrade", "Upgrade the PDF library"),
    Scenario("audit", "billing", "chore/audit", "Check last year's invoices against the ledger"),
)
_STEPS: dict[str, list[Step]] = {
    "sales-tax": [
        ("edit", "cart.py", _TAX + "    return total(items) * (1 + RATES[country])\n"),
        ("edit", "test_cart.py", "def test_tax():\n    assert with_tax([], 'DE') == 0\n"),
        ("ask_to_run", "pytest test_cart.py -q", "1 passed in 0.02s"),
        ("say", "The cart now adds sales tax by country, and its test passes."),
    ],
    "search": [
        ("edit", "search.py", _SIMILAR),
        ("delegate", "Explore", "Find every caller of search()", 45),
        ("run", "pytest -q", "48 passed in 9.81s", 40),
        ("say", "The search now finds products despite one or two wrong letters."),
    ],
    "rounding": [
        ("edit", "cart.py", "\n\ndef cents(amount):\n    return round(Decimal(amount), 2)\n"),
        ("say", "Prices were summed as floats. They are now rounded once, at the end."),
    ],
    "retries": [
        ("question", "Where should failed invoices wait?", ["In the database", "In Redis"]),
        ("edit", "invoices.py", _RETRY),
        ("say", "Failed invoices are kept, and retried every hour."),
    ],
    "upgrade": [("fail", "You have reached your usage limit.")],
    "audit": [
        ("run", "python audit.py --year last", "12,408 invoices match", 240),
        ("say", "Every invoice matches the ledger."),
    ],
}


def steps_for(prompt: str) -> list[Step]:
    """A prompt's steps. Any but a scenario's own gets a short turn with one permission in it."""
    usual: list[Step] = [
        ("edit", "NOTES.md", f"- {prompt}\n"),
        ("ask_to_run", "make check", "All checks passed."),
        ("say", "I am only simulated, so I wrote your prompt into NOTES.md."),
    ]
    return next((_STEPS[each.name] for each in SCENARIOS if each.prompt == prompt), usual)
