import { onTestFinished } from "vitest";
import { MeteredModel } from "../../server/lab/agents/relay/meter";
import { startRelay } from "../../server/lab/agents/relay/server";
import { DEFAULT_LIMITS } from "../../server/lab/rules/agents/definition";
import { connectModel } from "../../server/platform/models/connect";
import { ledgerFor } from "../../server/platform/models/ledger";
import { Installation } from "../integration/installation";
import { type Script, startModel } from "./model";

export const REAL_KEY = ["real", "key", "0123456789"].join("-");

/** An installation with one model, which a stand-in for this provider serves. */
export async function connectedTo(provider: string, script: Script, more: object = {}) {
  const model = await startModel(script);
  onTestFinished(model.close);
  const app = new Installation();
  const { context, ports } = app.open();
  connectModel(context, { provider, url: model.url, key: REAL_KEY, model: "stand-in", ...more });
  const task = { signal: new AbortController().signal, log() {}, step() {}, ledger: ledgerFor(context, null) };
  return { model, app, context, ports, task };
}

/** The relay of one attempt, in front of that model. `stops` are the errors for which it would end the attempt. */
export async function relayTo(provider: string, script: Script, { limits = {}, ...more }: { limits?: object } = {}) {
  const { model, context, task } = await connectedTo(provider, script, more);
  const connected = context.config.connections.modelFor("solver");
  if (!connected) throw new Error("No model was connected.");
  const metered = new MeteredModel(connected, { ...DEFAULT_LIMITS, ...limits }, 60, task);
  const stops: unknown[] = [];
  const { port, key, close } = await startRelay(metered, (error) => stops.push(error));
  onTestFinished(close);
  const url = `http://127.0.0.1:${port}`;
  const post = (path: string, body: object) =>
    fetch(url + path, { method: "POST", headers: { authorization: `Bearer ${key}` }, body: JSON.stringify(body) });
  return { model, context, metered, stops, url, key, post };
}
