import { continued, word } from "../base/shell";

/** Git hosts are often out of a build's reach, and a dependency that no test uses is not worth a failed build. */
export function orWithoutGit(names: readonly string[], install: string, installWithout: string): string {
  const notice = `echo ${word(`Trying again without ${names.join(", ")} from git, which no test imports.`)}`;
  return continued([`( ${install} )`, `|| ( ${notice}`, `&& ${installWithout} )`]);
}
