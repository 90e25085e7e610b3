import { expect, test } from "vitest";
import { getInstance } from "../../server/review/instances/read";
import { Installation } from "../integration/installation";
import { temporaryFile } from "../support/repositories";

const ISSUE = `# An integer is refused for a float argument

A model that calls a tool with \`3\` for a \`float\` argument gets: Argument factor has type 'integer' but should be 'number'.
`;

const TEST = `from smolagents import ToolCallingAgent, tool
from smolagents.models import Model


@tool
def double(factor: float) -> float:
    """Doubles a number.

    Args:
        factor: The number.
    """
    return 2 * factor


def call(arguments):
    return ToolCallingAgent(tools=[double], model=Model()).execute_tool_call("double", arguments)


def test_takes_a_float():
    assert call({"factor": 1.5}) == 3


def test_takes_an_integer():
    assert call({"factor": 3}) == 6
`;

test("a real bug between two PyPI releases verifies, and narrows to the fixed function and its caller", async () => {
  const app = new Installation();
  const { json } = await app.run(
    ...["reproduce", "--package", "pypi:smolagents", "--buggy", "1.20.0", "--fixed", "1.21.0"],
    ...["--issue", temporaryFile("issue.md", ISSUE), "--test", temporaryFile("test_arguments.py", TEST)],
  );
  expect(json).toMatchObject({
    instance_id: expect.stringMatching(/^huggingface__smolagents-\w{7}-pypi$/),
    state: "verified",
    failure_match: "matched",
    FAIL_TO_PASS: ["bugsmith-tests/test_arguments.py::test_takes_an_integer"],
    PASS_TO_PASS: ["bugsmith-tests/test_arguments.py::test_takes_a_float"],
  });
  const { context } = app.open();
  const gold = context.blobs.readText(getInstance(context, json.instance_id).content.gold_patch_blob);
  // The function now raises where it returned a message, so its caller must change with it.
  expect(gold.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/smolagents/agents.py", "+++ b/smolagents/tools.py"]);
  expect(gold).toContain("-        error_msg = validate_tool_arguments(tool, arguments)");
});
