import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Option } from "commander";
import { clip, firstLine, LIMITS, messageOf, parseInput, Refusal } from "../../engine/base";
import { EDIT_KIND_LABELS, labelOfText, listParts, type Texts, testName, testPathOf } from "../../engine/task";
import { type Command, collect, EXIT, notEmpty, readUserText, remark, type Session, table } from "../../platform";
import { describeReproduction, finishReproductions, getCandidate, versionOf } from "../../reproduce";
import { EditConflict, getHistory, saveEdit } from "../editing/save";
import { getTexts, textsQuerySchema } from "../editing/texts";

interface EditOptions
  extends Partial<Record<"title" | "titleFile" | "statement" | "patch" | "dockerfile" | "base" | "note", string>> {
  test?: string[];
  dropTest?: string[];
}

const FILE_NAMES: Record<string, string> = {
  title: "title.txt",
  statement: "statement.md",
  patch: "gold.patch",
  dockerfile: "Dockerfile",
};

async function titleFrom({ title, titleFile }: EditOptions): Promise<Texts> {
  if (titleFile) return { title: (await readUserText(titleFile, LIMITS.editedTextBytes)).trim() };
  if (title === undefined) return {};
  // Every other part is given as a file, and `texts` writes this one to a file too.
  if (existsSync(title)) throw new Refusal("bad_input", `--title takes the text itself. Use --title-file ${title}.`);
  return { title };
}

async function textsFrom(options: EditOptions): Promise<Texts> {
  const texts = await titleFrom(options);
  for (const name of ["statement", "patch", "dockerfile"] as const) {
    if (options[name]) texts[name] = await readUserText(options[name], LIMITS.editedTextBytes);
  }
  for (const pair of options.test ?? []) {
    const [, path, file] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!path || !file) throw new Refusal("bad_input", "--test takes PATH=FILE, such as tests/test_loop.py=mine.py.");
    texts[testName(path)] = await readUserText(file, LIMITS.testFileBytes);
  }
  for (const path of options.dropTest ?? []) texts[testName(path)] = null;
  return texts;
}

async function edit(session: Session, id: string, options: EditOptions): Promise<void> {
  const { context, ports } = session;
  const { titleFile, statement, patch, dockerfile, test = [] } = options;
  const files = [titleFile, statement, patch, dockerfile, ...test.map((pair) => pair.slice(pair.indexOf("=") + 1))];
  const written = files.flatMap((file) => (file === undefined ? [] : (markedAbove(id, resolve(file)) ?? [])))[0];
  const { base = written?.version ?? versionOf(context, id).hash, note } = options;
  const saved = await saveEdit(context, ports, { id, base, note, texts: await textsFrom(options) });
  // The files lack whatever was merged in, so then they still begin from their old version.
  if (written && !saved.merged) markTextsFolder(id, { ...written, version: saved.version });
  remark(`Saved the ${listParts(saved.parts)} as version ${saved.version.slice(0, 12)}.`);
  if (saved.merged) remark(`It is merged with ${saved.parent.slice(0, 12)}, which was saved meanwhile.`);
  if (saved.returns) remark("An earlier version has this very content, so any reviews of it apply again.");
  const candidate = getCandidate(context, versionOf(context, id, saved.parent).candidate_id);
  for (const result of await finishReproductions(session, [candidate])) {
    session.print({ ...result, ...saved }, () => describeReproduction(result));
  }
}

function reportConflict(session: Session, id: string, error: unknown): void {
  if (!(error instanceof EditConflict)) throw error;
  const { message, view } = error;
  const advice = `Get that version with \`bugsmith texts ${id} --out DIR\`, and edit again with --base ${view.version.slice(0, 12)}.`;
  remark(`error: ${message}`);
  session.print({ error: message, ...view }, () => advice);
  process.exitCode = EXIT.badInput;
}

