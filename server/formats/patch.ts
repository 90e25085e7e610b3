export interface RepairedPatch {
  patch: string;
  /** What was changed on the way in, in words for the submitter. */
  repairs: string[];
}

/** Undoes damage that patches suffer in transit. No repair changes what a hunk means. */
export function repairPatch(text: string | null | undefined): RepairedPatch {
  if (!text || text.trim() === "") return { patch: "", repairs: [] };
  let patch = text;
  const repairs: string[] = [];

  // Git ends its own header lines with LF even when the file has CRLF, so CRLF there came from the transport.
  if (/^\+\+\+ [^\n]*\r\n/m.test(patch) && !/[^\r]\n/.test(patch)) {
    patch = patch.replaceAll("\r\n", "\n");
    repairs.push("Converted CRLF line ends to LF.");
  }

  const opening = /^```[\w-]*[ \t]*\r?\n/m.exec(patch);
  const firstHeader = patch.search(/^(diff --git |--- )/m);
  if (opening && opening.index < firstHeader) {
    // Every line of a hunk starts with a marker, so a fence at the margin is never part of the patch.
    const blocks = patch.split(/^```[^\n]*\n?/m).filter((_block, index) => index % 2 === 1);
    patch = blocks.filter((block) => /^(diff --git |--- )/m.test(block)).join("") || patch;
    repairs.push("Took the patch out of its Markdown fence.");
  }

  if (!patch.endsWith("\n")) {
    patch += "\n";
    repairs.push("Added the missing last newline.");
  }
  return { patch, repairs };
}
