import type { BugRequest, BugRequestInput, Component } from "@/server/engine/task";

export const EMPTY_FORM = {
  kind: "git" as "git" | "npm" | "pypi",
  repo: "",
  fix: "",
  base: "",
  package: "",
  buggy: "",
  fixed: "",
  with: "",
  issue: "",
  testName: "",
  test: "",
  testPath: "",
  trust: "" as "" | "yes",
  failure: "",
  only: "",
  narrow: "" as "" | "no",
  pull: "",
  component: "" as Component | "",
};
export type BugForm = typeof EMPTY_FORM;

const listIn = (text: string, separator: RegExp): string[] =>
  text.split(separator).flatMap((item) => item.trim() || []);

/** The inputs that the form has no field for, which hold for as long as it names the same fix. */
function unshownIn(earlier: BugRequest, form: BugForm): Partial<BugRequestInput> {
  const before = formFrom(earlier);
  const isSameFix = (["kind", "repo", "fix", "package", "fixed"] as const).every((name) => before[name] === form[name]);
  const { issue_url, fix_commit, hunks } = earlier;
  return isSameFix ? { issue_url, fix_commit, hunks } : {};
}

export function requestFrom(form: BugForm, earlier?: BugRequest): BugRequestInput {
  return {
    ...(earlier && unshownIn(earlier, form)),
    source:
      form.kind === "git"
        ? { kind: "git", repo: form.repo, fix: form.fix, base: form.base.trim() || undefined }
        : {
            kind: form.kind,
            package: form.package.trim().replace(/^(npm|pypi):/, ""),
            buggy: form.buggy,
            fixed: form.fixed,
            with: listIn(form.with, /[\s;]|,(?![<>=!~]|[\w,-]*\])/),
          },
    issue: form.issue,
    test: form.test.trim()
      ? { name: form.testName.trim(), content: form.test, path: form.testPath.trim() || undefined }
      : undefined,
    trust_test: (form.test.trim() !== "" && form.trust === "yes") || undefined,
    failure: form.failure.trim() || undefined,
    only: listIn(form.only, /[,;]/),
    narrow: form.narrow === "no" ? false : undefined,
    pull: form.pull ? Number(form.pull) : undefined,
    component: form.component || undefined,
  };
}

export function formFrom({
  source,
  issue,
  test,
  trust_test,
  failure,
  only,
  narrow,
  pull,
  component,
}: BugRequest): BugForm {
  return {
    ...EMPTY_FORM,
    ...("package" in source
      ? { ...source, with: source.with.join(" ") }
      : { repo: source.repo, base: source.base ?? "" }),
    fix: source.kind === "git" ? source.fix : "",
    issue,
    testName: test?.name ?? "",
    test: test?.content ?? "",
    testPath: test?.path ?? "",
    trust: trust_test ? "yes" : "",
    failure: failure ?? "",
    only: only.join(", "),
    narrow: narrow === false ? "no" : "",
    pull: pull ? String(pull) : "",
    component: component ?? "",
  };
}
