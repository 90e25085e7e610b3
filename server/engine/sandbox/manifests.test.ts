import { describe, expect, it } from "vitest";
import { temporaryFolder } from "../../../e2e/support/cli";
import { writeFiles } from "../../../e2e/support/repositories";
import { digestOf } from "./manifests";

const uvLock = (own: string, idna: string) => `[[package]]
name = "agent"
version = "${own}"
source = { editable = "." }
dependencies = [{ name = "idna" }]
[[package]]
name = "idna"
version = "${idna}"
source = { registry = "https://pypi.org/simple" }
`;
const npmLock = (version: string, ms: string) =>
  JSON.stringify({ version, packages: { "": { version }, "libs/a": { version }, "node_modules/ms": { version: ms } } });
const manifest = (version: string, ms: string) =>
  JSON.stringify({ version, scripts: { build: version }, dependencies: { ms } });
const pyproject = (version: string, uv: string) =>
  `[project]\nname = "agent"\nversion = "${version}"\n[tool.uv]\nenvironments = ["${uv}"]\n`;

describe.each([
  ["python", "uv.lock", uvLock],
  ["python", "pyproject.toml", pyproject],
  ["node", "package-lock.json", npmLock],
  ["node", "libs/a/package.json", manifest],
] as const)("for %s, %s", (language, path, textOf) => {
  const digest = (text: string) => digestOf(language, writeFiles(temporaryFolder(), { [path]: text }), [path]);

  it("counts what is installed, and not the project's own version", async () => {
    expect(await digest(textOf("2", "3.4"))).toBe(await digest(textOf("1", "3.4")));
    expect(await digest(textOf("1", "3.5"))).not.toBe(await digest(textOf("1", "3.4")));
  });

  it("counts all of a text that is malformed", async () => {
    expect(await digest("{ [ a")).not.toBe(await digest("{ [ b"));
  });
});
