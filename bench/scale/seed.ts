// Run as `seed.mjs FOLDER SIZE`, in a process of its own so that its memory is given back. Prints what it seeded.

import { openContext } from "../../server/main/wiring";
import { insertAccount } from "../../server/platform/accounts/change";
import { issueCredential } from "../../server/platform/accounts/credentials";
import { loadConfig } from "../../server/platform/config";
import { atomically } from "../../server/platform/context";
import type { Role } from "../../server/platform/rules/accounts";
import { writeSetting } from "../../server/platform/settings";
import { HEALTH_EVERY_DAYS } from "../../server/release/rules/health/check";
import { Random } from "../random";
import { ENVIRONMENT, PACKAGE_ROOT, verifyInstance } from "../support/data";
import { CURATORS, type Seeded, SIZES, type SizeName, SUBMITTERS } from "./corpus";
import { seedCandidates } from "./seed-candidates";
import { seedInstances } from "./seed-instances";
import { seedSubmissions } from "./seed-submissions";

const [data, name] = process.argv.slice(2) as [string, SizeName];
const size = SIZES[name];
const original = verifyInstance(data, "harness");
const context = openContext(loadConfig({ packageRoot: PACKAGE_ROOT, data, env: ENVIRONMENT }));
context.db.$client.pragma("cache_size = -500000");
const random = new Random(1);

function sessions(role: Role, length: number): string[] {
  return Array.from({ length }, (_, number) => {
    const account = insertAccount(context, { email: `${role}-${number}@example.test`, role, password_hash: "none" });
    return issueCredential(context, account, { kind: "session", name: "bench" }).secret;
  });
}

const candidates = atomically(context, () => seedCandidates(context, random, size));
const instances = atomically(context, () => seedInstances(context, random, size, original));
const seeded: Seeded = atomically(context, () => {
  // A health check builds an instance from scratch, and all would be due at once.
  writeSetting(context, HEALTH_EVERY_DAYS, 0);
  return {
    ...size,
    ...candidates,
    ...instances,
    resolved: seedSubmissions(context, size),
    curators: sessions("curator", CURATORS),
    submitters: sessions("submitter", SUBMITTERS),
  };
});
context.db.$client.close();
console.log(JSON.stringify(seeded));
