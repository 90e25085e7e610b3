export { groupBy, memoised, pick } from "./collections";
export {
  type Cause,
  CouldNotRun,
  causeSchema,
  describeIssues,
  diskIsFull,
  FULL_DISK_ADVICE,
  isDiskFull,
  isTransient,
  LONGEST_WAIT_FOR_ROOM_MS,
  messageOf,
  notPublic,
  orNotFound,
  orRefusal,
  Paused,
  parseInput,
  pauseCauseSchema,
  Refusal,
  type RefusalKind,
  ranOutOfRoom,
  SAYS_DISK_FULL,
  Throttled,
  WouldReplace,
} from "./errors";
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
  refuseOversizedJson,
} from "./json";
export { LIMITS, MEGABYTE, megabytes } from "./limits";
export { isPlainText, withLf, withLineEndsOf } from "./line-ends";
export { LineSplitter } from "./lines";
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
  occursOver,
  percent,
  plural,
  squeezeSpaces,
  UNSEEN,
  unixText,
  visible,
  visiblePath,
  wordsIn,
} from "./text";
export { DAY_MS, HOUR_MS, liesAhead, STEADY_SLACK_MS, steadyNow, wallTimeOf } from "./time";
export { affectsBehaviour, isWord, type PatchedFile, patchedFiles, type Token, textsOf, tokensOf } from "./tokens";
export { decodeUtf8 } from "./utf8";
