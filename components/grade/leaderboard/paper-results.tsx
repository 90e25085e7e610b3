import type { ReactNode } from "react";
import { Tag } from "@/components/ui/bits";
import { Card } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import { percent } from "@/server/engine/base";
import { PAPER_RESULTS } from "@/server/grade/rules";

export function PaperResults(): ReactNode {
  const { paper, authors, instances, systems } = PAPER_RESULTS;
  return (
    <Card
      title="Reported in the paper"
      note={`${paper} (${authors}) reports these on its own ${instances} instances. They were not run here, and can't be compared with the rates above.`}
      actions={<Tag>Not verified here</Tag>}
      className="mt-10 border-dashed border-strong-line !bg-transparent"
    >
      <Table columns={["Agent", ["Plausible", "text-right"], ["Correct", "text-right"], ["Cost", "text-right"]]}>
        <tbody>
          {systems.map(({ name, plausible, correct, cost }) => (
            <tr key={name}>
              <td className="w-full font-medium whitespace-nowrap">{name}</td>
              <td className="text-right">{percent(plausible)}</td>
              <td className="text-right">{percent(correct)}</td>
              <td className="text-right">${cost.toFixed(2)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
      <p className="border-t px-4 py-2.5 text-xs text-muted">
        Plausible means that the tests pass. Correct means that people also judged the patch to do what the real fix
        does.
      </p>
    </Card>
  );
}
