import { Argument } from "commander";
import { clip } from "../../engine/base";
import { type Command, type Session, table } from "../../platform";
import { listReleases } from "../../release";
import { listCandidates } from "../../reproduce";
import { listInstances } from "../../review";

const LISTS = {
  candidates({ context, print }: Session): void {
    const all = listCandidates(context);
    const rows = all.map((each) => [each.id, each.state, each.verdict ?? "-", clip(each.title, 70)]);
    print(all, () => table(["CANDIDATE", "STATE", "VERDICT", "TITLE"], rows));
  },
  instances({ context, print }: Session): void {
    const all = listInstances(context);
    const rows = all.map((each) => [each.instance_id, each.state, clip(each.title, 70)]);
    print(all, () => table(["INSTANCE", "STATE", "TITLE"], rows));
  },
  releases({ context, print }: Session): void {
    const all = listReleases(context);
    const rows = all.map((each) => [each.name, String(each.instances), each.sha256, each.sealed ? "sealed" : "open"]);
    print(all, () => table(["RELEASE", "INSTANCES", "SHA-256", "TEST SPLIT"], rows));
  },
};

export function addListCommand(program: Command): void {
  program
    .command("list")
    .description("list candidates, instances or releases")
    .addArgument(new Argument("<what>").choices(Object.keys(LISTS)))
    .run((session, what: keyof typeof LISTS) => LISTS[what](session));
}
