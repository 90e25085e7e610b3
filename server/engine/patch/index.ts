export { pastedPatch, patchForEditing, recountPatch, textDiff } from "./edited";
export { foreseenRepairs } from "./fit";
export { type Hunk, hunksOf, linesOf, NO_LINE_END, signedLines } from "./hunks";
export { endOf, type FileDiff, faultOf, filesOf, pathsInPatch, pathsOf, textOf } from "./parse";
export { quote } from "./paths";
export { type RepairedPatch, repairPatch, repairPrediction } from "./repair";
