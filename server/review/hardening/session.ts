import { z } from "zod";
import { CouldNotRun, clip, firstLine, plural } from "../../engine/base";
import { runProcess } from "../../engine/host";
import type { Bench, EnginePorts, Shell, Task } from "../../engine/ports";
import { abridge, type Message, type ModelRole, type Prompt, renderPrompt } from "../../engine/task";
import type { Budget } from "../../platform";

const MOST = { commandsATurn: 8, commandLength: 100_000, commandSeconds: 120, output: 6000 };
const CHUNK_BYTES = 48_000;

const REPORT: Prompt = {
  version: "report",
  text: "--- user ---\n===== RESULTS {{mark}} =====\n{{results}}\n===== END OF RESULTS {{mark}} =====\n\n{{allowance}}",
};

/** A conversation in which the model runs commands in a container with no network, until it gives an answer. */
export class Session {
  private readonly messages: Message[];

  constructor(
    readonly shell: Shell,
    private readonly role: ModelRole,
    private readonly prompt: Prompt,
    data: Record<string, string>,
    private turnsLeft: number,
    private readonly ports: EnginePorts,
    private readonly task: Task,
  ) {
    this.messages = renderPrompt(prompt, data);
  }

  async run(command: string): Promise<{ exitCode: number | null; log: string }> {
    if (command.length > MOST.commandLength || command.includes("\0"))
      return { exitCode: null, log: "It is too long, or is not text." };
    const [program = "", ...args] = this.shell.command(MOST.commandSeconds);
    const options = { env: this.shell.env, signal: this.task.signal, timeoutSeconds: 2 * MOST.commandSeconds };
    return runProcess(program, [...args, command], options);
  }

  /** The path is Bugsmith's own, and needs no quoting. */
  async write(path: string, text: string): Promise<void> {
    const bytes = Buffer.from(text);
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.subarray(start, start + CHUNK_BYTES).toString("base64");
      const { exitCode, log } = await this.run(`mkdir -p "$(dirname ${path})" && echo ${chunk} | base64 -d >>${path}`);
      if (exitCode !== 0)
        throw new CouldNotRun("engine_down", `A file could not be put in the container: ${firstLine(log)}`);
    }
  }

  tell(results: string): void {
    const allowance =
      this.turnsLeft > 1 ? `You have ${plural(this.turnsLeft, "turn")} left.` : "This is your last turn. Answer now.";
    this.messages.push(renderPrompt(REPORT, { results, allowance })[1] as Message);
  }

  /** Null where its turns ran out first. Commands that come with the answer are run too. */
  async answer<Answer>(answerSchema: z.ZodType<Answer>): Promise<Answer | null> {
    // A server that ignores the schema tends to leave out what is empty.
    const schema = z.object({
      commands: z.preprocess((value) => value ?? [], z.array(z.string())),
      answer: z.preprocess((value) => value ?? null, answerSchema.nullable()),
    });
    while (this.turnsLeft-- > 0) {
      const question = { role: this.role, promptVersion: this.prompt.version, messages: [...this.messages], schema };
      const { value } = await this.ports.model.ask({ ...question, accept: (reply) => reply }, this.task);
      this.messages.push({ role: "assistant", content: JSON.stringify(value) });
      const results: string[] = [];
      for (const command of value.commands.slice(0, MOST.commandsATurn)) {
        const { exitCode, log } = await this.run(command);
        results.push(`$ ${clip(firstLine(command), 200)}\n${abridge(log, MOST.output)}\n[exit status ${exitCode}]`);
        this.task.log(`${results.at(-1)}\n`);
      }
      if (value.answer !== null) return value.answer as Answer;
      this.tell(results.join("\n\n") || "You gave neither a command nor an answer.");
    }
    return null;
  }
}

export async function withShell<Result>(
  { sandbox, environment }: Bench,
  { minutes }: Budget,
  use: (shell: Shell) => Promise<Result>,
): Promise<Result> {
  if (!sandbox.openShell)
    throw new CouldNotRun(
      "unsupported",
      "A model may run commands only in a container, so hardening needs Docker or Podman.",
    );
  // The budget is checked before each call, so the last turn may go over it.
  const shell = await sandbox.openShell(environment, 2 * 60 * minutes + MOST.commandsATurn * MOST.commandSeconds);
  try {
    return await use(shell);
  } finally {
    await shell.close();
  }
}
