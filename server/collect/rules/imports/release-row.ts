import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { hashOf, isObject, LIMITS, parseJson, sha256 } from "../../../engine/base";
import { exportedTestId } from "../../../engine/runners";
import { problemStatement, relativePath, wholeLists, withRelatedTests } from "../../../engine/task";
import { COLUMNS, columnsOf, LATER_COLUMNS, only, type Row } from "../../../platform/rules";
import {
  datasetRowSchema,
  FORMAT_WITH_SUITE,
  imageName,
  mustCarry,
  originOf,
  type Passport,
  passportSchema,
  type ReleaseRow,
  releaseNameSchema,
} from "../release-rows";
import { fieldName, filledFields, list, readFields, refuse, text } from "./fields";
import { refuseOver } from "./records";

const PLAIN_NAME = /^\w[\w.-]{0,254}$/;

const headSchema = z.object({ format: z.int(), release: releaseNameSchema, agent_safe: z.boolean().optional() });

const rowSchema = z.object(
  Object.fromEntries(
    Object.entries(COLUMNS).map(([name, kind]) => [name, kind === "list" ? list(text) : text.nullable().default(null)]),
  ),
);
const NAMES = new Map(Object.keys(COLUMNS).map((name) => [fieldName(name), name]));

export const isReleaseRow = (value: unknown): value is object => isObject(value) && filledFields(value).has("bugsmith");

/** These end up in paths, addresses and image names. */
function requireSafeNames({ content, suite }: Passport): void {
  const { instance_id, repo, base_commit, recipe } = content;
  const [owner = "", name = "", ...more] = repo.split("/");
  const { test_files, test_patch_paths } = withRelatedTests(content);
  const isPlain = [instance_id, owner, name, recipe.toolchain.version].every((each) => PLAIN_NAME.test(each));
  if (!isPlain || more.length > 0) refuse("its id, repository or toolchain is not a plain name");
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(base_commit)) refuse("its base commit is not a whole hash");
  if (content.issue_url !== null && !/^https?:\/\//i.test(content.issue_url)) refuse("its issue has no web address");
  const suiteFiles = suite?.parts.flatMap(({ files }) => files) ?? [];
  if (![...test_files, ...test_patch_paths, ...suiteFiles].every((path) => relativePath.safeParse(path).success)) {
    refuse("a test's path leads out of the project");
  }
  if (!mustCarry(content.source)) originOf(content, "-");
}

/** What is graded here comes from the passport, and what is downloaded from the columns, so they must agree. */
function requireAgreement(row: Row, { platform, content, required, suite }: Passport): void {
  const agrees = {
    version: row.version === hashOf(content),
    instance_id: row.instance_id === content.instance_id,
    repo: row.repo === content.repo,
    base_commit: row.base_commit === content.base_commit,
    created_at: row.created_at === content.fixed_at,
    problem_statement: row.problem_statement === problemStatement(content),
    patch: sha256(row.patch ?? "") === content.gold_patch_blob,
    test_patch: sha256(row.test_patch ?? "") === content.test_patch_blob,
    image: row.image === imageName(content.instance_id, platform),
    docker_image: row.docker_image === row.image,
    source_kind: row.source_kind === content.source.kind,
    PASS_TO_PASS:
      !suite || isDeepStrictEqual(row.PASS_TO_PASS, wholeLists(required, suite).passToPass.map(exportedTestId)),
  };
  const [changed] = Object.entries(agrees).find(([, holds]) => !holds) ?? [];
  if (changed) refuse(`its ${changed} was changed after it was exported. Import the file as it was downloaded`);
}

export function readReleaseRow(where: string, value: object): ReleaseRow {
  const named = Object.entries(value).map(([key, each]) => [NAMES.get(fieldName(key)), each ?? undefined]);
  const given = Object.fromEntries(named);
  const { bugsmith } = readFields(z.object({ bugsmith: text }), given);
  const stated = { bugsmith: parseJson(bugsmith) };
  const { format, release, agent_safe } = readFields(z.object({ bugsmith: headSchema }), stated).bugsmith;
  if (format > FORMAT_WITH_SUITE) refuse("a newer Bugsmith exported it. Upgrade this one");
  if (agent_safe) return { where, release, member: null };

  const passport = readFields(z.object({ bugsmith: passportSchema }), stated).bugsmith;
  const read: Row = readFields(rowSchema, given);
  const columns = columnsOf(read).filter((name) => read[name] !== null || !LATER_COLUMNS.includes(name));
  const row = { ...only(read, columns), hints_text: read.hints_text ?? "" };
  refuseOver(LIMITS.patchBytes, "the patch", row.patch ?? "");
  refuseOver(LIMITS.patchBytes, "the test patch", row.test_patch ?? "");
  requireAgreement(row, passport);
  requireSafeNames(passport);
  readFields(datasetRowSchema, row);
  return { where, release, member: { row, passport } };
}
