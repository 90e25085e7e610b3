import { JSON_SCHEMA_REGISTRY } from "@orpc/zod/zod4";
import { z } from "zod";

/** It reads on only as fast as the client does, and stops when the client leaves. */
export function streamOf(chunks: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await iterator.return?.()),
  });
}

const streamSchema = z
  .instanceof(ReadableStream)
  .register(JSON_SCHEMA_REGISTRY, { type: "string", contentMediaType: "*/*", not: undefined });

export const streamedSchema = z.object({ headers: z.record(z.string(), z.string()), body: streamSchema });
