import { authorise, type Context, type Ports } from "../../platform";

export function getScriptedModel(
  context: Context,
  { scriptedModel }: Ports,
  language: Parameters<Ports["scriptedModel"]>[0],
): string {
  authorise(context, "curator");
  return scriptedModel(language);
}
