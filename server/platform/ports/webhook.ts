export interface Webhook {
  /** Signs and posts an event. Gives why it was not accepted, in words that hold no secret, or null. */
  send(event: { id: string; body: string }, signal: AbortSignal): Promise<string | null>;
}
