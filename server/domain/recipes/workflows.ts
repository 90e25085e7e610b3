import { z } from "zod";
import { readYaml, type Tree } from "./tree";

/** What a project's GitHub Actions say of how it is tested. */
export interface Workflows {
  /** What is given to one input of an action, by the jobs that test if they use it. */
  inputs(action: string, input: string): string[];
  commands: string[];
}

const WORKFLOW = /^\.github\/(workflows\/[^/]+|actions\/[^/]+\/action)\.ya?ml$/;
const MOST_WORKFLOWS = 100;

const values = z.record(z.string(), z.unknown()).catch({});
const stepSchema = z.object({ uses: z.string().catch(""), run: z.string().catch(""), with: values });
const jobSchema = z.object({
  env: values,
  strategy: z.object({ matrix: values }).catch({ matrix: {} }),
  steps: z.array(stepSchema).catch([]),
});
const workflowSchema = z.object({
  env: values,
  jobs: z.record(z.string(), jobSchema).catch({}),
  runs: jobSchema.optional(),
});
type Job = z.infer<typeof jobSchema>;

/** The values that a job gives an action's input, through its matrix or variables too. */
function inputsOf(job: Job, action: string, input: string): string[] {
  return job.steps
    .filter(({ uses }) => uses.startsWith(`${action}@`))
    .flatMap((step): unknown => {
      const value = step.with[input];
      const [, scope, name = ""] = /^\$\{\{ ?(matrix|env)\.([\w-]+) ?\}\}$/.exec(String(value)) ?? [];
      return scope ? (scope === "env" ? job.env : job.strategy.matrix)[name] : value;
    })
    .filter((value) => typeof value === "string");
}

export async function readWorkflows(tree: Tree): Promise<Workflows> {
  const jobs: Job[] = [];
  for (const path of [...tree.paths].filter((each) => WORKFLOW.test(each)).slice(0, MOST_WORKFLOWS)) {
    const workflow = workflowSchema.safeParse(await readYaml(tree, path)).data;
    if (!workflow) continue;
    const own = workflow.runs ? [workflow.runs] : Object.values(workflow.jobs);
    jobs.push(...own.map((job) => ({ ...job, env: { ...workflow.env, ...job.env } })));
  }

  // A job that publishes may use another version than those that test.
  const testing = jobs.filter(({ steps }) =>
    steps.some(({ run }) => /\b(tests?|vitest|jest|mocha|pytest|unittest|tox|nextest|verify)\b/.test(run)),
  );
  const inputs = (action: string, input: string): string[] => {
    const inTests = testing.flatMap((job) => inputsOf(job, action, input));
    return inTests.length > 0 ? inTests : jobs.flatMap((job) => inputsOf(job, action, input));
  };
  return {
    inputs,
    commands: testing.flatMap(({ steps }) => steps.flatMap(({ run }) => run.split("\n").filter(Boolean))),
  };
}
