import { z } from "zod";

export const testFlagSchema = z.object({
  kind: z.enum(["reads_source", "mocks_repair", "asserts_nothing", "new_name"]),
  message: z.string(),
  path: z.string(),
  line: z.string().describe("The line of the test that shows it. Empty where the fault is an absence"),
});
export type TestFlag = z.infer<typeof testFlagSchema>;

/** A new name may be fair to ask for, so that is for a curator to weigh. */
export const isUnsound = ({ kind }: TestFlag): boolean => kind !== "new_name";

export function rejectionOf(flags: readonly TestFlag[] = []): { outcome: "test_rejected"; reason: string } | null {
  const faults = flags
    .filter(isUnsound)
    .map(({ message, line }) => (line ? `${message.slice(0, -1)}: \`${line}\`.` : message));
  return faults.length > 0 ? { outcome: "test_rejected", reason: `The test is rejected. ${faults.join(" ")}` } : null;
}
