import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { renderDockerfile } from "../../server/engine/languages/dockerfile";
import { environmentOf, revisedRecipe } from "../../server/reproduce/rules/recipe";
import { Installation } from "../integration/installation";
import { assembled } from "../support/assembled";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { expectOnlyTheBaseCommit, inImage } from "../support/exported-images";
import { nodeBugRepository, temporaryFile } from "../support/repositories";

const app = new Installation(WITH_ENGINE);
const { ports } = app.open();
const missing = missingEngine("node") ?? missingEngine("python");
const idOf = (name: string) => `test__${name}-${process.pid}`;

async function build(context, ...rows) {
  context.onTestFinished(() => void askEngine("rmi", ...rows.map(({ image }) => image)));
  return app.run("images", temporaryFile("release.jsonl", rows.map((row) => JSON.stringify(row)).join("\n")));
}

test.concurrent.for([
  { kind: "npm", package: "@babel/code-frame", buggy: "7.24.2", fixed: "7.24.6", file: "a.test.js" },
  { kind: "pypi", package: "idna", buggy: "3.6", fixed: "3.7", file: "test_a.py" },
])("a package of $kind becomes the commit that was verified, or the build stops", async (source, context) => {
  skipIfMissing(context, missing);
  const { file, ...request } = source;
  const { content, rowWith } = await assembled(ports, request, { test: { name: file, content: "\n" } });
  const row = rowWith({ instance_id: idOf(source.kind) });
  const other = rowWith({
    instance_id: idOf(`${source.kind}-other`),
    source: { ...content.source, buggy: source.fixed },
  });

  const { status, json } = await build(context, row, other);
  const result = ({ instance_id }) => json.images.find((image) => image.instance_id === instance_id);
  expect(result(row)).toMatchObject({ state: "done", error: null, image: row.image });
  await expectOnlyTheBaseCommit(row);
  expect(result(other).error).toContain("This is not the code that was verified");
  expect(status).toBe(1);
});

test.concurrent("Dockerfiles by a model and by hand build with a workspace that they carry in parts", async (context) => {
  skipIfMissing(context, missing);
  const noise = randomBytes(70_000).toString("base64");
  const bug = nodeBugRepository("carried", { buggy: { "café noise.txt": noise } });
  const { content, rowWith } = await assembled(ports, { kind: "git", repo: bug.path, fix: bug.fix });
  const recipe = revisedRecipe(content.recipe, {
    ...environmentOf(content.recipe),
    variables: [{ name: "MADE", value: "by a model" }],
    steps: [{ why: "Leave a mark", run: 'echo "$MADE" >/mark' }],
  });
  const byHand = `FROM ${WITH_ENGINE.BUGSMITH_PYTHON_IMAGE}
RUN --mount=type=bind,target=/in tar -tzf /in/workspace.tar.gz ./package.json && echo by hand >/mark
FROM ${WITH_ENGINE.BUGSMITH_PYTHON_IMAGE}
COPY --from=0 /mark /mark
copy workspace.tar.gz \\
  /tmp/
RUN mkdir /testbed && tar -xzf /tmp/workspace.tar.gz -C /testbed
ENTRYPOINT ["false"]`;
  const rows = [
    rowWith({ instance_id: idOf("model"), recipe, dockerfile: renderDockerfile(recipe) }),
    rowWith({ instance_id: idOf("hand"), dockerfile: byHand }),
  ];
  expect(rows[0].dockerfile).toContain("/parts/001");

  const { json, stderr } = await build(context, ...rows);
  expect(json.built, stderr).toBe(2);
  await Promise.all(rows.map(expectOnlyTheBaseCommit));
  expect(await Promise.all(rows.map(({ image }) => inImage(image, "cat /mark *noise.txt")))).toEqual([
    `by a model\n${noise}`,
    `by hand\n${noise}`,
  ]);
});
