import json
from email.header import decode_header

import pytest

from veery.config.settings import Layer, Settings
from veery.model.errors import VeeryError
from veery.watcher.post_formats import Post, request_for

LINK = "https://box.example/agent/1f"
HOSTILE = Post("🟡 größe_1 <!channel>", "# @everyone [a](https://b.example) `*&", LINK)
DISCORD = "https://chat.example/api/webhooks/12/key"


def request(channel, url, post=HOSTILE, token=""):
    values = {"notify": {f"{channel}_url": url, "ntfy_token": token}}
    return request_for(channel, post, Settings([Layer("config.toml", values)]))


def test_ntfy():
    url, headers, body = request("ntfy", "https://push.example/topic/", token="tk_1")
    assert url == "https://push.example/topic"
    assert (headers["Click"], headers["Authorization"]) == (LINK, "Bearer tk_1")
    assert decode_header(headers["Title"]) == [(HOSTILE.title.encode(), "utf-8")]
    assert body == "# @\u200beveryone [a](https:\u200b//b.example) `*&"


def test_a_login_in_the_address_becomes_a_header_and_there_need_be_no_link():
    url, headers, body = request("ntfy", "https://me:p%40ss@push.example/topic", Post("a is done"))
    assert (url, body) == ("https://push.example/topic", "a is done")
    assert (headers["Authorization"], headers.get("Click")) == ("Basic bWU6cEBzcw==", None)


def test_slack():
    _, headers, body = request("webhook", "https://chat.example/services/T/B/key", token="tk_1")
    assert (headers["Content-Type"], headers.get("Authorization")) == ("application/json", None)
    text = "🟡 größe_1 &lt;!channel&gt;\n# @\u200beveryone [a](https:\u200b//b.example) `*&amp;"
    body = json.loads(body)
    assert (body["text"], body["mrkdwn"], body["unfurl_links"]) == (f"{text}\n{LINK}", False, False)
    shown = [(block["text"]["type"], block["text"]["text"]) for block in body["blocks"]]
    assert shown == [("plain_text", text), ("mrkdwn", f"<{LINK}|Open in veery>")]


@pytest.mark.parametrize(
    ("suffix", "query"),
    [("", "wait=true"), ("/slack", "wait=true"), ("?thread_id=3", "thread_id=3&wait=true")],
)
def test_discord(suffix, query):
    url, headers, body = request("webhook", DISCORD + suffix)
    assert url == f"{DISCORD}?{query}"
    assert headers["User-Agent"].startswith("DiscordBot (")
    title = r"🟡 größe\_1 \<!channel\>"
    detail = "\\# @\u200beveryone \\[a\\](https:\u200b//b.example) \\`\\*&"
    content = f"{title}\n{detail}\n{LINK}"
    assert json.loads(body) == {"content": content, "allowed_mentions": {"parse": []}, "flags": 4}


def test_long_texts_stay_within_each_limit():
    for letter in "&*@🟡":
        post = Post(letter * 9000, letter * 9000, LINK)
        _, headers, body = request("ntfy", "https://push.example/topic", post)
        assert len(decode_header(headers["Title"])[0][0]) <= 1024
        assert len(body.encode()) <= 4096
        assert len(json.loads(request("webhook", DISCORD, post).body)["content"]) <= 2000
        blocks = json.loads(request("webhook", "https://chat.example/key", post).body)["blocks"]
        assert len(blocks[0]["text"]["text"]) <= 3000


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("", "", "notify.ntfy_url is not set"),
        ("push.example/s3cret", "", "not an address"),
        ("file:///s3cret", "", "not an address"),
        ("https://push.example:s3cret/a", "", "not an address"),
        ("https://push.example/s3cret a", "", "not an address"),
        (["https://push.example/s3cret"], "", "not an address"),
        ("https://s3cret.example/", "", "names no topic"),
        ("https://push.example/a", "s3cret\nX: 1", "not a token"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(url, token, cause):
    with pytest.raises(VeeryError, match=cause) as raised:
        request("ntfy", url, token=token)
    assert "s3cret" not in raised.value.cause + raised.value.fix
