import { ORPCError } from "@orpc/server";
import { LIMITS, MEGABYTE, megabytes, occursOver, refuseOversizedJson } from "../../engine/base";
import { streamOf } from "./base";

/** An upload's files, each with its path, and a few fields more. */
const FORM_FIELDS = 2 * LIMITS.importEntries + 100;
/** As in `a[0][b]`. Each level can make an array. */
const FIELD_DEPTH = 4;

function refuse(cause: string): never {
  throw new ORPCError("BAD_REQUEST", { message: `The request is refused: ${cause}.` });
}

function tooLarge(limit: number): never {
  const size = limit < MEGABYTE ? `${limit / 1024} kB` : megabytes(limit);
  throw new ORPCError("PAYLOAD_TOO_LARGE", { message: `The request is over the limit of ${size}.` });
}

function checkFieldNames(names: Iterable<string>): void {
  for (const name of names)
    if (occursOver(FIELD_DEPTH, name, "[")) refuse(`a field's name is nested more than ${FIELD_DEPTH} levels deep`);
}

async function readUpTo(limit: number, { body, headers }: Request): Promise<Buffer> {
  const stated = Number(headers.get("content-length"));
  if (stated > limit) tooLarge(limit);
  // With a stated length this is the only copy. Otherwise it doubles as needed.
  let bytes = Buffer.allocUnsafe(stated || 0);
  let length = 0;
  for (const reader = body?.getReader(); reader; ) {
    const { done, value } = await reader.read();
    if (done) break;
    const needed = length + value.length;
    if (needed > limit) tooLarge(limit);
    if (needed > bytes.length) bytes = Buffer.concat([bytes], Math.min(Math.max(needed, 2 * length), limit));
    bytes.set(value, length);
    length = needed;
  }
  return bytes.subarray(0, length);
}

async function parseForm(bytes: Buffer, type: string, isRpc: boolean): Promise<FormData> {
  const boundary = /boundary="?([^";]+)/i.exec(type)?.[1];
  if (boundary && occursOver(FORM_FIELDS, bytes, `\r\n--${boundary}`)) refuse("it has too many files or fields");
  // A Response would copy a buffer, but takes a stream's chunks as they are.
  const form = await new Response(streamOf([bytes]), { headers: { "content-type": type } }).formData();
  checkFieldNames(form.keys());
  const data = isRpc && form.get("data");
  if (typeof data === "string") refuseOversizedJson(data, refuse);
  return form;
}

/** Parses a request's JSON or form, and refuses one that is too large or too deep before it can cost much. */
export async function parseBody(request: Request, limit: number, isRpc: boolean): Promise<unknown> {
  const type = request.headers.get("content-type") ?? "application/json";
  const bytes = await readUpTo(limit, request);
  if (type.startsWith("multipart/form-data")) return parseForm(bytes, type, isRpc);
  if (bytes.length === 0) return undefined;
  const text = new TextDecoder().decode(bytes);
  if (type.startsWith("application/x-www-form-urlencoded")) {
    if (occursOver(FORM_FIELDS, text, "&")) refuse("it has too many fields");
    const fields = new URLSearchParams(text);
    checkFieldNames(fields.keys());
    return fields;
  }
  // What takes no input ignores it, and what does says that it wants an object.
  if (!type.startsWith("application/json")) return text;
  refuseOversizedJson(text, refuse);
  return JSON.parse(text);
}

/** Files count at any size, since a small archive can unpack to a large one. */
export function isUpload({ headers }: Request): boolean {
  return (
    headers.get("content-type")?.startsWith("multipart/") ||
    headers.has("transfer-encoding") ||
    Number(headers.get("content-length")) > MEGABYTE
  );
}

interface Waiter {
  sender: string;
  admit(): void;
}

/** Uploads are held in memory, so they take turns. A sender has one turn at a time, so a slow one can't block the rest. */
export class UploadLine {
  private readonly sending = new Set<string>();
  private readonly waiting = new Set<Waiter>();

  /** Null if the sender has too many waiting, has waited too long or has left. */
  async inTurn<Result>(sender: string, signal: AbortSignal, upload: () => Promise<Result>): Promise<Result | null> {
    if (!(await this.awaitTurn(sender, signal))) return null;
    try {
      return await upload();
    } finally {
      this.sending.delete(sender);
      this.admitNext();
    }
  }

  private async awaitTurn(sender: string, signal: AbortSignal): Promise<boolean> {
    if ([...this.waiting].filter((each) => each.sender === sender).length >= LIMITS.uploadsWaiting) return false;
    return new Promise((resolve) => {
      const end = (isAdmitted: boolean): void => {
        clearTimeout(timer);
        this.waiting.delete(waiter);
        resolve(isAdmitted);
      };
      const waiter = { sender, admit: () => end(true) };
      const timer = setTimeout(() => end(false), LIMITS.uploadWaitSeconds * 1000);
      signal.addEventListener("abort", () => end(false), { once: true });
      this.waiting.add(waiter);
      this.admitNext();
    });
  }

  private admitNext(): void {
    for (const { sender, admit } of this.waiting) {
      if (this.sending.size >= LIMITS.uploadsAtOnce) return;
      if (this.sending.has(sender)) continue;
      this.sending.add(sender);
      admit();
    }
  }
}
