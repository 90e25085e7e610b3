import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Tag } from "@/components/ui/bits";
import { Card } from "@/components/ui/page";
import { listSome, plural, visible, visiblePath } from "@/server/engine/base";
import { filesToFind, type Level, type Localisation, type TouchedFile } from "@/server/engine/checks";

const MOST_FUNCTIONS = 30;

const UNPARSED: Record<NonNullable<TouchedFile["unparsed"]>, string | null> = {
  other_language: null,
  too_large: "Past the limit for parsing.",
  minified: "Minified, so its functions can't be told apart.",
  does_not_fit: "Its hunks don't match the buggy code.",
  gave_up: "The parser gave up on it.",
};

function Place({ isShared, children }: { isShared: boolean; children: ReactNode }): ReactNode {
  return (
    <span className="flex items-start gap-1.5 font-mono text-xs leading-5 wrap-anywhere">
      {isShared ? (
        <Check role="img" aria-label="In both" className="mt-0.5 size-4 shrink-0 text-good" />
      ) : (
        <span className="w-4 shrink-0" />
      )}
      <span className="min-w-0">{children}</span>
    </span>
  );
}

function FileRow({ file, other, counts }: { file: TouchedFile; other?: TouchedFile; counts: boolean }): ReactNode {
  const { functions, added_functions, unparsed } = file;
  const remarks = [
    functions.length > MOST_FUNCTIONS && `And ${functions.length - MOST_FUNCTIONS} more functions.`,
    added_functions.length > 0 && `Adds ${visible(listSome(added_functions, 8))}.`,
    file.outside_functions && "Changes lines outside any function.",
    unparsed && UNPARSED[unparsed],
  ].filter(Boolean);
  return (
    <li>
      <Place isShared={other !== undefined}>
        <span className="font-semibold">{visiblePath(file.path)}</span>{" "}
        <span className="font-sans">
          {file.is_new && <Tag>New</Tag>} {!counts && <Tag>Not counted</Tag>}
        </span>
      </Place>
      <div className="pl-5.5">
        {functions.slice(0, MOST_FUNCTIONS).map((name) => (
          <Place key={name} isShared={other?.functions.includes(name) ?? false}>
            {visible(name)}
          </Place>
        ))}
        {remarks.length > 0 && <p className="text-xs leading-5 text-muted wrap-anywhere">{remarks.join(" ")}</p>}
      </div>
    </li>
  );
}

interface SideProps {
  title: string;
  files: readonly TouchedFile[];
  others: readonly TouchedFile[];
  counted: readonly TouchedFile[];
  more?: number;
}

function Side({ title, files, others, counted, more = 0 }: SideProps): ReactNode {
  return (
    <div className="min-w-0 px-4 py-3">
      <h3 className="mb-1.5 text-sm font-medium text-muted">{title}</h3>
      <ul aria-label={title} className="space-y-1.5 text-sm">
        {files.map((file) => (
          <FileRow
            key={file.path}
            file={file}
            other={others.find(({ path }) => path === file.path)}
            counts={counted.includes(file)}
          />
        ))}
        {files.length === 0 && <li className="text-muted">No file.</li>}
        {more > 0 && <li className="text-muted">And {plural(more, "more file")}.</li>}
      </ul>
    </div>
  );
}

function describeFunctions(level: Level | null): string {
  if (!level) return "Its functions were not measured.";
  if (level.gold === 0) return "The gold patch changes no existing function, so the files decide both levels.";
  return `It touches ${level.found} of its ${plural(level.gold, "function")}.`;
}

export function LocalisationCard({ localisation }: { localisation: Localisation }): ReactNode {
  const { file, patch, gold } = localisation;
  return (
    <Card
      title="Localisation"
      note={`This patch touches ${file.found} of the gold patch's ${plural(file.gold, "file")}. ${describeFunctions(localisation.function)}`}
      body="grid max-md:divide-y md:grid-cols-2 md:divide-x"
    >
      <Side title="This patch" files={patch} others={gold} counted={patch} more={file.touched - patch.length} />
      <Side title="The gold patch" files={gold} others={patch} counted={filesToFind(gold)} />
    </Card>
  );
}
