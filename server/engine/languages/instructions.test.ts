import { expect, it } from "vitest";
import { prefixRunSteps, startingImage } from "./dockerfile";

it.each([
  ["RUN make\n", "RUN --m export A=1 && make\n"],
  ["  run make\n", "  run --m export A=1 && make\n"],
  ["RUN --network=none \\\n  make\n", "RUN --m --network=none \\\n  export A=1 && make\n"],
  [
    "RUN echo \\\n# why\nRUN this\nRUN b\n",
    "RUN --m export A=1 && echo \\\n# why\nRUN this\nRUN --m export A=1 && b\n",
  ],
  ['RUN ["make", "a b"]\n', 'RUN --m ["/bin/sh","-c","export A=1 && \\"$@\\"","sh","make","a b"]\n'],
  ["RUN [ -f a ]\n", "RUN --m export A=1 && [ -f a ]\n"],
  ["RUN <<EOF\nmake\nEOF\n", "RUN --m <<EOF\nexport A=1\nmake\nEOF\n"],
  ["COPY <<EOF /a\nRUN this\nEOF\n# RUN that\n", "COPY <<EOF /a\nRUN this\nEOF\n# RUN that\n"],
  ["RUN echo $((1<<2))\nRUN b\n", "RUN --m export A=1 && echo $((1<<2))\nRUN --m export A=1 && b\n"],
])("lends to %j without changing what it does", (dockerfile, lent) => {
  expect(prefixRunSteps(dockerfile, "--m", "export A=1")).toBe(lent);
});

it("follows the last stage back to its image", () => {
  expect(startingImage("FROM $BASE_IMAGE AS One\nFROM other AS two\nfrom one\n", "base")).toBe("base");
  expect(startingImage("FROM $BASE_IMAGE\nFROM --platform=linux/amd64 other:1\n", "base")).toBe("other:1");
  expect(startingImage("# FROM a\nRUN b\n", "base")).toBeUndefined();
});
