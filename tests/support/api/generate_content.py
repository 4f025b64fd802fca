"""The dialect of the generateContent API, which Gemini CLI speaks."""

import json

from tests.support.api.script import Request


def parse(path, body):
    if not path.lower().endswith("generatecontent"):
        return None
    from_user = [turn["parts"] for turn in body["contents"] if turn.get("role") == "user"]
    streamed = path.endswith(":streamGenerateContent")
    return Request(path, body, json.dumps(from_user, ensure_ascii=False), streamed)


def error(failure):
    return {"error": {"code": failure.status, "status": "FAILED", "message": failure.message}}


def whole(request, reply):
    return None if request.is_turn else _chunk(reply, [{"text": reply.text}], finishReason="STOP")


def stream(request, reply):
    calls = [{"functionCall": {"name": name, "args": given}} for name, given in reply.calls]
    opening = [(None, _chunk(reply, [{"text": reply.text}]))] if reply.text else []
    return opening, [(None, _chunk(reply, calls or [{"text": ""}], finishReason="STOP"))]


def _chunk(reply, parts, **more):
    candidate = {"content": {"role": "model", "parts": parts}, **more}
    tokens, thoughts = reply.tokens, reply.tokens.output // 3
    usage = {
        "promptTokenCount": tokens.input + tokens.cache_read,
        "cachedContentTokenCount": tokens.cache_read,
        "candidatesTokenCount": tokens.output - thoughts,
        "thoughtsTokenCount": thoughts,
        "totalTokenCount": sum(tokens),
    }
    return {"candidates": [candidate], "usageMetadata": usage}
