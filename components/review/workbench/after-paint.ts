import type { QueryFunctionContext } from "@tanstack/react-query";

/** Long enough for an instance that was just opened to be painted. */
export const PAINT_MS = 50;

interface Fetches {
  queryFn(context: QueryFunctionContext): unknown;
}

/** A query that shows what it has before it asks again, since even starting a request holds up the frame. */
export function afterPaint<Options extends Fetches>(options: Options): Options {
  return {
    ...options,
    async queryFn(context) {
      const isShown = context.client.getQueryData(context.queryKey) !== undefined;
      if (isShown) await new Promise((resolve) => setTimeout(resolve, PAINT_MS));
      return options.queryFn(context);
    },
  };
}
