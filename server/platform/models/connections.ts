import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, parseInput, parseJson, Refusal } from "../../engine/base";
import { flush } from "../../engine/host";
import type { ModelRole } from "../../engine/task";
import { type Connected, type ConnectedModel, connectionsSchema, FILES } from "../rules";

/**
 * The models, and the tokens for GitHub and the Hugging Face Hub. What an admin connects lies in one file that only its owner can read, and every
 * process sees a change to it at once. What the variables set wins.
 */
export class Connections {
  private readonly path: string;
  private read = { stamp: "", connected: connectionsSchema.parse({}) };

  constructor(
    private readonly dataDir: string,
    readonly byVariables: { model: ConnectedModel | null; githubToken: string | null; hubToken: string | null },
  ) {
    this.path = join(dataDir, FILES.connections);
  }

  stored(): Connected {
    const stats = statSync(this.path, { throwIfNoEntry: false, bigint: true });
    const stamp = stats ? `${stats.ino} ${stats.mtimeNs} ${stats.size}` : "";
    if (stamp === this.read.stamp) return this.read.connected;
    try {
      const connected = parseInput(connectionsSchema, stats ? parseJson(readFileSync(this.path, "utf8")) : {});
      this.read = { stamp, connected };
      return connected;
    } catch (error) {
      // A parser's message may quote a key.
      const why = error instanceof Refusal ? "it is damaged" : messageOf(error);
      throw new Refusal("conflict", `${this.path} can't be read: ${why}. Mend it, or delete it and connect again.`);
    }
  }

  /** Call it with the database's write lock, which keeps two changes apart. */
  change(changes: Partial<Connected>): void {
    const draft = `${this.path}.new`;
    mkdirSync(this.dataDir, { recursive: true });
    writeFileSync(draft, JSON.stringify({ ...this.stored(), ...changes }, null, 2), { mode: 0o600 });
    flush(draft);
    renameSync(draft, this.path);
  }

  models(): ConnectedModel[] {
    const { model } = this.byVariables;
    return [...(model ? [model] : []), ...this.stored().models.filter(({ name }) => name !== model?.name)];
  }

  hasModel(): boolean {
    return this.models().length > 0;
  }

  /** A role that nobody has given away is the first model's. */
  modelFor(role: ModelRole): ConnectedModel | null {
    const { models, roles } = this.stored();
    return this.byVariables.model ?? models.find(({ name }) => name === roles[role]) ?? models[0] ?? null;
  }

  /** A name that is not connected stands for another model of the solver's provider. */
  named(name: string): ConnectedModel | null {
    const solver = this.modelFor("solver");
    const other = solver && { ...solver, name, id: name, effort: null, prices: null };
    return this.models().find((each) => each.name === name) ?? other;
  }

  githubToken(): string | null {
    return this.byVariables.githubToken ?? this.stored().github_token;
  }

  hubToken(): string | null {
    return this.byVariables.hubToken ?? this.stored().hub_token;
  }

  storedSecrets(): string[] {
    const { models, github_token, hub_token } = this.stored();
    return [...models.map(({ key }) => key), github_token, hub_token].filter((secret) => secret !== null);
  }
}
