"""The conversations of the demo's last two weeks, each of which has written one file."""

import time

from veery.agents import simulator
from veery.demo.projects import CHECK, PROJECTS
from veery.demo.scenarios import HAIKU, OPUS, SONNET

# How many days ago, the model, how much it thought, the file, the prompt and the reply.
_CONVERSATIONS = (
    (13, OPUS, 9, "shop/cart.py", "Sum up a cart", "`total` adds up prices times quantities."),
    (12, SONNET, 6, "shop/test_cart.py", "Test the cart", "One test, with two quantities."),
    (12, OPUS, 7, "billing/ledger.py", "Start a ledger", "`balance` is credits less debits."),
    (11, OPUS, 14, "billing/invoices.py", "Send invoices by mail", "`send` mails an invoice."),
    (9, SONNET, 8, "website/index.md", "Write a home page", "It links to the plans."),
    (8, OPUS, 12, "shop/checkout.py", "Ship for free from €50", "The limit is `FREE_FROM`."),
    (8, HAIKU, 5, "shop/README.md", "Say what the shop is", "The README has it in one line."),
    (7, SONNET, 11, "website/pricing.md", "List our plans", "Both plans are in one table."),
    (6, OPUS, 16, "shop/coupons.py", "Take coupon codes", "`percent_off` ignores their case."),
    (6, SONNET, 7, "billing/test_invoices.py", "Do invoice numbers sort?", "Yes: a test shows it."),
    (4, SONNET, 9, "website/style.css", "Shorten the lines of text", "They end at `40rem`."),
    (3, OPUS, 13, "shop/search.py", "Add a product search", "`search` finds parts of names."),
    (2, HAIKU, 6, "billing/requirements.txt", "Pin the libraries", "Both have exact versions."),
    (2, OPUS, 8, "website/test_links.py", "Catch broken links", "A test follows each link."),
    (1, OPUS, 11, "shop/test_coupons.py", "Test the coupons", "A code in lower case counts."),
)


def write_conversations(code: str) -> None:
    """`code` is the folder of the projects."""
    for days, model, effort, file, prompt, reply in _CONVERSATIONS:
        project, path = file.split("/")
        began = time.time() - days * 86400 - effort * 900
        past = simulator()(["--model", model], f"{code}/{project}", began, effort)
        past.start_turn(prompt)
        past.finish_call(past.call_bash("ls"), "\n".join(sorted(PROJECTS[project])))
        past.finish_call(past.call_write(path, PROJECTS[project][path]), f"Wrote {path}")
        past.finish_call(past.call_bash(CHECK), "OK")
        past.end_turn(f"{reply} See `{path}`.")
