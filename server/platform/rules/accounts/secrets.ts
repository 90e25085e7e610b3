import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { sha256 } from "../../../engine/base";

/** One of OWASP's settings for scrypt. Each hash names its own, so this can be raised. */
const COST = [2 ** 15, 8, 3];
const KEY_BYTES = 32;

function derive(password: string, salt: string, [N = 0, r = 0, p]: readonly number[]): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // One password can be typed as different code points on different keyboards.
    scrypt(password.normalize("NFKC"), salt, KEY_BYTES, { N, r, p, maxmem: 256 * N * r }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return ["scrypt", COST.join(), salt, (await derive(password, salt, COST)).toString("hex")].join("$");
}

/** With no hash it takes just as long, so the time doesn't tell whether an account exists. */
export async function passwordMatches(password: string, hash: string | undefined): Promise<boolean> {
  const [, cost = COST.join(), salt = "", key] = hash?.split("$") ?? [];
  const derived = await derive(password, salt, cost.split(",").map(Number));
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, "hex"));
}

/** It is too random to guess, so a quick hash is enough to store. */
export function newSecret(kind: string): { secret: string; secret_hash: string } {
  const secret = `bugsmith_${kind}_${randomBytes(32).toString("hex")}`;
  return { secret, secret_hash: sha256(secret) };
}
