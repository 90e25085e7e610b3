import { askEngine } from "../../e2e/support/engine";
import { folderId } from "../../server/engine/sandbox/usage";

/** Removes the images that were built for this data folder. */
export function removeImagesOf(data: string): void {
  const tags = askEngine("image", "ls", "--format={{.Repository}}:{{.Tag}}").output.split("\n");
  const suffix = `-${folderId({ dataDir: data })}`;
  for (const tag of tags.filter((each) => each.endsWith(suffix))) askEngine("rmi", tag, tag.replace(suffix, ""));
}
