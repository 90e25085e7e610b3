import type { Options } from "react-hotkeys-hook";

/** Shortcuts rest while something is typed or a menu is open, but not just because a checkbox has the focus. */
export const KEYS: Options = {
  enableOnFormTags: true,
  ignoreEventWhen: ({ target }) =>
    target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select, [role=menu]") !== null,
};
