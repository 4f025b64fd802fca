"""Settings for the web page."""

import re

from veery.config.setting import Setting, string


def _origin(value: object) -> str:
    """As a browser writes it: in lower case, and without the scheme's usual port."""
    text = string(value).strip().lower().removesuffix("/")
    if text and not re.fullmatch(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", text):
        raise ValueError('an address without a path, such as "https://box.example.ts.net"')
    return text.removesuffix(":443" if text.startswith("https:") else ":80")


URL = Setting("web.url", "", _origin, "The address at which a proxy offers `veery web`.")
