import { z } from "zod";
import { readYaml, type Tree } from "./tree";

/** What a project's GitHub Actions say of how it is tested. */
export interface Workflows {
  /** What is given to one input of an action, by the jobs that test if they use it. */
  inputs(action: string, input: string): string[];
  /** What follows the @ where the jobs that test use an action. */
  refs(action: string): string[];
  commands: string[];
  /** Every job, for rules that follow one of them. */
  jobs: CiJob[];
}

/** A job with the first value of its matrix filled in. Other expressions stay as they are written. */
export interface CiJob {
  /** Its workflow's path, and its key there. */
  name: string;
  steps: { run: string; folder: string; variables: Record<string, string> }[];
}

const WORKFLOW = /^\.github\/(workflows\/[^/]+|actions\/[^/]+\/action)\.ya?ml$/;
const MOST_WORKFLOWS = 100;

const values = z.record(z.string(), z.unknown()).catch({});
const folderSchema = z.string().optional().catch(undefined);
const defaultsSchema = z
  .object({ run: z.object({ "working-directory": folderSchema }) })
  .optional()
  .catch(undefined);
const stepSchema = z.object({
  uses: z.string().catch(""),
  run: z.string().catch(""),
  with: values,
  env: values,
  "working-directory": folderSchema,
});
const jobSchema = z.object({
  env: values,
  defaults: defaultsSchema,
  strategy: z.object({ matrix: values }).catch({ matrix: {} }),
  steps: z.array(stepSchema).catch([]),
});
const workflowSchema = z.object({
  env: values,
  defaults: defaultsSchema,
  jobs: z.record(z.string(), jobSchema).catch({}),
  runs: jobSchema.optional(),
});
type Job = z.infer<typeof jobSchema> & { name: string };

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

function filledIn({ name, env, defaults, strategy, steps }: Job): CiJob {
  const fill = (text: string): string =>
    text.replace(/\$\{\{ ?(matrix|env)\.([\w-]+) ?\}\}/g, (written, scope: string, key: string) => {
      const [value] = [(scope === "env" ? env : strategy.matrix)[key]].flat();
      return typeof value === "string" ? value : written;
    });
  return {
    name,
    steps: steps.map((step) => ({
      run: fill(step.run),
      folder: fill(step["working-directory"] ?? defaults?.run["working-directory"] ?? "."),
      variables: Object.fromEntries(
        Object.entries({ ...env, ...step.env }).flatMap(([key, value]) =>
          typeof value === "string" ? [[key, fill(value)]] : [],
        ),
      ),
    })),
  };
}

export async function readWorkflows(tree: Tree): Promise<Workflows> {
  const jobs: Job[] = [];
  for (const path of [...tree.paths].filter((each) => WORKFLOW.test(each)).slice(0, MOST_WORKFLOWS)) {
    const workflow = workflowSchema.safeParse(await readYaml(tree, path)).data;
    if (!workflow) continue;
    for (const [key, job] of Object.entries(workflow.runs ? { runs: workflow.runs } : workflow.jobs)) {
      const inherited = { env: { ...workflow.env, ...job.env }, defaults: job.defaults ?? workflow.defaults };
      jobs.push({ ...job, ...inherited, name: `${path} ${key}` });
    }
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
    refs: (action) =>
      testing
        .flatMap(({ steps }) => steps.filter(({ uses }) => uses.startsWith(`${action}@`)))
        .map(({ uses }) => uses.slice(action.length + 1)),
    commands: testing.flatMap(({ steps }) => steps.flatMap(({ run }) => run.split("\n").filter(Boolean))),
    jobs: jobs.map(filledIn),
  };
}
