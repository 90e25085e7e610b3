export {
  type Cause,
  CouldNotRun,
  causeSchema,
  describeIssues,
  isTransient,
  messageOf,
  notPublic,
  orNotFound,
  orRefusal,
  Paused,
  parseInput,
  pauseCauseSchema,
  Refusal,
  type RefusalKind,
  Throttled,
  WouldReplace,
} from "./errors";
export {
  diskIsFull,
  FULL_DISK_ADVICE,
  isDiskFull,
  LONGEST_WAIT_FOR_ROOM_MS,
  ranOutOfRoom,
  SAYS_DISK_FULL,
} from "./full-disk";
export { groupBy, pick } from "./group-by";
export { hashOf, sha256 } from "./hash";
export {
  filledLines,
  isJsonLines,
  isObject,
  jsonIfAny,
  type Member,
  membersOf,
  type Piece,
  parseJson,
  piecesOf,
} from "./json";
export { refuseOversizedJson } from "./json-marks";
export { LIMITS, MEGABYTE, megabytes } from "./limits";
export { isPlainText, withLf, withLineEndsOf } from "./line-ends";
export { LineSplitter } from "./lines";
export { memoised } from "./memoised";
export { occursOver } from "./occurs-over";
export { type Platform, platformSchema, USUAL_PLATFORM } from "./platform";
export { checkQuotations, finderIn, type Span } from "./quotations";
export { fetchableUrl, repoFromUrl } from "./repository-name";
export { allOf, continued, word, words } from "./shell";
export {
  clip,
  firstLine,
  hasEveryWord,
  listAll,
  listSome,
  percent,
  plural,
  squeezeSpaces,
  unixText,
  wordsIn,
} from "./text";
export { DAY_MS, HOUR_MS, liesAhead, STEADY_SLACK_MS, steadyNow, wallTimeOf } from "./time";
export { affectsBehaviour, isWord, type PatchedFile, patchedFiles, type Token, textsOf, tokensOf } from "./tokens";
export { decodeUtf8 } from "./utf8";
export { UNSEEN, visible, visiblePath } from "./visible";
