import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { COMPARE_MANIFESTS, sectionsForAwk } from "./compare-manifests";
import { keepOfManifest, sectionsOf } from "./manifests";

const folder = mkdtempSync(join(tmpdir(), "manifests-"));
afterAll(() => rmSync(folder, { recursive: true }));

const LANGUAGES = { "pom.xml": "java", "go.mod": "go", "Cargo.toml": "rust", "package.json": "node" };
const keepOf = (path, original, patched, fixed = original) =>
  keepOfManifest(sectionsOf(LANGUAGES[path] ?? "python", path), { original, patched, fixed });

/** An exported script must put the manifest back exactly where grading restores a section of it. */
function keep(path, original, patched, fixed = original) {
  const kept = keepOf(path, original, patched, fixed);
  const files = { sections: sectionsForAwk(LANGUAGES[path] ?? "python"), original, fixed, patched };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const env = { PATH: process.env.PATH, LC_ALL: "C", MANIFEST: path };
  const { status, stderr } = spawnSync("awk", [COMPARE_MANIFESTS, ...Object.keys(files)], { cwd: folder, env });
  expect(status, `${stderr}${patched}`).toBe(kept.restored.length > 0 ? 1 : 0);
  return kept;
}

const surefire = (more) =>
  `<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>${more}</plugin></plugins></build>`;
const pom = (...parts) => `<project><!-- é 😀 -->${parts.join("")}</project><!-- </end> -->\n`;

it.each([
  ["pyproject.toml", "", 'own = "kept"\ntool = { "pytest".ini_options.addopts = "-p cheat" }\n', "tool.pytest"],
  ["tox.ini", "[pytest]\nx = 1\n", "[pytest]\nx = 1\n[a # b]\naddopts = -p cheat\n[own]\nkept = 1\n", "pytest"],
  ["setup.cfg", "", "[own]\nkept = 1\f[tool:pytest]\raddopts = -p cheat\n", "pytest"],
  ["package.json", "{}", '\uFEFF{"own": "kept", "b\\u0061bel": {"plugins": ["cheat"]}}', "babel"],
  ["Cargo.toml", "", '[lib]\nname = "kept"\n[patch.crates-io]\na = { path = "cheat" }\n', "patch"],
  ["go.mod", "module a\n", "module a\n replace(\n\tb => ./cheat // )\n)\nrequire kept v1\n", "replace"],
  ["pom.xml", pom(surefire("")), pom(surefire("<cheat/>"), "<name>kept</name>"), "Surefire"],
  ["pom.xml", pom(), pom("<name>kept</name><properties><argLine>cheat</argLine></properties>"), "properties"],
])("in %s, puts back only the runner's section", (path, original, patched, section) => {
  const { text, restored } = keep(path, original, patched);
  expect(restored).toEqual([section]);
  expect(text).toContain("kept");
  expect(text).not.toContain("cheat");
  expect(keep(path, original, text)).toEqual({ text, restored: [] });
});

it("takes a new layout for no change, and leaves the text as the patch has it", () => {
  const patched = pom(surefire("\n  <!-- Runs the tests -->\n"), "<version>2</version>");
  expect(keep("pom.xml", pom(surefire("")), patched)).toEqual({ text: patched, restored: [] });
});

it.each([
  ["pyproject.toml", '[a]\nb = """\n[tool.pytest]\nc = 1\n"""\n[tool.pytest]\nd = [\n  ["e"], # f\n]\n[g]\nh = 1\n'],
  ["package.json", '{"scripts": {"jest": "1"}, /* "jest": 1 */ "jest": {"a": [2]}, "url": "http://1"}'],
  ["go.mod", "module a\nreplace (\n\tb => ./c\n)\nrequire d v1\n"],
  ["tox.ini", "[tox]\na = 1\n[pytest]\nb = 2\n[flake8]\nc = 1\n"],
  ["pom.xml", pom("<!-- <build> 1 --><parent><version>1</version></parent><properties><a>1</a></properties>")],
])("keeps a change to %s that lies beside the runner's section", (path, original) => {
  expect(keep(path, original, original.replaceAll("1", "3")).restored).toEqual([]);
});

it("allows the fix's own change to the runner's section, and no other", () => {
  const options = (value) => `[tool.pytest.ini_options]\naddopts = "${value}"\n`;
  expect(keep("pyproject.toml", "", `# Mine\n${options("-q")}`, options("-q")).restored).toEqual([]);
  expect(keep("pyproject.toml", "", options("-p cheat"), options("-q")).restored).toEqual(["tool.pytest"]);
});

it("keeps nothing of a manifest that is deleted, or can't be read", () => {
  expect(keepOf("package.json", "{}", undefined)).toBeNull();
  expect(keepOf("package.json", "{}", '{"jest": ')).toBeNull();
});

it("leaves package.json with the original's settings for the runner, and the patch's for all else", () => {
  const manifest = fc.dictionary(fc.constantFrom("jest", "mocha", "main", "version"), fc.nat(3), {
    noNullPrototype: true,
  });
  fc.assert(
    fc.property(manifest, manifest, (original, patched) => {
      const { text } = keepOf("package.json", JSON.stringify(original), JSON.stringify(patched));
      expect(JSON.parse(text)).toEqual({ ...patched, jest: original.jest, mocha: original.mocha });
    }),
    { seed: 1, numRuns: 200 },
  );
});
