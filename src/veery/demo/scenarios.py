"""The demo's agents. A step is the name of a `DemoAgent` method, and its arguments."""

from typing import NamedTuple

from veery.demo.projects import CHECK

Step = tuple[object, ...]
OPUS, SONNET, HAIKU = "claude-opus-4-5", "claude-sonnet-4-5", "claude-haiku-4-5"


class Scenario(NamedTuple):
    name: str
    project: str
    branch: str
    prompt: str
    steps: list[Step]
    model: str = OPUS
    budget: float | None = None
    after: tuple[str, ...] = ()  # it starts once these have landed, and then lands too


def passed(tests: int) -> str:
    return f"Ran {tests} test{'s' * (tests != 1)} in 0.002s\n\nOK"


_TAX_TEST = """\
from unittest import TestCase

from checkout import amount_due


class Tax(TestCase):
    def test_shipping_is_taxed_too(self):
        self.assertEqual(amount_due([("15.00", 1)], "FR"), 24)
"""
_TAXED = """\
`amount_due` now takes the country, and adds its tax:

- the rates are in `TAX_PERCENT`, in `checkout.py`
- shipping is taxed like the goods
- a country without a rate pays none"""
_SALES_TAX: list[Step] = [
    ("read", "checkout.py"),
    ("remark", "Tax belongs in `amount_due`, after shipping, which is taxed too."),
    (
        "edit",
        "checkout.py",
        "FREE_FROM = 50\n\n\ndef amount_due(cart):",
        'FREE_FROM = 50\nTAX_PERCENT = {"DE": 19, "FR": 20}\n\n\ndef amount_due(cart, country):',
    ),
    (
        "edit",
        "checkout.py",
        "    return goods + shipping",
        "    net = goods + shipping\n"
        "    return round(net * (100 + TAX_PERCENT.get(country, 0)) / 100, 2)",
    ),
    ("write", "test_checkout.py", _TAX_TEST),
    ("ask_to_run", f"{CHECK} test_checkout test_cart", passed(2)),
    ("say", _TAXED),
]
_MORE_RATES: list[Step] = [
    ("edit", "checkout.py", '{"DE": 19, "FR": 20}', '{"AT": 20, "DE": 19, "FR": 20, "NL": 21}'),
    ("say", "`TAX_PERCENT` now has `AT` at 20% and `NL` at 21%."),
]

_SEARCH: list[Step] = [
    ("read", "search.py"),
    ("edit", "search.py", "PRODUCTS = ", "from difflib import get_close_matches\n\nPRODUCTS = "),
    (
        "edit",
        "search.py",
        "    return [name for name in PRODUCTS if word.lower() in name]",
        "    exact = [name for name in PRODUCTS if word.lower() in name]\n"
        "    return exact or get_close_matches(word.lower(), PRODUCTS)",
    ),
    ("remark", "Some callers may count on an empty result for a typo. I'll have them looked up."),
    ("delegate", "Explore", "Find every caller of search()", "None needs an empty result.", 300),
    ("run", CHECK, passed(2), 5),
    ("say", "`search` now falls back on the closest names, so `ketle` finds the kettle."),
]

_ROUNDED = """\
Prices were summed as floats, in which `1.005` is a little less than it says.

- `total` now adds up `Decimal`s, which are exact
- it rounds once, at the end, and half a cent goes up

```python
>>> total([("1.005", 1)])
Decimal('1.01')
```

A new test has that case, and all three pass."""
_ROUNDING: list[Step] = [
    ("read", "cart.py"),
    (
        "edit",
        "cart.py",
        "\ndef total(cart):\n    amount = 0.0\n    for price, quantity in cart:\n"
        "        amount += float(price) * quantity\n    return round(amount, 2)",
        'from decimal import ROUND_HALF_UP, Decimal\n\nCENT = Decimal("0.01")\n\n\n'
        "def total(cart):\n    amounts = (Decimal(price) * quantity for price, quantity in cart)\n"
        "    return sum(amounts, Decimal()).quantize(CENT, ROUND_HALF_UP)",
    ),
    (
        "edit",
        "test_cart.py",
        "]), 15)\n",
        "]), 15)\n\n    def test_half_a_cent_rounds_up(self):\n"
        '        self.assertEqual(str(total([("1.005", 1)])), "1.01")\n',
    ),
    ("run", CHECK, passed(3), 0.3),
    ("say", _ROUNDED),
]

