import { expect, it } from "vitest";
import { matchFailure } from "./match";

const issue =
  "ValidationError: 1 validation error for Plan\n  Value error, Missing fields: {'steps'} [type=value_error]";

it.each([
  ["  Value error, Missing fields: {'a', 'b'} [type=value_error]", "unclear"],
  ["age\n  Input should be a valid integer [type=int_parsing]", "mismatch"],
])("compares Pydantic's errors about two models by what was wrong: %s", (detail, verdict) => {
  const message = `ValidationError: 1 validation error for Sample\n${detail}`;
  expect(matchFailure({ message, output: "", whileLoading: false }, { issue, expectedFailure: null }).verdict).toBe(
    verdict,
  );
});
