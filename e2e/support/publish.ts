import { submitControls } from "../../server/grade/submissions/on-release";
import { atomically, type Context } from "../../server/platform/context";
import { checkRelease, freezeRelease, publishSchema } from "../../server/release/releases/publish";

/** Publishes at once, with the controls only queued. It is for instances that are stored as verified and can't be run. */
export function publishRelease(context: Context, input: unknown) {
  const request = publishSchema.parse(input);
  return atomically(context, () =>
    freezeRelease(context, checkRelease(context, request), () => submitControls(context, request.name)),
  );
}
