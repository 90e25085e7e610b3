import { sha256 } from "../../../engine/base";

export interface RedisSettings {
  url: string;
  /** Installations with different tokens can share a Redis. */
  token: string;
  /** After an upgrade, what the earlier build left in Redis must not be read. */
  build: string;
}

export const prefixOf = ({ token, build }: RedisSettings): string => `bugsmith-${sha256(token + build).slice(0, 12)}`;

/** The server keeps this key alive, so that a worker can tell its Redis and database from any other. */
export const serverMarkOf = (settings: RedisSettings): string => `${prefixOf(settings)}:server`;

export function describeRedisTrouble(error: Error): string {
  if (/^(WRONGPASS|NOAUTH)\b/.test(error.message)) return "Redis refuses the password in BUGSMITH_REDIS_URL.";
  return error.message || String((error as NodeJS.ErrnoException).code);
}
