import { BUGGY_FILES, FIXED_FILES } from "../repositories";
import type { GitHubStandIn } from ".";

export const CRASH = {
  title: "A tool call with no arguments crashes the agent loop",
  body: "Some models send **an empty string** as the arguments. The run then ends with:\n\n```\nSyntaxError: Unexpected end of JSON input\n```",
};

export const AGENT = { stars: 900, files: BUGGY_FILES, readme: "A small agent loop.", topics: ["ai-agents"] };

/** One agent project with a real bug, rebased in two commits, and a project for each way of being dropped. */
export function addProjects(github: GitHubStandIn) {
  const agent = github.addRepository({ name: "acme/agent", ...AGENT, licence: "Apache-2.0" });
  const issues = [
    agent.addIssue(CRASH),
    agent.addIssue({ title: "The clock tool can't be called", body: "It throws." }),
  ];
  const { "src/tools.js": source, ...tests } = FIXED_FILES;
  const crash = agent.mergeFix({ closes: issues, method: "rebase", commits: [{ "src/tools.js": source }, tests] });
  const wish = agent.addIssue({ title: "Add a banner at start", body: "It would look good." });
  agent.mergeFix({
    closes: [wish],
    method: "squash",
    commits: [{ "src/banner.js": 'export const banner = "Hello";\n' }],
  });
  agent.closeIssue(agent.addIssue({ title: "How do I install it?", body: null }));

  github.addRepository({ ...AGENT, name: "acme/monitor", readme: "Sends metrics from a server." });
  github.addRepository({ ...AGENT, name: "acme/untested", files: { "src/latest.py": "", "contest/run.py": "" } });
  github.addRepository({ ...AGENT, name: "acme/retired", archived: true });
  github.addRepository({ ...AGENT, name: "copy/agent", fork: true });
  github.addRepository({ ...AGENT, name: "acme/tiny", stars: 3 });
  const listed = ["acme/agent", "copy/agent", "acme/tiny", "acme/gone"];
  github.addRepository({
    name: "acme/awesome",
    readme: listed.map((name) => `- [${name}](https://github.com/${name})`).join("\n"),
  });
  return { agent, crash, issues };
}
