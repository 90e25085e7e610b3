import { Argument, type Command } from "commander";
import { clip } from "../../domain/text";
import { listCandidates } from "../../services/candidates/read";
import { listInstances } from "../../services/instances/read";
import { listReleases } from "../../services/releases/read";
import type { OpenSession, Session } from "../session";
import { table } from "../table";

const LISTS = {
  candidates(session: Session): void {
    const all = listCandidates(session.context);
    session.print(all, () =>
      table(
        ["CANDIDATE", "STATE", "VERDICT", "TITLE"],
        all.map((each) => [each.id, each.state, each.verdict ?? "-", clip(each.title, 70)]),
      ),
    );
  },
  instances(session: Session): void {
    const all = listInstances(session.context);
    session.print(all, () =>
      table(
        ["INSTANCE", "STATE", "TITLE"],
        all.map((each) => [each.instance_id, each.state, clip(each.title, 70)]),
      ),
    );
  },
  releases(session: Session): void {
    const all = listReleases(session.context);
    session.print(all, () =>
      table(
        ["RELEASE", "INSTANCES", "SHA-256", "TEST SPLIT"],
        all.map((each) => [each.name, String(each.instances), each.sha256, each.sealed ? "sealed" : "open"]),
      ),
    );
  },
};

export function addListCommand(program: Command, open: OpenSession): void {
  program
    .command("list")
    .description("list candidates, instances or releases")
    .addArgument(new Argument("<what>").choices(Object.keys(LISTS)))
    .action((what: keyof typeof LISTS, _options: unknown, command: Command) => LISTS[what](open(command)));
}
