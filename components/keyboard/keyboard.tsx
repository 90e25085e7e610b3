import { Command } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { isPressOf, onApple } from "./keys";
import { Help, Palette } from "./palette";
import { EVERYWHERE, PALETTE, useShortcut } from "./use-shortcut";

/** A held Enter would press its button, or send its form, over and over. It may still add lines and step through matches. */
function dropHeldEnter(event: KeyboardEvent): void {
  const { key, repeat, target, ctrlKey, metaKey } = event;
  if (key !== "Enter" || !repeat) return;
  const isText =
    target instanceof HTMLElement && (target.isContentEditable || target.matches("textarea, [enterkeyhint=search]"));
  if (isText && !ctrlKey && !metaKey) return;
  event.preventDefault();
  event.stopPropagation();
}

/** The command palette and the list of shortcuts, with the button that opens the palette. */
export function Keyboard(): ReactNode {
  const [showsPalette, showPalette] = useState(false);
  const [showsHelp, showHelp] = useState(false);
  useShortcut({ keys: "?", label: "Show the keyboard shortcuts", group: EVERYWHERE }, () => showHelp(true));
  useEffect(() => {
    function toggle(event: KeyboardEvent): void {
      if (event.isComposing || !isPressOf(PALETTE.keys[0], event, onApple())) return;
      event.preventDefault();
      if (!event.repeat) showPalette((shown) => !shown);
    }
    // Captured, so that no editor or menu can keep it.
    window.addEventListener("keydown", toggle, true);
    window.addEventListener("keydown", dropHeldEnter, true);
    return () => {
      window.removeEventListener("keydown", toggle, true);
      window.removeEventListener("keydown", dropHeldEnter, true);
    };
  }, []);

  return (
    <>
      <Button
        tone="quiet"
        small
        icon={Command}
        aria-label="Command palette"
        aria-haspopup="dialog"
        aria-keyshortcuts="Control+K Meta+K"
        title="Command palette (Ctrl K or ⌘ K). Press ? for all shortcuts"
        onClick={() => showPalette(true)}
      />
      {showsHelp && <Help onClose={() => showHelp(false)} />}
      {showsPalette && <Palette onClose={() => showPalette(false)} />}
    </>
  );
}
