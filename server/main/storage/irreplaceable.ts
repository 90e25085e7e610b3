import { and, eq, inArray, isNotNull, max, sql } from "drizzle-orm";
import { valuesIn } from "../../../db/rows";
import { evaluations, healthChecks, predictions, releaseInstances, verifications } from "../../../db/schema";
import type { Context } from "../../platform";
import { currentDossiers } from "../../review";

/**
 * The images and local environments that might not build again: those in which a released instance, or one that may yet
 * be released, was verified or graded. Only a healthy last check, which builds from scratch, shows that one would.
 */
export function irreplaceableEnvironments(context: Pick<Context, "db">): string[] {
  const { db } = context;
  const released = valuesIn(db, releaseInstances.verification_id);
  const releasable = currentDossiers(context).flatMap(({ facts, verification_id }) =>
    facts.verified && facts.state !== "rejected" && verification_id !== null ? verification_id : [],
  );
  const lastChecks = db
    .select({ id: max(healthChecks.id) })
    .from(healthChecks)
    .groupBy(healthChecks.verification_id);
  const isHealthy = and(inArray(healthChecks.id, lastChecks), eq(healthChecks.verdict, "healthy"));
  const unproven = new Set([...released, ...releasable]);
  for (const id of valuesIn(db, healthChecks.verification_id, isHealthy)) unproven.delete(id);

  const verifiedIn = db
    .select({ id: verifications.id, name: sql<string>`${verifications.build} ->> '$.environment'` })
    .from(verifications)
    .all();
  const gradedIn = db
    .selectDistinct({ id: predictions.verification_id, name: sql<string>`${evaluations.build} ->> '$.environment'` })
    .from(evaluations)
    .innerJoin(predictions, eq(predictions.id, evaluations.prediction_id))
    .where(isNotNull(evaluations.build))
    .all();
  return [...new Set([...verifiedIn, ...gradedIn].flatMap(({ id, name }) => (unproven.has(id) && name) || []))];
}
