import time

import pytest

from veery.diagnose import posts
from veery.diagnose.finding import Subject
from veery.store.post_failures import FORMAT, PostFailure

URL = 'notify.webhook_url = "https://chat.example/s3cret"\n'
CHANNEL = 'notify.channels = ["webhook"]\n'
PAGE = 'web.url = "https://box.example"\n'


@pytest.mark.parametrize(
    ("toml", "status", "message"),
    [
        (URL, "note", "notify.webhook_url is set, but webhook is not in notify.channels"),
        (CHANNEL + PAGE, "broken", "notify.webhook_url is not set"),
        (URL + CHANNEL + PAGE, "ok", "webhook is set up"),
        (URL + CHANNEL, "note", "web.url is not set"),
    ],
)
def test_the_settings_of_a_channel(box, toml, status, message):
    box.configure(toml)
    *_, found = posts.channels(Subject())
    assert found.status == status
    assert message in found.message


@pytest.mark.parametrize(
    ("cause", "status", "fix"),
    [
        ("Connection refused", None, "the network"),
        ("TLS error CERTIFICATE_VERIFY_FAILED", None, "SSL_CERT_FILE"),
        ("HTTP 301", 301, "Redirects are not followed"),
        ("HTTP 403", 403, "revoked"),
        ("HTTP 429", 429, "limits posts"),
        ("HTTP 503", 503, "the server's"),
    ],
)
def test_a_failure_comes_with_its_time_and_fix(box, cause, status, fix):
    box.configure(URL + CHANNEL + PAGE)
    FORMAT.save(PostFailure(time.time() - 7300, cause, status), "webhook")
    (found,) = posts.channels(Subject())
    assert found[:2] == ("broken", f"the last post to webhook failed 2h ago: {cause}")
    assert fix in found.fix


def test_no_listing_shows_a_secret(box, call):
    box.configure(URL + CHANNEL + 'notify.ntfy_token = ["s3cret"]')
    for command in ("diagnose", "config"):
        done = call(command, "--json", code=None)
        assert done.stdout.count('"value": "(hidden)"') == 2
        assert "s3cret" not in done.stdout + done.stderr
