import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { CouldNotRun } from "../base/errors";
import type { AddressRule } from "../ports/places";
import { fetch } from "./http";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** Connect to these and to no others, as the name may resolve differently the next time. */
export async function addressesWithin(rule: AddressRule, url: URL): Promise<LookupAddress[]> {
  const addresses = await lookup(url.hostname.replace(/^\[|\]$/g, ""), { all: true }).catch(() => {
    throw new CouldNotRun("network", `${url.hostname} can't be resolved, so it is not known to be public.`);
  });
  if (/^https?:$/.test(url.protocol) && addresses.every(({ address }) => rule(address))) return addresses;
  throw new CouldNotRun("bad_input", `${url.host} is not a public address, and only an admin can name such a one.`);
}

/** As `fetch`, with the rule applied to each redirect too. */
export async function fetchWithin(rule: AddressRule, address: string, init: RequestInit): Promise<Response> {
  let url = new URL(address);
  for (let hops = 0; ; hops++) {
    const response = await fetch(url, { ...init, redirect: "manual" }, await addressesWithin(rule, url));
    const location = response.headers.get("location");
    if (!location || !REDIRECTS.includes(response.status) || hops === MOST_REDIRECTS) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
}
