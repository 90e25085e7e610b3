// A scripted model for tests: it answers each request with the next turn of a script. From Bugsmith, MIT licence.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{path: string, headers: import("node:http").IncomingHttpHeaders, body: any}} Received
 * @typedef {{status: number, isStream: boolean, chunks: string[]}} Reply
 * @typedef {object} Turn
 * @property {string | string[]} [text]
 * @property {{name: string, arguments?: object | string, id?: string}[]} [tool_calls]
 * @property {"end" | "tools" | "length"} [stop]
 * @property {{input_tokens?: number, output_tokens?: number}} [usage]
 * @property {boolean} [break_off]
 * @property {string} [error]
 * @property {unknown} [raw]
 * @property {number} [status]
 * @property {Record<string, string>} [headers]
 */

const TURN_KEYS = ["text", "tool_calls", "stop", "usage", "break_off", "error", "raw", "status", "headers"];
// A client may discard what it has not read when its connection drops.
const MILLISECONDS_BEFORE_DROP = 100;

/** @param {unknown} value */
const dump = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param {string} text */
function halves(text) {
  const characters = [...text];
  return [characters.splice(0, Math.floor(characters.length / 2)).join(""), characters.join("")];
}

/**
 * Puts in the value of each $name. A key whose $name has no value is left out.
 * @type {(template: any, values: Json) => any}
 */
function fill(template, values) {
  if (Array.isArray(template)) return template.map((each) => fill(each, values));
  if (template && typeof template === "object") {
    return Object.fromEntries(Object.entries(template).map(([key, each]) => [key, fill(each, values)]));
  }
  if (typeof template !== "string") return template;
  return /^\$\w+$/.test(template) ? values[template.slice(1)] : template.replace(/\$(\w+)/g, (_, name) => values[name]);
}

/**
 * A turn's text and tool calls: the kind of each, the pieces that it streams in, and its values.
 * @type {(turn: Turn, number: number) => {kind: string, pieces: string[], values: Json}[]}
 */
function partsOf({ text, tool_calls = [] }, number) {
  const calls = tool_calls.map((call, index) => {
    const written = dump(call.arguments === undefined ? {} : call.arguments);
    const names = { call_id: call.id ?? `call_${number}_${index}`, call_index: index, name: call.name };
    const values = { ...names, arguments: written, input: parse(written || "{}") };
    return { kind: "tool", pieces: halves(written), values };
  });
  if (text === undefined || text === null) return calls;
  const pieces = typeof text === "string" ? (text.match(/[^ ]+ *| +/g) ?? []) : text;
  return [{ kind: "text", pieces, values: { text: pieces.join("") } }, ...calls];
}

/** @type {(wire: Json, turn: Turn, number: number, body: Json) => Reply} */
function answer(wire, turn, number, body) {
  const usage = { input_tokens: 10, output_tokens: 5, ...turn.usage };
  const stop = wire.stops[turn.stop ?? (turn.tool_calls?.length ? "tools" : "end")];
  const whole = { ...usage, ...stop, turn: number, model: body.model ?? "scripted", text: null, items: [] };
  whole.total_tokens = usage.input_tokens + usage.output_tokens;
  /** @type {string[]} */
  const events = [];

  /** @type {(templates: unknown[], values: Json) => void} */
  const emit = (templates, values) => {
    for (const template of templates) {
      const event = fill(template, { ...whole, ...values, sequence: events.length });
      events.push(`${event.type ? `event: ${event.type}\n` : ""}data: ${dump(event)}\n\n`);
    }
  };

  emit(wire.open, {});
  let beforeClosing = events.length;
  for (const [index, { kind, pieces, values }] of partsOf(turn, number).entries()) {
    const item = fill(wire[kind].item, { ...whole, ...values });
    whole.items.push(item);
    Object.assign(whole, kind === "text" ? values : { calls: [...(whole.calls ?? []), item] });
    const part = { ...values, index, item };
    emit(wire[kind].open, part);
    for (const piece of pieces) emit(wire[kind].piece, { ...part, piece });
    beforeClosing = events.length;
    emit(wire[kind].close, part);
  }
  emit(body.stream_options?.include_usage ? wire.close_with_usage : wire.close, {});

  if (body.stream)
    return { status: 200, isStream: true, chunks: turn.break_off ? events.slice(0, beforeClosing) : events };
  const text = dump(fill(wire.whole, whole));
  return { status: 200, isStream: false, chunks: turn.break_off ? halves(text).slice(0, 1) : [text] };
}

