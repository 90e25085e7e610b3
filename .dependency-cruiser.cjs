// A module of the server may import only those before it, and only through their index.ts.
const FEATURES = ["collect", "reproduce", "review", "release", "grade", "lab"];
const MODULES = ["engine", "platform", ...FEATURES, "main"];

// These have an index.ts of their own, so that the browser can take them without the rest.
const ENGINE_RULES = "engine/(base|task|patch|languages|runners|checks|scripts)";
const RULES = `^server/(${ENGINE_RULES}|[^/]+/rules)/`;
const INDEXES = [`${RULES}index\\.ts$`, "^server/([^/]+|engine/(host|ports))/index\\.ts$"];

const refuse = (name, from, to) => ({ name, severity: "error", from, to });
const BROWSER = { path: "^(app|components)/" };
const VALUES = { dependencyTypesNot: ["type-only"] };

module.exports = {
  forbidden: [
    refuse("no-cycles", {}, { circular: true }),
    ...MODULES.slice(0, -1).map((name, place) =>
      refuse(
        "modules-in-order",
        { path: `^server/${name}/` },
        { path: `^server/(${MODULES.slice(place + 1).join("|")})/` },
      ),
    ),
    refuse("only-listed-modules", { path: "^server/", pathNot: `^server/(${MODULES.join("|")})/` }, {}),
    refuse(
      "through-the-index",
      { path: "^server/([^/]+)/" },
      { path: "^server/", pathNot: ["^server/$1/", ...INDEXES] },
    ),
    refuse("through-the-index", { pathNot: "^server/" }, { path: "^server/", pathNot: INDEXES }),
    refuse(
      "engine-has-no-database",
      { path: "^server/engine/" },
      { path: "^db/|node_modules/(drizzle-orm|@orpc|next)/" },
    ),
    refuse(
      "rules-do-no-io",
      { path: RULES },
      { path: "^(node:)?(fs|child_process|net|https?)(/|$)|node_modules/execa/" },
    ),
    refuse("rules-use-only-rules", { path: RULES }, { path: "^(server|db)/", pathNot: RULES, ...VALUES }),
    refuse("tables-use-only-rules", { path: "^db/" }, { path: "^server/", pathNot: RULES }),
    refuse("browser-sees-rules-and-types", { path: "^components/" }, { path: "^server/", pathNot: RULES, ...VALUES }),
    refuse("browser-sees-rules-and-types", BROWSER, {
      path: "^(db|server)/",
      pathNot: [RULES, "^server/main/"],
      ...VALUES,
    }),
    refuse("server-has-no-pages", { path: "^(server|db)/" }, BROWSER),
    refuse("no-unresolved", {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "^(components|db|server)/.*\\.test\\.(ts|mjs)$" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "types", "node", "default"] },
  },
};
