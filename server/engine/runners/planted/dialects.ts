import type { RunnerName } from "../../languages/recipe";
import { go, java, rust } from "./compiled";
import type { Dialect } from "./dialect";
import { javascript } from "./javascript";
import { python } from "./python";

const NODE_ASSERT = '(await import("node:assert")).default.deepEqual($A, $B)';
const VITEST = '(await import("vitest"))';

export const DIALECTS: Record<RunnerName, Dialect> = {
  "node:test": javascript({ parameter: "t", usual: NODE_ASSERT }),
  vitest: {
    ...javascript({ mock: `${VITEST}.vi`, usual: `${VITEST}.expect($A).toEqual($B)` }),
    // A test that is told to fail while it runs is reported as a plain pass. Of its changes, only `meta` is sent on.
    alongside: (name) => `import { beforeEach as ${name} } from "vitest";
${name}(({ task }) => { Object.defineProperty(task.meta, "fails", { configurable: true, enumerable: true, get: () => task.fails }); });
`,
  },
  jest: javascript({ usual: "expect($A).toEqual($B)" }),
  mocha: javascript({ usual: NODE_ASSERT }),
  pytest: python,
  maven: java,
  cargo: rust,
  go,
};
