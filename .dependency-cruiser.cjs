// Imports run one way. Each layer names the only other layers that it may import.
const LAYERS = {
  app: ["components", "server/api/handover"],
  components: ["server/domain", "server/views", "server/api/router"],
  "server/cli": ["server/(main|api|jobs|services|views|domain|formats|ports)/", "server/(config|context)\\.ts"],
  "server/api": ["server/(services|views|domain|ports)/"],
  "server/jobs": ["server/(services|stages|domain|ports|prompts)/", "db/"],
  "server/services": ["server/(views|domain|formats|ports|starter|prompts)/", "server/config\\.ts", "db/"],
  "server/stages": ["server/(domain|formats|ports)/"],
  "server/adapters": ["server/(domain|formats|ports)/", "server/config\\.ts"],
  "server/formats": ["server/domain/"],
  "server/ports": ["server/domain/"],
  "server/starter": ["server/domain/"],
  "server/prompts": ["server/domain/"],
  "server/scripted-model": [],
  "server/views": ["server/domain/"],
  db: ["server/domain/"],
  "server/domain": [],
  "server/engine": ["server/(domain|formats)/"],
};

const OWN_CODE = "^(app|components|db|server)/";

module.exports = {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, allowed]) => ({
      name: `layer-${layer.replace("/", "-")}`,
      severity: "error",
      from: { path: `^${layer}/` },
      to: { path: OWN_CODE, pathNot: `^(${[`${layer}/`, "server/engine/", ...allowed].join("|")})` },
    })),
    {
      name: "components-see-only-api-types",
      severity: "error",
      from: { path: "^components/" },
      to: { path: "^server/(api|views)/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "rules-and-stages-do-no-io",
      severity: "error",
      from: { path: "^server/(domain|engine|formats|stages|views)/" },
      to: { path: "^(node:)?(fs|child_process|net|https?)(/|$)|node_modules/(execa|better-sqlite3|drizzle-orm)/" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "no-unresolved", severity: "error", from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "^(components|db|server)/.*\\.test\\.(ts|mjs)$" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "types", "node", "default"] },
  },
};
