"""The files of the demo's projects. Their tests are real, and are each project's check."""

CHECK = "python3 -m unittest -v"

_SHOP = {
    "README.md": "# Shop\n\nThe cart, coupons, search and checkout of a small web shop.\n",
    "cart.py": '''\
"""Sums up a cart, which is a list of prices and quantities."""


def total(cart):
    amount = 0.0
    for price, quantity in cart:
        amount += float(price) * quantity
    return round(amount, 2)
''',
    "checkout.py": """\
from cart import total

SHIPPING = 5
FREE_FROM = 50


def amount_due(cart):
    goods = total(cart)
    shipping = 0 if goods >= FREE_FROM else SHIPPING
    return goods + shipping
""",
    "coupons.py": """\
COUPONS = {"WELCOME": 10, "SPRING": 20}


def percent_off(code):
    return COUPONS.get(code.upper(), 0)
""",
    "search.py": """\
PRODUCTS = ["kettle", "teapot", "green tea", "mug"]


def search(word):
    return [name for name in PRODUCTS if word.lower() in name]
""",
    "test_cart.py": """\
from unittest import TestCase

from cart import total


class Total(TestCase):
    def test_quantities_count(self):
        self.assertEqual(total([("2.50", 4), ("5.00", 1)]), 15)
""",
    "test_coupons.py": """\
from unittest import TestCase

from coupons import percent_off


class Coupons(TestCase):
    def test_case_does_not_matter(self):
        self.assertEqual(percent_off("welcome"), 10)
""",
}
_BILLING = {
    "README.md": "# Billing\n\nNumbers invoices, sends them, and books them in the ledger.\n",
    "requirements.txt": "jinja2==3.1.4\nreportlab==3.6.13\n",
    "invoices.py": """\
def number(year, count):
    return f"{year}-{count:05}"


def send(invoice, mail):
    try:
        mail(invoice)
    except ConnectionError:
        print("could not send", invoice)
""",
    "ledger.py": """\
def balance(entries):
    return sum(entry["credit"] - entry["debit"] for entry in entries)
""",
    "test_invoices.py": """\
from unittest import TestCase

from invoices import number


class Numbers(TestCase):
    def test_they_sort_as_text(self):
        self.assertLess(number(2020, 9), number(2020, 10))
""",
}
_WEBSITE = {
    "index.md": "# Welcome\n\nTea, and all that it takes. See [our plans](pricing.md).\n",
    "pricing.md": """\
# Plans

| Plan | Teas | Price |
|---|---|---|
| Taster | 2 | €9 a month |
| Regular | 5 | €19 a month |

Cancel at any time.
""",
    "style.css": "body {\n  color: #222;\n  background: #fff;\n  max-width: 40rem;\n}\n",
    "test_links.py": r"""import re
from pathlib import Path
from unittest import TestCase


class Links(TestCase):
    def test_each_leads_to_a_page(self):
        for page in Path().glob("*.md"):
            for link in re.findall(r"\]\((\w+\.md)\)", page.read_text("utf-8")):
                self.assertTrue(Path(link).exists(), f"{page} links to {link}")
""",
}
_COMMON = {".veery.toml": f'[worktree]\ncheck = "{CHECK}"\n', ".gitignore": "__pycache__/\n"}
PROJECTS = {"shop": _SHOP | _COMMON, "billing": _BILLING | _COMMON, "website": _WEBSITE | _COMMON}
