import { describe, expect, it } from "vitest";
import { repositoryRecipe } from "../runners/list";
import { renderDockerfile } from "./dockerfile";
import { officialImage } from "./list";

const AS_OF = "2025-03-02T00:00:00Z";

const treeOf = (files) => ({ paths: new Set(Object.keys(files)), read: async (path) => files[path] });
const planner =
  (language, usualTests) =>
  (files, { tests = usualTests, fix = {}, asOf = AS_OF } = {}) =>
    repositoryRecipe(language, { before: treeOf(files), after: treeOf({ ...files, ...fix, ...tests }), tests, asOf });
const commandsOf = ({ steps }) => steps.map(({ run }) => run).join("\n");
const sharedPart = (recipe) => renderDockerfile(recipe).split("# The buggy code")[0];
const workflow = (...steps) => ({ ".github/workflows/ci.yml": JSON.stringify({ jobs: { check: { steps } } }) });

describe("Go", () => {
  const plan = planner("go", { "loop/a_test.go": "package loop" });
  const setUp = (version) => workflow({ uses: "actions/setup-go@v5", with: { "go-version": version } });

  it.each([
    ["the go line", { "go.mod": "go 1.22.3" }, "1.22"],
    ["the toolchain line", { "go.mod": "go 1.21\ntoolchain go1.23.4", ...setUp("1.22") }, "1.23"],
    ["CI", { "go.mod": "go 1.21", ...setUp("^1.22.x") }, "1.22"],
    ["the go line, where CI's is older", { "go.mod": "go 1.23", ...setUp("1.21") }, "1.23"],
    ["the day, where CI says stable", { "go.mod": "go 1.21", ...setUp("stable") }, "1.24"],
    ["the day", { "go.mod": "module a" }, "1.24"],
    ["the oldest image", { "go.mod": "go 1.13" }, "1.20"],
    ["go.work", { "go.mod": "go 1.21", "go.work": "go 1.23" }, "1.23"],
  ])("takes its version from %s", async (_, files, version) => {
    expect(officialImage((await plan(files)).toolchain)).toBe(`docker.io/library/golang:${version}-bookworm`);
  });

  it("starts in the tests' module, and downloads from its manifests alone", async () => {
    const recipe = await plan({ "go.mod": "", "loop/go.mod": "", "loop/go.sum": "", "loop/a.go": "" });
    expect(recipe.test_folders).toEqual([{ folder: "loop", test_command: "GOPROXY=off ../../env/go test -vet=off" }]);
    expect(recipe.steps[1].needs).toEqual(["loop/go.mod", "loop/go.sum"]);
  });

  it("also needs the manifest of a module that a folder replaces", async () => {
    const recipe = await plan({ "go.mod": "", "loop/go.mod": "replace a.io/top => ../" });
    expect(recipe.steps[1].needs).toEqual(["go.mod", "loop/go.mod"]);
  });

  it("downloads what the fix adds, after the shared layers", async () => {
    const files = { "go.mod": "require a.io/x v1.0.0" };
    const fix = { "go.mod": "require (\n\ta.io/x v1.1.0\n\tb.io/y v2.0.0 // indirect\n\t$(id) v1\n)" };
    const recipe = await plan(files, { fix });
    expect(commandsOf(recipe)).toContain("mod download a.io/x@v1.1.0 b.io/y@v2.0.0)");
    expect(sharedPart(recipe)).toBe(sharedPart(await plan(files)));
  });

  it("downloads no code of a later release of the repository's own modules", async () => {
    const files = {
      "go.mod": "module a.io/top",
      "go.work": "use (\n.\n./loop\n)",
      "loop/go.mod": "require a.io/top v1.0.0",
    };
    const fix = {
      "loop/go.mod": "require a.io/top v1.0.1\nrequire b.io/y v1.0.0",
      "loop/go.sum": "a.io/top v1.0.1 h1:x",
    };
    const commands = commandsOf(await plan(files, { fix }));
    expect(commands.match(/mod download \w.*/g)).toEqual(["mod download b.io/y@v1.0.0 \\"]);
    expect(commands).toContain("list -m -e a.io/top@v1.0.1");
  });

  it("reads a build line of brackets that never close", async () => {
    const tests = { "a_test.go": `//go:build slow && ${"!(".repeat(400_000)}` };
    expect((await plan({ "go.mod": "" }, { tests })).test_command).toMatch(/ -tags=slow$/);
  });

  it("downloads nothing for a vendored module", async () => {
    expect(commandsOf(await plan({ "go.mod": "", "vendor/modules.txt": "" }))).not.toContain("download");
  });

  it("gives the tags that the test asks for, and those that CI always gives", async () => {
    const ci = workflow({ run: "go test -tags=fts,slow ./a\ngo test -race -tags fts ./..." });
    const tests = { "a_test.go": "//go:build linux && integration && !short\n" };
    expect((await plan({ "go.mod": "", ...ci }, { tests })).test_command).toMatch(/ -tags=fts,integration$/);
  });

  it("refuses a test outside any module", async () => {
    await expect(plan({})).rejects.toThrow("No folder above loop/a_test.go has a go.mod");
  });
});

