import { eq, isNull } from "drizzle-orm";
import { releaseInstances, verifications, versionSizes } from "../../../db/schema";
import { atomically, BATCH, type Context, enqueue, newestJobOn } from "../../platform";

/** For each released version whose size is not known. One that failed waits for a retry, like any job. */
export function queueMeasuring(context: Context, batch = BATCH.measuring): void {
  atomically(context, () => {
    const unmeasured = context.db
      .selectDistinct({ version: verifications.version, title: releaseInstances.instance_id })
      .from(releaseInstances)
      .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
      .leftJoin(versionSizes, eq(versionSizes.version, verifications.version))
      .where(isNull(versionSizes.version))
      .all();
    for (const { version, title } of unmeasured.filter(({ version }) => !newestJobOn(context, "measure", version))) {
      enqueue(context, { kind: "measure", subject: version, batch, title });
    }
  });
}
