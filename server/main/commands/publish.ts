import { plural } from "../../engine/base";
import { finishCarrying, finishGrading, getSubmission, type SubmissionView } from "../../grade";
import { BATCH, type Command, finishWork, remark, type Session } from "../../platform";
import { countControlsDone, type PublishedView, releaseOf, startPublication } from "../../release";
import { sealingCaveats } from "../../release/rules";

export function describeControl({ name, state, resolved, total, results, id }: SubmissionView): string {
  const stuck = results.find((result) => result.state === "could_not_run");
  return state === "graded"
    ? `${name}: resolved ${resolved} of ${total}`
    : `${name}: could not run. ${stuck?.reason} Try again with \`bugsmith retry ${id}\`.`;
}

async function publish(session: Session, request: object): Promise<PublishedView> {
  const { id, controls } = startPublication(session.context, request);
  const batches = [BATCH.publication(id)];
  await finishWork(session, batches, () =>
    new Array<number>(controls.total).fill(0).fill(1, 0, countControlsDone(session.context, id)),
  );
  return releaseOf(session.context, id);
}

export function addPublishCommand(program: Command): void {
  program
    .command("release")
    .description("grade the gold and empty controls, and publish the approved instances if they pass")
    .argument("<name>", "such as v1 or 2026-03")
    .option("--sealed", "keep the test split's answers for curators")
    .option("--partly", "with --sealed: go ahead though an earlier release made some of them public")
    .option("--unseal", "go ahead though it makes sealed answers public")
    .run(async (session, name: string, options: Record<string, boolean>) => {
      const release = await publish(session, { ...options, name });
      for (const { instance_id, reason } of release.left_out) remark(`Left out ${instance_id}. ${reason}`);
      if (release.dropped.length > 0)
        remark(`In the last release, but not in this one: ${release.dropped.join(", ")}.`);
      if (release.sealed) for (const caveat of sealingCaveats(release.sealing)) remark(caveat);
      await finishGrading(session, release.control_submission_ids);

      const controls = release.control_submission_ids.map((id) => getSubmission(session.context, id));
      for (const control of controls) remark(describeControl(control));
      await finishCarrying(session, release.carried_submission_ids);
      const { train, test } = release.splits;
      const sealed = release.sealed ? `, ${release.sealing.seals.length} sealed` : "";
      session.print(
        {
          ...release,
          controls: controls.map(({ control, state, resolved, total }) => ({ control, state, resolved, total })),
        },
        () =>
          `Released ${release.name}: ${plural(release.instances, "instance")}, ${train.instances} train and ${test.instances} test${sealed}\nsha256 ${release.sha256}`,
      );
    });
}
