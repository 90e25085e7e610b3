import { javascript } from "@codemirror/lang-javascript";
import { markdown } from "@codemirror/lang-markdown";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { java } from "@codemirror/legacy-modes/mode/clike";
import { diff } from "@codemirror/legacy-modes/mode/diff";
import { dockerFile } from "@codemirror/legacy-modes/mode/dockerfile";
import { go } from "@codemirror/legacy-modes/mode/go";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { getChunks, unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { withLf } from "@/server/engine/base";
import { languageOf } from "@/server/engine/languages";

function syntaxOf(name: string): Extension {
  if (name === "statement") return markdown({ completeHTMLTags: false });
  if (name === "patch") return StreamLanguage.define(diff);
  if (name === "dockerfile") return StreamLanguage.define(dockerFile);
  const language = languageOf(name);
  if (language === "node") return javascript({ typescript: /\.[cm]?tsx?$/.test(name), jsx: name.endsWith("x") });
  if (language === "python") return [python(), indentUnit.of("    ")];
  return language ? StreamLanguage.define({ java, go, rust }[language]) : [];
}

// The page's own colours, which change with its theme.
const colour = (name: string): string => `var(--color-${name})`;
const tint = (name: string, percent: number): string => `color-mix(in srgb, ${colour(name)} ${percent}%, transparent)`;
const outlined = { background: colour("panel"), border: `1px solid ${colour("strong-line")}`, borderRadius: "4px" };

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.link], color: colour("accent") },
  { tag: [tags.string, tags.regexp, tags.number, tags.bool, tags.null, tags.monospace], color: colour("syntax") },
  { tag: [tags.comment, tags.meta], color: colour("muted") },
  { tag: [tags.heading, tags.strong], fontWeight: "600" },
  { tag: tags.inserted, color: colour("good") },
  { tag: tags.deleted, color: colour("bad") },
]);

const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--text-xs)", color: colour("ink") },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "20px" },
  ".cm-gutters": { background: colour("panel"), color: colour("muted"), border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "none" },
  "&.cm-focused .cm-activeLine, &.cm-focused .cm-activeLineGutter": { background: tint("ink", 4) },
  ".cm-cursor, .cm-dropCursor": { borderLeftColor: colour("ink") },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: tint("accent", 24),
  },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: tint("accent", 12) },
  ".cm-searchMatch, .cm-searchMatch.cm-searchMatch-selected": { background: colour("mark") },
  ".cm-searchMatch-selected": { outline: `1px solid ${colour("mark-line")}` },
  ".cm-specialChar": { color: colour("bad") },
  ".cm-panels": { background: colour("sunken"), color: colour("ink"), borderColor: colour("line") },
  ".cm-tooltip, .cm-textfield, .cm-foldPlaceholder": { ...outlined, color: colour("ink") },
  ".cm-button, .cm-button:active, .cm-textfield": { ...outlined, fontSize: "100%" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: colour("accent-fill"), color: colour("on-accent") },
  ".cm-deletedChunk": { background: colour("warn-soft"), minHeight: "26px" },
  ".cm-deletedChunk .cm-chunkButtons": { position: "static", float: "right" },
  ".cm-deletedChunk .cm-chunkButtons button": {
    ...outlined,
    color: colour("ink"),
    padding: "0 8px",
    fontFamily: "var(--font-sans)",
  },
  "&.cm-merge-b .cm-changedLine": { background: colour("accent-soft") },
});

const LOOK: Extension = [THEME, syntaxHighlighting(HIGHLIGHTS), EditorView.lineWrapping];

interface CodeEditorProps {
  /** Of the text, which chooses its syntax. */
  name: string;
  label: string;
  text: string;
  /** The other side of a conflict, whose lines are shown above those that differ. */
  theirs: string | undefined;
  isLocked: boolean;
  onChange(text: string): void;
}

const changing = new Compartment();

function choiceButton(choice: "accept" | "reject", choose: (event: MouseEvent) => void): HTMLElement {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = choice === "accept" ? "Keep mine" : "Take theirs";
  button.onclick = (event) => {
    const editor = button.closest<HTMLElement>(".cm-content");
    choose(event);
    editor?.focus();
  };
  return button;
}

const conflictsWith = (original: string): Extension =>
  unifiedMergeView({ original, gutter: false, highlightChanges: false, mergeControls: choiceButton });

/** Tab is left to the browser, and saving and leaving to the form around it. */
export default function CodeEditor({ name, label, text, theirs, isLocked, onChange }: CodeEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const report = useEffectEvent(onChange);
  const firstText = useEffectEvent(() => text);

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstText(),
      extensions: [
        EditorView.cspNonce.of(document.querySelector<HTMLScriptElement>("script[nonce]")?.nonce ?? ""),
        // A lone CR in a file would otherwise become a line end.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of(withLf),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && report(state.doc.toString())),
        Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])),
        basicSetup,
        LOOK,
        syntaxOf(name),
        changing.of([]),
      ],
    });
    view.current = editor;
    // The form holds the focus until the editor has loaded.
    if (document.activeElement === editor.dom.closest("form")) editor.focus();
    return () => editor.destroy();
  }, [name, label]);

  useEffect(() => {
    const editor = view.current;
    if (editor && editor.state.doc.toString() !== text) {
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
    }
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    const extensions = [EditorState.readOnly.of(isLocked), theirs === undefined ? [] : conflictsWith(theirs)];
    editor?.dispatch({ effects: changing.reconfigure(extensions) });
    const first = theirs === undefined || !editor ? undefined : getChunks(editor.state)?.chunks[0];
    if (first)
      editor?.dispatch({
        effects: EditorView.scrollIntoView(Math.min(first.fromB, editor.state.doc.length), { y: "center" }),
      });
  }, [theirs, isLocked]);

  return <div ref={parent} className="min-h-0 flex-1" />;
}
