const RULES = [
  ...["base", "task", "patch", "languages", "runners", "checks", "scripts"].map((part) => `engine/${part}`),
  ...["platform", "collect", "reproduce", "review", "release", "grade", "lab"].map((name) => `${name}/rules`),
];
// Next knows an import by its spelling, and rules import each other by relative paths.
const SPELLINGS = ["@/server/", "../../", "../../../", "../../../../"];

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  // A link preview is read from the head, by programs that Next may not know as such.
  htmlLimitedBots: /.*/,
  images: { unoptimized: true },
  // `npm run typecheck` covers all the source; doing it here too would only slow the first start.
  typescript: { ignoreBuildErrors: true },
  // A page takes from the rules' indexes only the files that it uses, as others need Node.
  experimental: { optimizePackageImports: SPELLINGS.flatMap((start) => RULES.map((path) => start + path)) },
  outputFileTracingRoot: import.meta.dirname,
};
