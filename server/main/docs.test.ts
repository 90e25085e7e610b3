import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { expect, it } from "vitest";
import { loadConfig } from "../platform/config";
import { createProgram } from "./cli/program";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".md"))
    .map((path) => join("docs", path)),
];

const proseOf = (page: string): string => readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```$/gms, "");
const matchesIn = (page: string, pattern: RegExp): string[] =>
  [...proseOf(page).matchAll(pattern)].map((match) => match[1] as string);
const codeIn = (page: string): string[] => matchesIn(page, /`([^`]+)`/g);

/** As GitHub names them. */
const anchorsOf = (page: string): string[] =>
  matchesIn(page, /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function linksIn(page: string): { file: string; anchor?: string }[] {
  return matchesIn(page, /\]\((?!https?:)([^)]+)\)/g).map((link) => {
    const [path, anchor] = link.split("#");
    return { file: path ? join(dirname(page), path) : page, anchor };
  });
}

function commandsUnder(parent: Command): string[] {
  return parent.commands.flatMap((command) =>
    command.commands.length === 0 ? command.name() : commandsUnder(command).map((name) => `${command.name()} ${name}`),
  );
}

it.each(PAGES)("has no broken link in %s", (page) => {
  const broken = linksIn(page).filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

it.each(PAGES)("names no file of the project that is missing in %s", (page) => {
  const paths = codeIn(page).filter((code) => /^(server|components|db|e2e)\/[\w./-]+$/.test(code));
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

it("links to every page from the README", () => {
  const linked = linksIn("README.md").map(({ file }) => file);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});

it("names every setting, and no other", () => {
  const settings = loadConfig({ packageRoot: ROOT, env: {} }).inForce.map(({ name }) => name);
  const named = codeIn("docs/settings.md").filter((code) => /^(BUGSMITH|GITHUB|HF)_\w+$/.test(code));
  expect(new Set(named)).toEqual(new Set(settings));
});

it("lists the commands in groups that can be taken in at a glance", () => {
  const groups = createProgram(ROOT).helpInformation().split("\n\n").slice(3);
  expect(groups.map((group) => group.split(":")[0])).toEqual(expect.arrayContaining(["Collect", "Curate", "Publish"]));
  for (const group of groups) expect(group.match(/^ {2}\S/gm).length).toBeLessThan(15);
});

it("names every command", () => {
  const commands = commandsUnder(createProgram(ROOT));
  // A default subcommand stands in brackets.
  const named = codeIn("docs/formats/cli-and-api.md").map((code) => `${code.replace(/[[\]]/g, "")} `);
  expect(commands).toContain("user token add");
  expect(commands.filter((command) => !named.some((code) => code.startsWith(`${command} `)))).toEqual([]);
});