describe("Rust", () => {
  const plan = planner("rust", { "tests/a.rs": "" });
  const PACKAGE = '[package]\nname = "loop"\n';
  const LOCKED = { "Cargo.toml": `${PACKAGE}[features]\nfast = []\nhttp = []`, "Cargo.lock": "", "src/lib.rs": "" };

  it.each([
    ["the day", {}, "1.85"],
    ["rust-toolchain.toml", { "rust-toolchain.toml": '[toolchain]\nchannel = "1.81.0"' }, "1.81"],
    ["rust-toolchain", { "rust-toolchain": "1.75\n" }, "1.75"],
    ["an action's ref", workflow({ uses: "dtolnay/rust-toolchain@1.80" }, { run: "cargo test" }), "1.80"],
    ["an action's input", workflow({ uses: "actions-rs/toolchain@v1", with: { toolchain: "1.78" } }), "1.78"],
    [
      "the day, and not an action's own version",
      workflow({ uses: "actions-rust-lang/setup-rust-toolchain@v1.10.1" }, { run: "cargo test" }),
      "1.85",
    ],
    ["rust-version", { "rust-toolchain": "1.75", "Cargo.toml": `${PACKAGE}rust-version = "1.82"` }, "1.82"],
    ["the oldest image", { "rust-toolchain": "1.40.0" }, "1.70"],
  ])("takes its version from %s", async (_, files, version) => {
    expect((await plan({ ...LOCKED, ...files })).toolchain.version).toBe(version);
  });

  it("resolves as of the day only where there is no lockfile", async () => {
    const unlocked = await plan({ "Cargo.toml": PACKAGE });
    expect(unlocked).toMatchObject({ toolchain: { version: "1.95" }, own_paths: ["Cargo.lock"] });
    expect(commandsOf(unlocked)).toContain(`lock-as-of.sh ${AS_OF}`);
    expect(commandsOf(await plan(LOCKED))).not.toContain(AS_OF);
  });

  it.each([
    ["cargo test --all-features", "", " --all-features"],
    ['cargo nextest run --features "http unknown"', "", " --features=http"],
    ["cargo test -p other --features http", "", ""],
    ["cargo test", '#![cfg(all(feature = "fast", unix))]', " --features=fast"],
    ["cargo test", '#![cfg(not(feature = "fast"))]', ""],
  ])("chooses features where CI runs `%s` and the test says `%s`", async (run, source, options) => {
    const recipe = await plan({ ...LOCKED, ...workflow({ run }) }, { tests: { "tests/a.rs": source } });
    expect(recipe.test_command).toBe(`../env/cargo test${options} --offline`);
  });

  it("uses the workspace's lockfile, and shares its layers between commits that differ in code", async () => {
    const files = { "Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": PACKAGE, "a/src/lib.rs": "" };
    const recipe = await plan(files, { tests: { "a/tests/a.rs": "" } });
    expect(recipe.steps[2].needs).toEqual(["Cargo.toml", "a/Cargo.toml", "Cargo.lock"]);
    const later = await plan({ ...files, "a/src/more.rs": "" }, { tests: { "a/tests/b.rs": "" } });
    expect(sharedPart(later)).toBe(sharedPart(recipe));
  });

  it("refuses a test that is in a workspace but in none of its packages", async () => {
    await expect(plan({ "Cargo.toml": "[workspace]" })).rejects.toThrow("tests/a.rs is in no package");
  });

  it("takes a dependency for a feature only where cargo does", async () => {
    const manifest = `${PACKAGE}[features]\nweb = ["dep:url"]\n[dependencies]\nserde = "1"
hex = { version = "1", optional = true }\nurl = { version = "1", optional = true }`;
    const ci = workflow({ run: "cargo test --workspace --features serde,hex,url" });
    expect((await plan({ "Cargo.toml": manifest, ...ci })).test_command).toContain(" --features=hex ");
  });

  const crate = (name, version) =>
    `[[package]]\nname = "${name}"\nversion = "${version}"\nchecksum = "${name}${version}"\n`;

  it("fetches no later release of the repository's own crates", async () => {
    const example = (version) => ({
      "demo/Cargo.toml": `[package]\nname = "demo"\n[dependencies]\nloop = "${version}"`,
    });
    const files = { "Cargo.toml": PACKAGE, ...example("0.4") };
    expect(commandsOf(await plan(files, { fix: example("0.5") }))).not.toContain("prefetch");
    const fix = { "Cargo.lock": crate("loop", "0.5.0") + crate("hex", "0.4.0") };
    const { steps } = await plan({ ...files, "Cargo.lock": crate("loop", "0.4.0") }, { fix });
    expect(steps.at(-1).run.match(/package = "\w+"/g)).toEqual(['package = "hex"']);
  });

  it("resolves nothing anew where the fix starts to use a crate that was already locked", async () => {
    const lock = (needs) =>
      `${crate("hex", "0.4.0")}[[package]]\nname = "loop"\nversion = "1"\ndependencies = [${needs}]`;
    const fix = { "Cargo.toml": `${PACKAGE}[dependencies]\nhex = "0.4"`, "Cargo.lock": lock('"hex"') };
    expect(commandsOf(await plan({ ...LOCKED, "Cargo.lock": lock("") }, { fix }))).not.toContain("prefetch");
  });

  it("gives the tests a dev-dependency that the fix adds", async () => {
    const fix = { "Cargo.toml": `${PACKAGE}[dev-dependencies]\nhex = { version = "0.4", features = ["serde"] }` };
    const recipe = await plan({ "Cargo.toml": PACKAGE }, { fix });
    expect(recipe.test_command).toContain("add --offline --quiet --dev --features=serde -- hex@0.4 &&");
    expect(recipe.steps.at(-1).run).toContain('package = "hex"');
  });
});

