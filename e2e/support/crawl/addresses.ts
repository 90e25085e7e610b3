import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type AnyProcedure, isProcedure } from "@orpc/server";
import { z } from "zod";
import { router } from "../../../server/main/router";
import type { Context } from "../../../server/platform/context";
import { PACKAGE_ROOT } from "../cli";

type Input = Record<string, unknown>;
/** Real values, by the name of the parameter that takes them. */
export type Values = Record<string, unknown[]>;

export function proceduresOf(branch: object, path: string[] = []): [string, AnyProcedure][] {
  if (isProcedure(branch)) return [[path.join("."), branch]];
  return Object.entries(branch).flatMap(([name, child]) => proceduresOf(child, [...path, name]));
}

export function valuesIn({ db, config }: Context): Values {
  const column = (query: string) => db.$client.prepare(query).pluck().all();
  const instances = column("select id from instances");
  const releases = column("select name from releases");
  const [most] = column("select max(id) from predictions") as number[];
  const numbers = Array.from({ length: most }, (_none, index) => index + 1);
  const files = readdirSync(join(config.dataDir, "blobs"), { recursive: true, encoding: "utf8" });
  return {
    id: [...instances, ...column("select id from candidates"), ...numbers],
    instance: instances,
    chosen: instances,
    name: [...releases, ...column("select distinct name from submissions where control is null")],
    release: releases,
    hash: files.map((path) => basename(path)).filter((name) => /^[0-9a-f]{64}$/.test(name)),
    verification: column("select id from verifications"),
    version: column("select hash from versions"),
    repo: column("select distinct content ->> '$.repo' from versions"),
    component: ["tools"],
    language: ["javascript"],
    source_kind: column("select distinct content ->> '$.source.kind' from versions"),
    email: column("select email from accounts"),
    agent_safe: [true],
    private: [true],
    ...Object.fromEntries(
      ["system", "a", "b", "highlight"].map((key) => [key, column("select distinct name from submissions")]),
    ),
    repo_size: ["under-500"],
    patch_size: ["1-10"],
    had_tests: ["yes"],
    hardened: ["no"],
    q: ["e"],
    text: ["e"],
    index: [-1],
    offset: [0],
  };
}

// biome-ignore lint/suspicious/noExplicitAny: JSON Schema
function choicesOf(schema: any): unknown[] {
  if (schema.enum) return schema.enum;
  if (schema.const !== undefined) return [schema.const];
  if (schema.type === "boolean") return [true, false];
  if (schema.items) return choicesOf(schema.items);
  return (schema.anyOf ?? []).flatMap(choicesOf);
}

const product = (lists: [string, unknown[]][], start: Input[]) =>
  lists.reduce(
    (all, [name, values]) => all.flatMap((input) => values.map((one) => ({ ...input, [name]: one }))),
    start,
  );

/** These choose what is written, so every combination of them is tried. Other parameters only choose rows. */
const FORMS = ["format", "archive"];

export interface Operation {
  name: string;
  paths: string[];
  /** Its parameters for which there is no value to try. */
  untried: string[];
}

/** Every GET operation in the router, with every real value that its parameters take. */
export function operationsWith(values: Values): Operation[] {
  return proceduresOf(router).flatMap(([name, { "~orpc": procedure }]) => {
    if (procedure.route.method !== "GET") return [];
    const input = procedure.inputSchema ?? z.object({});
    const schema = (input instanceof z.ZodOptional ? input.unwrap() : input) as z.ZodObject;
    const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
    const lists = Object.entries(properties).map(([key, property]): [string, unknown[]] => {
      const known = choicesOf(property).length > 0 ? choicesOf(property) : values[key];
      return [
        key,
        (known ?? []).filter((one) => [one, String(one)].some((as) => schema.shape[key].safeParse(as).success)),
      ];
    });
    const needed = product(
      lists.filter(([key]) => required.includes(key)),
      [{}],
    );
    const optional = lists.filter(([key]) => !required.includes(key));
    const forms = product(
      optional.filter(([key]) => FORMS.includes(key)).map(([key, list]) => [key, [undefined, ...list]]),
      needed,
    );
    const narrowed = optional.flatMap((list) => (FORMS.includes(list[0]) ? [] : product([list], forms)));
    const inputs = [...forms, ...narrowed];
    return {
      name,
      paths: inputs.map((input) => pathOf(procedure.route.path as string, input)),
      untried: lists.flatMap(([key, list]) => (list.length === 0 ? key : [])),
    };
  });
}

function pathOf(route: string, input: Input) {
  const rest = new Map(Object.entries(input).flatMap(([key, one]) => (one === undefined ? [] : [[key, String(one)]])));
  const path = route.replace(/\{\+?(\w+)\}/g, (_whole, key) => {
    const value = rest.get(key) ?? "";
    rest.delete(key);
    return encodeURIComponent(value);
  });
  return `/api/v1${path}${rest.size > 0 ? `?${new URLSearchParams([...rest])}` : ""}`;
}

export function pageFolders() {
  return readdirSync(join(PACKAGE_ROOT, "app"), { recursive: true, encoding: "utf8" })
    .filter((path) => /(^|\/)(page|route)\.\w+$/.test(path))
    .map((path) => dirname(`/${path}`))
    .filter((folder) => folder !== "/api/[[...path]]");
}

/** A page's addresses, with every real value in the place of each parameter. */
export function pagesOf(folder: string, values: Values): string[] {
  const [whole, key] = /\[+\.*(\w+)\]+/.exec(folder) ?? [];
  if (!whole) return [folder];
  if (!values[key]) throw new Error(`The crawl has no value for ${whole} in ${folder}.`);
  return values[key].flatMap((one) => pagesOf(folder.replace(whole, encodeURIComponent(String(one))), values));
}
