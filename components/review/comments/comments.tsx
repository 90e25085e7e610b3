import { ChevronLeft, FileDiff, Reply, ScrollText } from "lucide-react";
import { parseAsString, useQueryState } from "nuqs";
import { type ReactNode, type Ref, useMemo, useState } from "react";
import { api, useAction } from "@/components/api";
import { Key, Tag, When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { StoredDiff } from "@/components/viewers/diff";
import { StoredLog } from "@/components/viewers/log";
import { Markdown } from "@/components/viewers/markdown";
import { type LineNotes, LineNotesContext } from "@/components/viewers/use-anchors";
import { plural, visiblePath } from "@/server/engine/base";
import type { CommentsView, CommentView, InstanceView } from "@/server/review";
import { anchorKey, type LineAnchor, LONGEST_NOTE, parseAnchorKey } from "@/server/review/rules";

function Comment({ comment, version }: { comment: CommentView; version: string }): ReactNode {
  return (
    <article className="px-3 py-2.5">
      <p className="mb-1 flex flex-wrap items-center gap-x-2 text-xs text-muted">
        <span className="font-medium text-ink wrap-anywhere">{comment.author}</span>
        <When at={comment.created_at} />
        {comment.version !== version && <Tag>on version {comment.version.slice(0, 7)}</Tag>}
      </p>
      <Markdown>{comment.body}</Markdown>
    </article>
  );
}

interface ComposerProps {
  id: string;
  anchor?: LineAnchor;
  fieldRef?: Ref<HTMLTextAreaElement>;
  onDone?(): void;
}

function Composer({ id, anchor, fieldRef, onDone }: ComposerProps): ReactNode {
  // What is typed outlasts a change of tab, and a line that scrolls out of a long viewer.
  const storageKey = `comment:${id}:${anchor ? anchorKey(anchor) : ""}`;
  const [body, setBody] = useState(() => sessionStorage.getItem(storageKey) ?? "");
  function type(text: string): void {
    setBody(text);
    if (text) sessionStorage.setItem(storageKey, text);
    else sessionStorage.removeItem(storageKey);
  }
  const add = useAction(api.reviews.comment, { onSuccess: () => type("") });
  const canSend = body.trim() !== "" && !add.isPending;

  return (
    <Form
      className="space-y-2 p-3"
      onSend={() => {
        if (canSend) add.mutate({ id, body, anchor }, { onSuccess: () => onDone?.() });
      }}
    >
      <textarea
        ref={fieldRef}
        aria-label={anchor ? `Your comment on line ${anchor.line}` : "Your comment"}
        placeholder="Write a comment"
        maxLength={LONGEST_NOTE}
        value={body}
        onChange={(event) => type(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
          if (event.key !== "Escape") return;
          event.currentTarget.blur();
          onDone?.();
        }}
        className="control block field-sizing-content max-h-72 min-h-16 resize-none"
      />
      <div className="flex justify-end gap-2">
        {onDone && (
          <Button small tone="quiet" onClick={onDone}>
            Cancel
          </Button>
        )}
        <Button small type="submit" tone="primary" disabled={!canSend} busy={add.isPending}>
          Comment <Key>Ctrl ↵</Key>
        </Button>
      </div>
    </Form>
  );
}

function nameOf({ blob, file }: LineAnchor, { verification }: InstanceView): string {
  if (file) return visiblePath(file.path);
  if (blob === verification?.build.log_blob) return "Build log";
  for (const [side, runs] of Object.entries(verification?.runs ?? {})) {
    const position = runs.findIndex((run) => run.log_blob === blob);
    if (position >= 0) return `Run ${position + 1} ${side} the fix`;
  }
  return "An earlier log";
}

interface CommentsTabProps extends CommentsView {
  instance: InstanceView;
  fieldRef: Ref<HTMLTextAreaElement>;
}

/** The whole conversation. A comment on a line opens the very patch or log that it was written on. */
export function CommentsTab({ instance, comments, hidden, fieldRef }: CommentsTabProps): ReactNode {
  const [at, setAt] = useQueryState("at", parseAsString.withOptions({ history: "push" }));
  const opened = comments.some(({ anchor }) => anchor && anchorKey(anchor).startsWith(at?.slice(0, 64) ?? "-"))
    ? parseAnchorKey(at ?? "")
    : null;

  if (opened) {
    return (
      <div className="flex h-full flex-col items-stretch gap-3">
        <Button tone="quiet" small icon={ChevronLeft} className="-ml-2 self-start" onClick={() => setAt(null)}>
          All comments
        </Button>
        {opened.file ? (
          <div className="space-y-3">
            <StoredDiff blob={opened.blob} />
          </div>
        ) : (
          <StoredLog blob={opened.blob} title={nameOf(opened, instance)} fileName="commented.log" className="min-h-0" />
        )}
      </div>
    );
  }
  return (
    <div className="max-w-3xl space-y-3">
      {hidden > 0 && (
        <Notice tone="muted">
          {plural(hidden, "comment by others is", "comments by others are")} hidden until you have given your review.
        </Notice>
      )}
      {comments.length + hidden === 0 && (
        <p className="text-sm text-muted">No comments yet. Write one here, or on any line of a patch or log.</p>
      )}
      {comments.map((comment) => {
        const { anchor } = comment;
        const Icon = anchor?.file ? FileDiff : ScrollText;
        return (
          <div key={comment.id} className="overflow-hidden rounded-lg border bg-panel">
            {anchor && (
              <button
                type="button"
                onClick={() => setAt(anchorKey(anchor))}
                className="flex w-full items-center gap-1.5 border-b bg-sunken px-3 py-1.5 text-left text-xs -outline-offset-2"
              >
                <Icon className="size-3.5 shrink-0 text-muted" />
                <span className="link wrap-anywhere">{`${nameOf(anchor, instance)}, line ${anchor.line}`}</span>
              </button>
            )}
            <Comment comment={comment} version={instance.version} />
          </div>
        );
      })}
      <div className="-m-3 mt-0">
        <Composer id={instance.instance_id} fieldRef={fieldRef} />
      </div>
    </div>
  );
}

const focusOnMount = (element: HTMLElement | null): void => element?.focus();

interface LineCommentsProps {
  id: string;
  version: string;
  comments: readonly CommentView[] | undefined;
  children: ReactNode;
}

/** Lets every patch and log inside it show and take comments on its lines. */
export function LineComments({ id, version, comments, children }: LineCommentsProps): ReactNode {
  const [writingOn, setWritingOn] = useState<LineAnchor | null>(null);
  const notes = useMemo((): LineNotes => {
    const anchors = [...(comments ?? []).map(({ anchor }) => anchor), writingOn].filter((anchor) => anchor !== null);
    return {
      anchors: [...new Map(anchors.map((anchor) => [anchorKey(anchor), anchor])).values()],
      start: setWritingOn,
      render(anchor) {
        const isHere = (other: LineAnchor | null): boolean => other !== null && anchorKey(other) === anchorKey(anchor);
        return (
          <div className="mx-3 my-2 max-w-2xl divide-y rounded-lg border bg-panel font-sans text-sm whitespace-normal text-ink">
            {comments?.map(
              (comment) => isHere(comment.anchor) && <Comment key={comment.id} comment={comment} version={version} />,
            )}
            {isHere(writingOn) ? (
              <Composer id={id} anchor={anchor} fieldRef={focusOnMount} onDone={() => setWritingOn(null)} />
            ) : (
              <div className="p-1">
                <Button tone="quiet" small icon={Reply} onClick={() => setWritingOn(anchor)}>
                  Reply
                </Button>
              </div>
            )}
          </div>
        );
      },
    };
  }, [id, version, comments, writingOn]);
  return <LineNotesContext value={notes}>{children}</LineNotesContext>;
}