describe("Java", () => {
  const plan = planner("java", { "src/test/java/a/ATest.java": "package a;" });
  const pom = (content = "") => `<?xml version="1.0"?>\n<project>${content}</project>`;
  const property = (name, value) => `<properties><${name}>${value}</${name}></properties>`;
  const compiler = `<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId>
    <configuration><release>\${level}</release></configuration></plugin></plugins></build>`;
  const setUp = (version) => workflow({ uses: "actions/setup-java@v4", with: { "java-version": version } });

  it.each([
    ["the day", { "pom.xml": pom() }, "21"],
    ["the source level", { "pom.xml": pom(property("maven.compiler.source", "1.8")) }, "8"],
    ["release, which 8 lacks", { "pom.xml": pom(property("maven.compiler.release", "8")) }, "11"],
    ["the plugin's setting, rounded up", { "pom.xml": pom(property("level", "14") + compiler) }, "17"],
    ["CI", { "pom.xml": pom(property("java.version", "11")), ...setUp("17.0.2") }, "17"],
    ["the pom, where CI's is older", { "pom.xml": pom(property("java.version", "21")), ...setUp("17") }, "21"],
  ])("takes its version from %s", async (_, files, version) => {
    expect(officialImage((await plan(files)).toolchain)).toBe(`docker.io/library/maven:3.9-eclipse-temurin-${version}`);
  });

  const parentWith = (version) =>
    pom(`<artifactId>top</artifactId><modules><module>core</module></modules>${property("text", version)}`);
  const REACTOR = {
    "java/pom.xml": parentWith("1.0"),
    "java/core/pom.xml": pom(`<parent><artifactId>top</artifactId></parent><artifactId>core</artifactId>
      <dependencies><dependency><artifactId>text</artifactId><version>\${text}</version></dependency></dependencies>`),
  };
  const tests = { "java/core/src/test/java/ATest.java": "" };

  it("builds a module with those that it needs, from the top of its build", async () => {
    const recipe = await plan(REACTOR, { tests });
    expect(recipe.test_folders).toEqual([
      { folder: "java", test_command: "../../env/mvn -pl core -am --offline test" },
    ]);
    expect(commandsOf(recipe)).not.toContain("prefetch");
  });

  it("downloads a version that the fix sets in a parent's property", async () => {
    const recipe = await plan(REACTOR, { tests, fix: { "java/pom.xml": parentWith("2.0") } });
    expect(commandsOf(recipe)).toContain("<artifactId>text</artifactId><version>2.0</version>");
  });

  const named = (group, artifact) => `<groupId>${group}</groupId><artifactId>${artifact}</artifactId>`;
  const needing = (name, version) =>
    `<dependencies><dependency>${name}<version>${version}</version></dependency></dependencies>`;

  it("downloads no later release of the project for a module outside its build", async () => {
    const demo = (version) => ({ "demo/pom.xml": pom(named("a", "demo") + needing(named("a", "loop"), version)) });
    const options = { tests: { "demo/src/test/java/ATest.java": "" }, fix: demo("1.1") };
    const recipe = await plan({ "pom.xml": pom(named("a", "loop")), ...demo("1.0") }, options);
    expect(commandsOf(recipe)).not.toContain("<version>1.1</version>");
  });

  it("downloads another group's artifact that has the name of a module", async () => {
    const fix = { "pom.xml": pom(named("a", "core") + needing(named("b", "core"), "3")) };
    expect(commandsOf(await plan({ "pom.xml": pom(named("a", "core")) }, { fix }))).toContain(named("b", "core"));
  });

  it("says what it can't build", async () => {
    await expect(plan({ "build.gradle": "" })).rejects.toThrow("has a pom.xml");
    await expect(plan({ "pom.xml": "<project>" })).rejects.toThrow("The project's pom.xml can't be read");
  });
});
