import { stringify } from "yaml";
import { groupBy, orElse, plural } from "../../../engine/base";
import { COLUMNS, type Column, splitSchema } from "../../../platform/rules";
import { figuresSchema } from "../../../review/rules";
import type { Bench } from "../bench";
import type { Labels } from "../downloads";

export interface CardFacts {
  bench: Bench;
  release: string;
  /** Its name on the Hugging Face Hub, where it goes there. */
  hub?: string;
  /** In the whole release. */
  total: number;
  rows: readonly (Labels & { source_licence: string | null; fairness?: string | null; withheld: boolean })[];
  columns: readonly Column[];
}

export const splitFile = (split: string): string => `data/${split}-00000-of-00001.parquet`;

/** `datasets` can't load a split with no rows, so one is never listed. */
export const filledSplits = (rows: readonly Labels[]): string[] =>
  splitSchema.options.filter((split) => rows.some((row) => row.split === split));

// A package's manifest may say anything of its licence.
const cell = (text: string): string =>
  text.replace(/\s+/g, " ").replace(/[^\w /.-]/gu, (mark) => `&#${mark.codePointAt(0)};`);

function header({ bench, release, rows, columns }: CardFacts): string {
  const splits = filledSplits(rows);
  return stringify(
    {
      pretty_name: `${bench.name} ${release}`,
      ...(bench.licence ? { license: bench.licence } : { license: "other", license_name: "per-instance" }),
      tags: ["code", "agents", "benchmark", "swe-bench"],
      configs: [{ config_name: "default", data_files: splits.map((split) => ({ split, path: splitFile(split) })) }],
      dataset_info: {
        features: columns.map((name) => ({ name, [COLUMNS[name] === "text" ? "dtype" : "sequence"]: "string" })),
      },
    },
    { version: "1.1" },
  );
}

function sources({ rows }: CardFacts): string {
  const groups = groupBy(rows, ({ repo, split, source_licence }) =>
    [repo, split, source_licence ?? "Unknown"].map(cell).join(" | "),
  );
  const lines = [...groups].map(([cells, { length }]) => `| ${cells} | ${length} |`);
  return ["| Repository | Split | Licence | Instances |", "|---|---|---|---|", ...lines.sort()].join("\n");
}

function answers({ rows }: CardFacts): string {
  const withheld = rows.filter((row) => row.withheld).length;
  if (withheld === rows.length) return "This copy is agent-safe: it holds no fixes, tests or test names.";
  const some = withheld > 0 ? ` They are null in the ${plural(withheld, "sealed row")}.` : "";
  return `\`patch\`, \`test_patch\`, \`eval_script\`, \`bugsmith\` and the test lists hold answers.${some} Give an agent only \`problem_statement\` and its environment.`;
}

const NOT_PROBED = "Not probed | | | | |";

function figuresRow(text: string | null | undefined): string {
  const figures = figuresSchema.safeParse(orElse(() => JSON.parse(text ?? ""), null)).data;
  if (!figures) return NOT_PROBED;
  const { damaged, weak, harmless, wrong, wrong_passed, right, right_failed, hardened, complete } = figures;
  const caught = `${damaged - weak} of ${damaged}${complete ? "" : ", stopped early"}`;
  return `${[caught, harmless, `${wrong - wrong_passed} of ${wrong}`, `${right - right_failed} of ${right}`, hardened ? "Yes" : "No"].join(" | ")} |`;
}

/** Empty for a release from before this column, which keeps its bytes. */
function fairness({ rows, columns }: CardFacts): string {
  if (!columns.includes("fairness")) return "";
  return `
## Fairness

A probed task's tests were run on variants of its fix. A damaged variant should fail them, and a harmless one only renames
or rewords what the fix chose. No task with a test that is known to need more than its statement gives is released.
The right and wrong fixes are model-labelled, but for submissions that curators marked incorrect.

| Instance | Damaged variants caught | Harmless variants run | Wrong fixes rejected | Right fixes accepted | Hardened |
|---|---|---|---|---|---|
${rows.map((row) => `| ${cell(row.instance_id)} | ${figuresRow(row.fairness)}`).join("\n")}
`;
}

const citation = (bench: Bench): string =>
  bench.citation ? `\n## Citation\n\n${bench.citation.replace(/^/gm, "    ")}\n` : "";

/** The README.md of a dataset in Hugging Face's layout. It is part of a checksum, so rewording it changes that. */
export function datasetCard(facts: CardFacts): string {
  const { bench, release, rows, total, hub = "path/to/this/folder" } = facts;
  const counts = filledSplits(rows).map((split) => `${rows.filter((row) => row.split === split).length} in ${split}`);
  const share = rows.length === total ? plural(total, "instance") : `${rows.length} of its ${total} instances`;
  return `---
${header(facts)}---

# ${bench.name} ${release}

${bench.description} Here are
${share}: ${counts.join(" and ") || "none"}. No repository is in both splits.

\`\`\`python
from datasets import load_dataset

dataset = load_dataset("${hub}")
\`\`\`

## Columns

The columns are SWE-bench's, with labels and each instance's Dockerfile after them.
${answers(facts)}

## Sources

Code and reports stay under the terms of the project that they come from.

${sources(facts)}
${fairness(facts)}${citation(bench)}`;
}