async function writeTexts(folder: string, texts: Texts): Promise<string[]> {
  const paths: string[] = [];
  for (const [name, text] of Object.entries(texts)) {
    const path = resolve(folder, FILE_NAMES[name] ?? `test/${testPathOf(name)}`);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text ?? "", { flag: "wx" });
    } catch (error) {
      const isThere = (error as NodeJS.ErrnoException).code === "EEXIST";
      throw new Refusal("bad_input", `${path} can't be written: ${isThere ? "it exists" : messageOf(error)}.`);
    }
    paths.push(path);
  }
  return paths;
}

export function addEditingCommands(program: Command): void {
  program
    .command("texts")
    .description("write an instance's statement, gold patch, test files and Dockerfile to a folder, to edit them")
    .argument("<id>", "the instance")
    .requiredOption("--out <dir>", "the folder. No file in it is overwritten", notEmpty)
    .option("--of <version>", "default: the current version")
    .run(async ({ context, ports, print }, id: string, options: { out: string; of?: string }) => {
      const query = parseInput(textsQuerySchema, { id, version: options.of });
      const { version, texts, left_out } = await getTexts(context, ports, query);
      const files = await writeTexts(options.out, texts);
      markTextsFolder(id, { folder: options.out, version });
      for (const name of left_out) remark(`Left out ${labelOfText(name)}, which is binary or too large.`);
      print({ version, files, left_out }, () => [...files, `Edit with --base ${version.slice(0, 12)}`].join("\n"));
    });

  program
    .command("edit")
    .description("make a new version of an instance, and verify it")
    .argument("<id>", "the instance")
    .option("--title <text>", "the statement's title")
    .addOption(new Option("--title-file <file>", "the same, from a file").argParser(notEmpty).conflicts("title"))
    .option("--statement <file>", "the statement, as Markdown without its title", notEmpty)
    .option("--patch <file>", "the gold patch. Its hunks are recounted", notEmpty)
    .option("--test <path=file>", "the whole text of the test file at this path in the project (repeatable)", collect)
    .option("--drop-test <path>", "take a file out of the tests (repeatable)", collect)
    .option("--dockerfile <file>", "the Dockerfile. It is then built only in a container", notEmpty)
    .option(
      "--base <version>",
      "the version that you began from, to merge with later edits (default: that of the folder that `texts` wrote, else the current one)",
    )
    .option("--note <text>", "why")
    .run((session, id: string, options: EditOptions) =>
      edit(session, id, options).catch((error) => reportConflict(session, id, error)),
    );

  program
    .command("history")
    .description("list an instance's versions: who made each, and what changed")
    .argument("<id>", "the instance")
    .run(({ context, print }, id: string) => {
      const history = getHistory(context, id);
      const rows = history.map(({ version, state, kind, editor, changes, note }) => [
        version.slice(0, 12),
        state,
        EDIT_KIND_LABELS[kind] + (editor ? ` by ${editor}` : ""),
        listParts(changes.map(({ part }) => part)) || "-",
        clip(firstLine(note), 60),
      ]);
      print(history, () => table(["VERSION", "STATE", "HOW", "CHANGED", "NOTE"], rows));
    });
}

const MARK = ".bugsmith-version";

interface TextsFolder {
  folder: string;
  version: string;
}

/** Notes which version a folder's texts began from, so that an edit of them can be merged with later ones. */
function markTextsFolder(id: string, { folder, version }: TextsFolder): void {
  writeFileSync(join(folder, MARK), `${id} ${version}\n`);
}

/** The folder of this instance's texts that a path lies in. */
function markedAbove(id: string, path: string): TextsFolder | null {
  const folder = dirname(path);
  if (folder === path) return null;
  if (!existsSync(join(folder, MARK))) return markedAbove(id, folder);
  const [owner, version] = readFileSync(join(folder, MARK), "utf8").trim().split(" ");
  return owner === id && version ? { folder, version } : null;
}
