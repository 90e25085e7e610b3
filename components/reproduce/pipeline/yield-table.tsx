import { createSerializer, type inferParserType, parseAsString, parseAsStringLiteral } from "nuqs";
import type { ReactNode } from "react";
import { Progress, TextLink } from "@/components/ui/bits";
import { Card } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import { dollars } from "@/server/engine/base";
import {
  causeLabel,
  GROUPINGS,
  hasReached,
  type PipelineRow,
  type PipelineStage,
  type Spent,
  type Yield,
} from "@/server/reproduce/rules";

const DIVISIONS = {
  stage: "Stage",
  language: "Language",
  model: "Model",
  tests: "The fix's own tests",
  origin: "Origin",
} as const;
type Division = keyof typeof DIVISIONS;

const STAGE_NAMES: Record<string, string> = {
  fetch: "Fetch and plan",
  test: "Get a test",
  environment: "Build the environment",
  reproduce: "Fail, then pass",
} satisfies Record<PipelineStage, string>;

export const groupName = (by: Division, name: string): string => (by === "stage" && STAGE_NAMES[name]) || name;

export const SELECTION = {
  by: parseAsStringLiteral(Object.keys(DIVISIONS) as Division[]),
  group: parseAsString,
  /** A cause of failure, or "passed". */
  show: parseAsString,
};

type Selection = inferParserType<typeof SELECTION>;

const withSelection = createSerializer(SELECTION);

export const selectionUrl = (selection: Partial<Selection>): string =>
  `${withSelection("/pipeline", selection)}#candidates`;

/** The candidates behind one figure. */
export function isSelected(row: PipelineRow, { by, group, show }: Selection): boolean {
  const isInGroup = by === "stage" ? hasReached(row, group as PipelineStage) : !by || GROUPINGS[by](row) === group;
  const miss = by === "stage" && row.miss?.stage !== group ? null : row.miss;
  return isInGroup && (!show || show === (miss?.cause ?? "passed"));
}

export const rateText = ({ passed, reached }: Yield): string =>
  reached > 0 ? `${Math.round((100 * passed) / reached)}%` : "–";

export function SpentCells({ spent: { tokens, cost_usd } }: { spent: Spent }): ReactNode {
  return (
    <>
      <td className="text-right tabular-nums">{tokens > 0 ? tokens.toLocaleString("en") : "–"}</td>
      <td className="text-right tabular-nums">
        {cost_usd === null ? "Unknown" : tokens > 0 ? dollars(cost_usd) : "–"}
      </td>
    </>
  );
}

function Row({ by, group }: { by: Division; group: Yield }): ReactNode {
  const name = groupName(by, group.name);
  const counted = (text: string, show: string | null, label: string): ReactNode => (
    <TextLink key={show} href={selectionUrl({ by, group: group.name, show })} title={`${name}: ${label}`}>
      {text}
    </TextLink>
  );
  return (
    <tr>
      <td className="min-w-32 wrap-anywhere">{name}</td>
      <td className="whitespace-nowrap tabular-nums">
        <div className="flex items-center gap-3">
          <span className="w-9 text-right font-medium">{rateText(group)}</span>
          <Progress
            value={group.passed / (group.reached || 1)}
            label={`Yield of ${name}`}
            className="w-20 max-sm:hidden"
          />
          <span className="text-muted">
            {counted(String(group.passed), "passed", "passed")} of {counted(String(group.reached), null, "all")}
          </span>
        </div>
      </td>
      <SpentCells spent={group} />
      <td>
        <div className="flex flex-wrap gap-x-4 whitespace-nowrap">
          {group.causes.map(({ cause, count }) => counted(`${causeLabel(cause)} (${count})`, cause, "missed"))}
          {group.causes.length === 0 && <span className="text-muted">None</span>}
        </div>
      </td>
    </tr>
  );
}

/** One table for every way of dividing the candidates, so that the figures line up. */
export function YieldTable({ by }: { by: Record<Division, Yield[]> }): ReactNode {
  return (
    <Card title="Yield, cost and misses" note="A stage's yield is the share that passes it, of those that reach it.">
      <Table columns={["Group", "Yield", ["Tokens", "text-right"], ["Cost", "text-right"], "Causes of failure"]}>
        {(Object.keys(DIVISIONS) as Division[]).map((division) => (
          <tbody key={division} aria-label={DIVISIONS[division]}>
            <tr>
              <th scope="rowgroup" colSpan={5} className="border-t bg-sunken/60 text-ink">
                {DIVISIONS[division]}
              </th>
            </tr>
            {by[division].map((group) => (
              <Row key={group.name} by={division} group={group} />
            ))}
          </tbody>
        ))}
      </Table>
    </Card>
  );
}
