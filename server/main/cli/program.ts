import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { version } from "../../../package.json";
import { addDiscoverCommand, addJudgeCommand } from "../../collect";
import { FULL_DISK_ADVICE, isDiskFull, messageOf, Refusal } from "../../engine/base";
import { addBoardCommands, addConfirmCommands, addEntryCommand, addGradeCommands } from "../../grade";
import { addAgentCommands, addExperimentCommands, addLoopCommands, addSkillCommands } from "../../lab";
import { addAccountCommands, addModelCommands, Command, EXIT, hasDatabase, remark } from "../../platform";
import { isLocked, LOCKED, noDatabaseIn } from "../../platform/rules";
import {
  addAuditCommands,
  addChangesCommand,
  addDraftCommand,
  addErrataCommands,
  addExportCommand,
  addGuardCommand,
  addHealthCommands,
  addImagesCommand,
  addPublishingCommands,
} from "../../release";
import { addMineCommand, addReproduceCommands, addRoundCommands } from "../../reproduce";
import { addEditingCommands, addFairnessCommands, addQualityCommands, addReviewCommands } from "../../review";
import { addImportCommand } from "../commands/import";
import { addListCommand } from "../commands/list";
import { addOperateCommands } from "../commands/operate";
import { addPublishCommand } from "../commands/publish";
import { addStorageCommands } from "../commands/storage";
import { createPorts, emptyContext, openContext } from "../wiring";

export function createProgram(packageRoot: string): Command {
  const program = new Command({ packageRoot, openContext, emptyContext, createPorts }, "bugsmith")
    .description("Turns real bugs in AI agents' harnesses into a living benchmark.")
    .version(version)
    .option("--data <dir>", "the data folder (default: BUGSMITH_DATA, else your user's data folder)")
    .option("--json", "print one JSON document")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const groups: Record<string, ((program: Command) => unknown)[]> = {
    Operate: [addOperateCommands, addModelCommands, addAccountCommands, addStorageCommands],
    Collect: [
      addMineCommand,
      addDiscoverCommand,
      addImportCommand,
      addJudgeCommand,
      addReproduceCommands,
      addRoundCommands,
    ],
    Curate: [
      addListCommand,
      addReviewCommands,
      addEditingCommands,
      addFairnessCommands,
      () => addAuditCommands(addQualityCommands(program)),
    ],
    Publish: [
      addDraftCommand,
      addPublishCommand,
      addChangesCommand,
      addExportCommand,
      addImagesCommand,
      addPublishingCommands,
      addHealthCommands,
      addErrataCommands,
      addGuardCommand,
    ],
    Evaluate: [addGradeCommands, addEntryCommand, addConfirmCommands, addBoardCommands],
    "Run agents": [addAgentCommands, addSkillCommands, addExperimentCommands, addLoopCommands],
  };
  for (const [heading, adders] of Object.entries(groups)) {
    program.commandsGroup(`${heading}:`);
    for (const add of adders) add(program);
  }
  program.commandsGroup("Help:").helpCommand(true);
  return program;
}

const isReadOnly = (error: unknown): boolean => (error as { code?: unknown } | null)?.code === "SQLITE_READONLY";

function describe(error: unknown): string {
  if (isLocked(error)) return `${LOCKED} Try again when it has.`;
  return isDiskFull(error) ? `The disk is full (${messageOf(error)}). ${FULL_DISK_ADVICE}` : messageOf(error);
}

export async function main(args: readonly string[], packageRoot: string): Promise<void> {
  // On a machine with memory to spare, V8 would let garbage grow to several times what is in use.
  setFlagsFromString("--heap-growing-percent=20");
  // A reader such as `head` may leave before the output ends.
  process.stdout.on("error", () => {});
  const program = createProgram(packageRoot);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (thrown) {
    const config = isReadOnly(thrown) ? program.config() : null;
    const error = config && !hasDatabase(config) ? noDatabaseIn(config.dataDir) : thrown;
    const isUsage = error instanceof CommanderError;
    if (isUsage && error.exitCode === 0) return;
    const message = describe(error);
    if (!isUsage) remark(`error: ${message}`);
    if (args.includes("--json")) process.stdout.write(`${JSON.stringify({ error: message })}\n`);
    process.exitCode = isUsage || error instanceof Refusal ? EXIT.badInput : EXIT.couldNotRun;
  }
}
