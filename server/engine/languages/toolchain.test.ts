import { expect, it } from "vitest";
import { describeOtherVersion, versionIn } from "./toolchain";

it.each([
  ["node", "22", "v22.11.0\n", false],
  ["node", "22", "v20.20.2\n", true],
  ["python", "3.1", "Python 3.11.7\n", true],
  ["go", "1.22", "go version go1.22.5 linux/amd64\n", false],
  ["rust", "1.95", "rustc 1.80.0 (051478957 2024-07-21)\n", true],
  ["java", "8", "javac 1.8.0_392\n", false],
  ["java", "17", "javac 21\n", true],
  ["node", "22", "sh: 1: node: not found\n", false],
] as const)("tells whether %s %s is another than %j", (language, version, printed, isOther) => {
  expect(describeOtherVersion({ language, version }, versionIn(printed)) !== null).toBe(isOther);
});
