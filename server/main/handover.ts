export type ApiHandler = (request: Request) => Promise<Response>;

/** The web server tells the pages their request's nonce in it. */
export const NONCE_HEADER = "x-bugsmith-nonce";

/** And in this the address at which others reach it, for links that leave the site. */
export const ORIGIN_HEADER = "x-bugsmith-origin";

// Next's routes are bundled apart from the command that serves them, so the two share no module, only globals.
const SLOT: unique symbol = Symbol.for("bugsmith.api");
const slots = globalThis as { [SLOT]?: ApiHandler };

export function provideApi(handler: ApiHandler): void {
  slots[SLOT] = handler;
}

export function handleApiRequest(request: Request): Promise<Response> {
  const handler = slots[SLOT];
  if (!handler)
    throw new Error("Start the app with `npm start`, `npm run dev` or `bugsmith serve`, which open its data.");
  return handler(request);
}