# The mistake that fails the check of `coupons`: a file, its wrong text, and the right one.
MISTAKE = ("coupons.py", "    if today >= last_day:", "    if today > last_day:")
_EXPIRING = f"""\
from datetime import date

COUPONS = {{"WELCOME": (10, date.max), "SPRING": (20, date(2030, 5, 31))}}


def percent_off(code, today=None):
    today = today or date.today()
    percent, last_day = COUPONS.get(code.upper(), (0, date.max))
{MISTAKE[1]}
        return 0
    return percent
"""
_COUPONS: list[Step] = [
    ("read", "coupons.py"),
    ("write", "coupons.py", _EXPIRING),
    ("edit", "test_coupons.py", "from unittest", "from datetime import date\nfrom unittest"),
    (
        "edit",
        "test_coupons.py",
        '"welcome"), 10)\n',
        '"welcome"), 10)\n\n    def test_it_holds_on_its_last_day(self):\n'
        '        self.assertEqual(percent_off("SPRING", date(2030, 5, 31)), 20)\n',
    ),
    ("say", "Each coupon now has a last day, after which `percent_off` gives `0`."),
]

_STORES = {
    "In the database": "They survive a restart, and need nothing new. Retries are polled for.",
    "In Redis": "Retries are on time to the second, but it is one more service to run.",
}
_RETRIES: list[Step] = [
    ("read", "invoices.py"),
    ("remark", "`send` only prints a failure, so the invoice is lost. It needs a place to wait."),
    ("question", "Where should failed invoices wait?", _STORES),
    ("edit", "invoices.py", "def send(invoice, mail):", "def send(invoice, mail, outbox):"),
    ("edit", "invoices.py", 'print("could not send", invoice)', "outbox.retry(invoice, hours=1)"),
    ("say", "An invoice that cannot be sent now goes to the `outbox`, to be retried in an hour."),
]

_UPGRADE: list[Step] = [
    ("read", "requirements.txt"),
    ("edit", "requirements.txt", "reportlab==3.6.13", "reportlab==4.2.5"),
    ("fail", "API Error: 529 Overloaded"),
]

_AUDIT: list[Step] = [
    ("run", "python audit.py --year last", "12,408 invoices match", 30),
    ("write", "AUDIT.md", "# Audit\n\nAll 12,408 invoices of last year match the ledger.\n"),
    ("say", "Every invoice matches the ledger. The result is in `AUDIT.md`."),
]

_PRICING: list[Step] = [
    ("read", "pricing.md"),
    ("remark", "Two months free makes a year cost ten times the monthly price."),
    (
        "ask_to_edit",
        "pricing.md",
        "| Plan | Teas | Price |\n|---|---|---|\n"
        "| Taster | 2 | €9 a month |\n| Regular | 5 | €19 a month |\n\nCancel at any time.",
        "| Plan | Teas | Monthly | Yearly |\n|---|---|---|---|\n"
        "| Taster | 2 | €9 | €90 |\n| Regular | 5 | €19 | €190 |\n\nCancel at any time.",
    ),
    ("say", "The table in `pricing.md` now has a **Yearly** column."),
]

_PLAN = """\
## Dark mode

1. Give each colour in `style.css` a dark twin, with `light-dark()`.
2. Set `color-scheme`, so that forms and scroll bars follow.
3. Keep the contrast of text above **7:1** in both.

It follows the system's setting, so there is no switch and no script."""
_DARK_MODE: list[Step] = [
    ("read", "style.css"),
    ("plan", _PLAN),
    (
        "edit",
        "style.css",
        "  color: #222;\n  background: #fff;",
        "  color-scheme: light dark;\n  color: light-dark(#222, #eee);\n"
        "  background: light-dark(#fff, #161616);",
    ),
    ("say", "The site now turns dark when the system does."),
]

SCENARIOS = (
    Scenario("rounding", "shop", "fix/rounding", "Totals are sometimes a cent off", _ROUNDING),
    Scenario("coupons", "shop", "feat/coupons", "Let coupons expire", _COUPONS, SONNET),
    Scenario(
        "sales-tax",
        "shop",
        "feat/sales-tax",
        "Add sales tax to the cart, by country",
        _SALES_TAX,
        budget=5,
    ),
    Scenario("search", "shop", "feat/search", "Make the search tolerate typos", _SEARCH),
    Scenario(
        "retries", "billing", "feat/retries", "Retry invoices that could not be sent", _RETRIES
    ),
    Scenario("upgrade", "billing", "chore/upgrade", "Upgrade the PDF library", _UPGRADE, SONNET),
    Scenario(
        "pricing", "website", "feat/pricing", "Add yearly plans, two months free", _PRICING, SONNET
    ),
    Scenario("dark-mode", "website", "feat/dark-mode", "Give the site a dark mode", _DARK_MODE),
    Scenario(
        "audit",
        "billing",
        "chore/audit",
        "Check last year's invoices against the ledger",
        _AUDIT,
        after=("shop/rounding",),
    ),
)
FOLLOW_UP = ("sales-tax", "Add the rates of Austria and the Netherlands")
SCRIPTS = {each.prompt: each.steps for each in SCENARIOS} | {FOLLOW_UP[1]: _MORE_RATES}
