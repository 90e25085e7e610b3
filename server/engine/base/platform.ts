import { z } from "zod";

/** What images can be built for. */
export const platformSchema = z.enum(["linux/amd64", "linux/arm64"]);
export type Platform = z.infer<typeof platformSchema>;

/** The one that names and keys imply where they don't say. */
export const USUAL_PLATFORM: Platform = "linux/amd64";
