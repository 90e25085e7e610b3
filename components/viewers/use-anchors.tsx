import { useQueryState } from "nuqs";
import { createContext, type ReactNode, useContext, useEffect, useMemo, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { toast } from "sonner";
import { anchorKey, type LineAnchor, parseAnchorKey } from "@/server/review/rules";

/** What a page hangs on the lines of the patches and logs inside it. */
export interface LineNotes {
  /** The lines that have something under them. */
  anchors: readonly LineAnchor[];
  render(anchor: LineAnchor): ReactNode;
  /** The reader wants to write on this line. */
  start(anchor: LineAnchor): void;
}

export const LineNotesContext = createContext<LineNotes | null>(null);

/** A line, in whichever blob the viewer shows. */
export type Place = Omit<LineAnchor, "blob">;

/** Links to a viewer's lines, and the notes under them. It stays the same object while only a note's content changes. */
export interface Anchors {
  isLinkable: boolean;
  /** The line that the address names. */
  linked: Place | null;
  isLinked(place: Place): boolean;
  link(place: Place): void;
  copyLink(place: Place): Promise<void>;
  /** Absent where the page takes no comments. */
  comment?(place: Place): void;
  noted: readonly Place[];
  /** What goes under a line, if anything. */
  noteAt(place: Place | undefined): ReactNode;
}

const ANY_BLOB = "0".repeat(64);

/** A job's log has no blob, and an id of another shape stands in its keys. */
function placeIn(id: string | undefined, key: string | null): Place | null {
  return id && key?.startsWith(`${id}:`) ? parseAnchorKey(ANY_BLOB + key.slice(id.length)) : null;
}

/**
 * Gives the anchors, and the notes themselves, which the viewer renders after its lines. A note lives in an element
 * that moves to wherever its line is, so a half-written one outlasts a change of layout or the folding of its file.
 */
export function useAnchors(id: string | undefined): [Anchors, ReactNode] {
  const [address, setAddress] = useQueryState("at");
  const at = placeIn(id, address) && address;
  const linked = useMemo(() => placeIn(id, at), [id, at]);

  const notes = useContext(LineNotesContext);
  const latest = useRef(notes);
  latest.current = notes;
  const takesNotes = notes !== null && parseAnchorKey(`${id}:1`) !== null;
  const own = new Map(notes?.anchors.filter(({ blob }) => blob === id).map((anchor) => [anchorKey(anchor), anchor]));
  const ownKeys = JSON.stringify([...own.keys()]);

  const [homes] = useState(() => new Map<string, HTMLElement>());
  for (const key of own.keys()) if (!homes.has(key)) homes.set(key, document.createElement("div"));

  // When a note's form closes, the focus goes back to its line, where the reader was.
  const writingFrom = useRef<HTMLElement | null | undefined>(null);
  useEffect(() => {
    if ([...homes.values()].some((home) => home.querySelector("form"))) return;
    if (document.activeElement === document.body) writingFrom.current?.focus({ preventScroll: true });
    writingFrom.current = null;
  });

  const anchors = useMemo((): Anchors => {
    const anchorOf = ({ line, file }: Place): LineAnchor => ({ blob: id ?? "", line, file });
    const keyOf = (place: Place): string => anchorKey(anchorOf(place));
    const keys = new Set<string>(JSON.parse(ownKeys));
    const comment = (place: Place): void => {
      writingFrom.current = document.activeElement?.closest<HTMLElement>(".line");
      latest.current?.start(anchorOf(place));
    };
    return {
      isLinkable: id !== undefined,
      linked,
      isLinked: (place) => linked?.line === place.line && keyOf(linked) === keyOf(place),
      link: (place) => void setAddress(keyOf(place)),
      async copyLink(place) {
        const url = new URL(window.location.href);
        url.searchParams.set("at", keyOf(place));
        void setAddress(keyOf(place));
        try {
          await navigator.clipboard.writeText(url.href);
          toast(`Copied the link to line ${place.line}`);
        } catch {
          toast.error("The browser refused to copy. The link is in the address bar.");
        }
      },
      comment: takesNotes ? comment : undefined,
      noted: [...keys].flatMap((key) => placeIn(id, key) ?? []),
      noteAt(place) {
        const home = place && keys.size > 0 && keys.has(keyOf(place)) && homes.get(keyOf(place));
        return home && <NoteSlot key={keyOf(place)} home={home} />;
      },
    };
  }, [id, linked, ownKeys, takesNotes, homes, setAddress]);

  return [
    anchors,
    [...own].map(([key, anchor]) => createPortal(notes?.render(anchor), homes.get(key) as Element, key)),
  ];
}

function NoteSlot({ home }: { home: HTMLElement }): ReactNode {
  return (
    <div
      data-note
      className="flow-root border-y bg-page font-sans text-sm"
      ref={(slot) => {
        if (slot && home.parentNode !== slot) slot.append(home);
      }}
    />
  );
}