/** @type {(wire: Json, status: number, message: string) => Reply} */
function failure(wire, status, message) {
  const error_type = wire.error_types[status] ?? wire.error_types[status >= 500 ? 500 : 400];
  return { status, isStream: false, chunks: [dump(fill(wire.error, { message, error_type }))] };
}

/** @type {(turns: Turn[], number: number, wire: Json, body: Json) => [Reply, Turn]} */
function respond(turns, number, wire, body) {
  const turn = turns[number - 1];
  if (!turn) {
    const message = `The scripted model ran out of turns: its script has ${turns.length}, and this is request ${number}.`;
    return [failure(wire, 400, message), {}];
  }
  if (turn.raw !== undefined) {
    const { status = 200 } = turn;
    return [{ status, isStream: status === 200 && Boolean(body.stream), chunks: [dump(turn.raw)] }, turn];
  }
  if (turn.error !== undefined || turn.status !== undefined) {
    return [failure(wire, turn.status ?? 500, turn.error ?? "A scripted error."), turn];
  }
  return [answer(wire, turn, number, body), turn];
}

/** @type {(turn: string | Turn) => Turn} */
function checked(turn) {
  if (typeof turn === "string") return { text: turn };
  const unknown = Object.keys(turn).find((key) => !TURN_KEYS.includes(key));
  if (unknown) throw new Error(`A turn has no "${unknown}". It takes ${TURN_KEYS.join(", ")}.`);
  const stops = Object.keys(FORMATS[0].stops);
  if (!stops.includes(turn.stop ?? "end")) throw new Error(`A turn's "stop" is one of ${stops.join(", ")}.`);
  if (turn.tool_calls?.some((call) => call.name === undefined)) throw new Error('Each tool call needs a "name".');
  return turn;
}

/** @type {(response: import("node:http").ServerResponse, reply: Reply, turn: Turn) => Promise<void>} */
async function send(response, { status, isStream, chunks }, turn) {
  // A client that is told of the close would take a dropped connection for the end of the reply.
  response.setHeader("connection", turn.break_off ? "keep-alive" : "close");
  response.setHeader("content-type", isStream ? "text/event-stream" : "application/json");
  response.writeHead(status, turn.headers).flushHeaders();
  for (const chunk of chunks) response.write(chunk);
  if (turn.break_off) await sleep(MILLISECONDS_BEFORE_DROP).then(() => response.socket?.end());
  else response.end();
}

/**
 * Listens at `url` until it is closed, and keeps the path, headers and body of each request in `requests`.
 * @param {(string | Turn)[]} script
 * @returns {Promise<{url: string, requests: Received[], close(): Promise<void>}>}
 */
export async function scriptedModel(script) {
  const turns = script.map(checked);
  /** @type {Received[]} */
  const requests = [];
  let asked = 0;

  /** @type {(request: Received) => [Reply, Turn]} */
  function receive(request) {
    requests.push(request);
    const [path = ""] = request.path.split("?");
    const wire = FORMATS.find((each) => path.endsWith(each.path));
    if (!wire) return [failure(FORMATS[0], 404, `The scripted model has no ${path}.`), {}];
    if (!request.body || typeof request.body !== "object" || Array.isArray(request.body)) {
      return [failure(wire, 400, "The request's body is not a JSON object."), {}];
    }
    return respond(turns, ++asked, wire, request.body);
  }

  const server = createServer(async (request, response) => {
    // A client may leave before its request ends.
    const body = await readText(request).then(parse, () => undefined);
    if (body === undefined) return;
    await send(response, ...receive({ path: request.url ?? "", headers: request.headers, body }));
  });
  // A test that fails before it closes the server must still end.
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/**
 * What each provider sends, as templates.
 * @type {[Json, ...Json[]]}
 */
const FORMATS = JSON.parse(`WIRE_FORMATS`);
