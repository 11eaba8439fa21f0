#!/usr/bin/env python3
"""A model provider that reads its replies from a list, so that real agent CLIs can run offline.

    scripted_model.py SCRIPT LOG

It prints its address, serves on loopback until its stdin closes, and appends the body of each request that
the script answered to LOG, one a line. SCRIPT is a JSON list of replies, with the keys of `Reply` in
real_agent.hpp. They are given out in order, whatever is asked.
"""

import json
import sys
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

Object = dict[str, Any]


@dataclass
class Reply:
    say: str = ""
    run: str = ""
    tool: str = ""
    input: Any = None
    status: int = 200
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, int] = field(default_factory=dict)

    def count(self, *kinds: str) -> int:
        return sum(self.tokens.get(f"{kind}_tokens", 0) for kind in kinds)


def unique(kind: str) -> str:
    return f"{kind}_{uuid4().hex}"


def messages_api(request: Object, reply: Reply) -> list[Object]:
    """Anthropic's protocol, which claude speaks."""
    opening = {
        "id": unique("msg"), "type": "message", "role": "assistant", "model": request["model"], "content": [],
        "usage": {
            "input_tokens": reply.count("input"),
            "cache_read_input_tokens": reply.count("cache_read"),
            "cache_creation_input_tokens": reply.count("cache_write"),
            "output_tokens": 1,
        },
    }
    events: list[Object] = [{"type": "message_start", "message": opening}]

    def add_block(empty: Object, filling: Object) -> None:
        index = len(events) // 3
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events.append({"type": "content_block_delta", "index": index, "delta": filling})
        events.append({"type": "content_block_stop", "index": index})

    if reply.say:
        add_block({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.say})
    name, arguments = ("Bash", {"command": reply.run}) if reply.run else (reply.tool, reply.input)
    if name:
        add_block({"type": "tool_use", "id": unique("toolu"), "name": name, "input": {}},
                  {"type": "input_json_delta", "partial_json": json.dumps(arguments)})
    closing = {"type": "message_delta", "delta": {"stop_reason": "tool_use" if name else "end_turn"},
               "usage": {"output_tokens": reply.count("output")}}
    return [*events, closing, {"type": "message_stop"}]


def responses_api(request: Object, reply: Reply) -> list[Object]:
    """OpenAI's newer protocol, which codex speaks. Its tools are functions of one JavaScript tool."""
    output: list[Object] = []
    if reply.say:
        output.append({"type": "message", "id": unique("msg"), "role": "assistant",
                       "content": [{"type": "output_text", "text": reply.say}]})
    name, arguments = ("exec_command", {"cmd": reply.run}) if reply.run else (reply.tool, reply.input)
    if name:
        output.append({"type": "custom_tool_call", "id": unique("ctc"), "call_id": unique("call"),
                       "name": "exec", "input": f"text(await tools.{name}({json.dumps(arguments)}));"})
    usage = {
        "input_tokens": reply.count("input", "cache_read", "cache_write"),
        "input_tokens_details": {"cached_tokens": reply.count("cache_read"),
                                 "cache_write_tokens": reply.count("cache_write")},
        "output_tokens": reply.count("output"),
        "total_tokens": sum(reply.tokens.values()),
    }
    response = {"id": unique("resp"), "model": request["model"]}
    return [{"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in output),
            {"type": "response.completed", "response": response | {"usage": usage}}]


def chat_api(request: Object, reply: Reply) -> list[Object]:
    """OpenAI's older protocol, which opencode speaks to a compatible provider."""
    message: Object = {"role": "assistant", "content": reply.say}
    name, arguments = ("bash", {"command": reply.run}) if reply.run else (reply.tool, reply.input)
    if name:
        message["tool_calls"] = [{"index": 0, "id": unique("call"), "type": "function",
                                  "function": {"name": name, "arguments": json.dumps(arguments)}}]
    return [{
        "id": unique("chat"), "model": request["model"],
        "choices": [{"index": 0, "delta": message, "finish_reason": "tool_calls" if name else "stop"}],
        "usage": {"prompt_tokens": reply.count("input", "cache_read"),
                  "prompt_tokens_details": {"cached_tokens": reply.count("cache_read")},
                  "completion_tokens": reply.count("output")},
    }]


PROTOCOLS = {"/v1/messages": messages_api, "/v1/responses": responses_api, "/v1/chat/completions": chat_api}


class Provider(ThreadingHTTPServer):
    def __init__(self, replies: list[Reply], log: Path) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.replies = deque(replies)
        self.log = log
        self.one_at_a_time = threading.Lock()

    def reply_to(self, request: Object) -> Reply:
        # A CLI asks for a title or a summary without offering tools. Those requests are outside the script.
        if not any(part.get("tools") for part in [request, *request.get("input", [])]):
            return Reply(say="Untitled")
        with self.one_at_a_time, self.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(request, ensure_ascii=False) + "\n")
            if not self.replies:
                return Reply(status=400, body={"error": {"message": "the script has no reply left"}})
            # An error at the script's end answers every retry too.
            is_final_error = len(self.replies) == 1 and self.replies[0].status != 200
            return self.replies[0] if is_final_error else self.replies.popleft()


class Exchange(BaseHTTPRequestHandler):
    server: Provider

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers["content-length"]))
        protocol = PROTOCOLS.get(urlsplit(self.path).path)
        if protocol is None:
            self.send_error(404)
            return
        request = json.loads(content)
        reply = self.server.reply_to(request)
        if reply.status == 200:
            media_type = "text/event-stream"
            text = "".join(f"event: {event.get('type', 'message')}\ndata: {json.dumps(event)}\n\n"
                           for event in protocol(request, reply))
        else:
            media_type, text = "application/json", json.dumps(reply.body)
        self.send_response(reply.status)
        self.send_header("content-type", media_type)
        self.send_header("content-length", str(len(text)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """A test's output has no use for an access log."""


def serve(script: Path, log: Path) -> None:
    provider = Provider([Reply(**keys) for keys in json.loads(script.read_bytes())], log)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{provider.server_port}", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    serve(Path(sys.argv[1]), Path(sys.argv[2]))
