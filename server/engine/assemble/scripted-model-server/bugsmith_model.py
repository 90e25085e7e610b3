"""A scripted model for tests: it answers each request with the next turn of a script. From Bugsmith, MIT licence."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Dict, List, NamedTuple, Optional, Tuple, Union

Json = Dict[str, Any]

TURN_KEYS = ["text", "tool_calls", "stop", "usage", "break_off", "error", "raw", "status", "headers"]
# A client may discard what it has not read when its connection drops.
SECONDS_BEFORE_DROP = 0.1


class Reply(NamedTuple):
    status: int
    is_stream: bool
    chunks: List[str]


def _dump(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _fill(template: Any, values: Json) -> Any:
    """Puts in the value of each $name. A key whose $name has no value is left out."""
    if isinstance(template, list):
        return [_fill(each, values) for each in template]
    if isinstance(template, dict):
        unset = [key for key, each in template.items() if re.fullmatch(r"\$\w+", str(each)) and each[1:] not in values]
        return {key: _fill(each, values) for key, each in template.items() if key not in unset}
    if not isinstance(template, str):
        return template
    if re.fullmatch(r"\$\w+", template):
        return values[template[1:]]
    return re.sub(r"\$(\w+)", lambda match: str(values[match[1]]), template)


def _parts(turn: Json, number: int) -> List[Tuple[str, List[str], Json]]:
    """A turn's text and tool calls: the kind of each, the pieces that it streams in, and its values."""
    parts = []
    if turn.get("text") is not None:
        text = turn["text"]
        pieces = re.findall(r"[^ ]+ *| +", text) if isinstance(text, str) else text
        parts.append(("text", pieces, {"text": "".join(pieces)}))
    for index, call in enumerate(turn.get("tool_calls", [])):
        arguments = _dump(call.get("arguments", {}))
        half = len(arguments) // 2
        values = {"call_id": call.get("id", f"call_{number}_{index}"), "call_index": index, "name": call["name"]}
        values.update(arguments=arguments, input=_parse(arguments or "{}"))
        parts.append(("tool", [arguments[:half], arguments[half:]], values))
    return parts


def _answer(wire: Json, turn: Json, number: int, body: Json) -> Reply:
    usage = {"input_tokens": 10, "output_tokens": 5, **turn.get("usage", {})}
    stop = wire["stops"][turn.get("stop", "tools" if turn.get("tool_calls") else "end")]
    whole = {**usage, **stop, "turn": number, "model": body.get("model", "scripted"), "text": None, "items": []}
    whole["total_tokens"] = usage["input_tokens"] + usage["output_tokens"]
    events: List[str] = []

    def emit(templates: List[Any], values: Json) -> None:
        for template in templates:
            event = _fill(template, {**whole, **values, "sequence": len(events)})
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            events.append(f"{name}data: {_dump(event)}\n\n")

    emit(wire["open"], {})
    before_closing = len(events)
    for index, (kind, pieces, values) in enumerate(_parts(turn, number)):
        item = _fill(wire[kind]["item"], {**whole, **values})
        whole["items"].append(item)
        whole.update(values if kind == "text" else {"calls": [*whole.get("calls", []), item]})
        part = {**values, "index": index, "item": item}
        emit(wire[kind]["open"], part)
        for piece in pieces:
            emit(wire[kind]["piece"], {**part, "piece": piece})
        before_closing = len(events)
        emit(wire[kind]["close"], part)
    emit(wire["close_with_usage" if (body.get("stream_options") or {}).get("include_usage") else "close"], {})

    if body.get("stream"):
        return Reply(200, True, events[:before_closing] if turn.get("break_off") else events)
    text = _dump(_fill(wire["whole"], whole))
    return Reply(200, False, [text[: len(text) // 2] if turn.get("break_off") else text])


def _failure(wire: Json, status: int, message: str) -> Reply:
    kind = wire["error_types"].get(str(status), wire["error_types"]["500" if status >= 500 else "400"])
    return Reply(status, False, [_dump(_fill(wire["error"], {"message": message, "error_type": kind}))])


def _respond(turns: List[Json], number: int, wire: Json, body: Json) -> Tuple[Reply, Json]:
    if number > len(turns):
        message = f"The scripted model ran out of turns: its script has {len(turns)}, and this is request {number}."
        return _failure(wire, 400, message), {}
    turn = turns[number - 1]
    if "raw" in turn:
        status = turn.get("status", 200)
        return Reply(status, status == 200 and bool(body.get("stream")), [_dump(turn["raw"])]), turn
    if "error" in turn or "status" in turn:
        return _failure(wire, turn.get("status", 500), turn.get("error", "A scripted error.")), turn
    return _answer(wire, turn, number, body), turn


def _checked(turn: Union[str, Json]) -> Json:
    if isinstance(turn, str):
        return {"text": turn}
    for key in turn:
        if key not in TURN_KEYS:
            raise ValueError(f'A turn has no "{key}". It takes {", ".join(TURN_KEYS)}.')
    if turn.get("stop", "end") not in FORMATS[0]["stops"]:
        raise ValueError(f'A turn\'s "stop" is one of {", ".join(FORMATS[0]["stops"])}.')
    if not all(isinstance(call, dict) and "name" in call for call in turn.get("tool_calls", [])):
        raise ValueError('Each tool call needs a "name".')
    return turn


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = _parse(self.rfile.read(int(self.headers.get("content-length", 0))).decode("utf-8", "replace"))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply, turn = self.server.receive({"path": self.path, "headers": headers, "body": body})

        # A client that is told of the close would take a dropped connection for the end of the reply.
        sent = {"transfer-encoding": "chunked", "connection": "keep-alive" if turn.get("break_off") else "close"}
        sent["content-type"] = "text/event-stream" if reply.is_stream else "application/json"
        sent.update({name.lower(): value for name, value in turn.get("headers", {}).items()})
        try:
            self.send_response_only(reply.status)
            for name, value in sent.items():
                self.send_header(name, value)
            self.end_headers()
            for data in (chunk.encode() for chunk in reply.chunks if chunk):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if turn.get("break_off"):
                time.sleep(SECONDS_BEFORE_DROP)
            else:
                self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            pass  # A client may leave before the reply ends.
        self.close_connection = True

    do_GET = do_POST


class _Server(ThreadingTCPServer):
    """Not HTTPServer, which looks its own name up, and there is no network."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, turns: List[Json]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.turns = turns
        self.requests: List[Json] = []
        self.asked = 0
        self.lock = threading.Lock()

    def receive(self, request: Json) -> Tuple[Reply, Json]:
        path = request["path"].split("?")[0]
        wire: Optional[Json] = next((each for each in FORMATS if path.endswith(each["path"])), None)
        with self.lock:
            self.requests.append(request)
            if wire is None:
                return _failure(FORMATS[0], 404, f"The scripted model has no {path}."), {}
            if not isinstance(request["body"], dict):
                return _failure(wire, 400, "The request's body is not a JSON object."), {}
            self.asked += 1
            return _respond(self.turns, self.asked, wire, request["body"])


class ScriptedModel:
    """Listens at `url` until it is closed, and keeps the path, headers and body of each request in `requests`."""

    def __init__(self, turns: List[Union[str, Json]]) -> None:
        self._server = _Server([_checked(turn) for turn in turns])
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self.requests = self._server.requests
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> "ScriptedModel":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


# What each provider sends, as templates.
FORMATS: List[Json] = json.loads(r"""WIRE_FORMATS""")
