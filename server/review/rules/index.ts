export {
  type Agreement,
  answerTo,
  coefficientLabel,
  TOPICS,
  type Topic,
  topicSchema,
  WHY_KAPPA_MISLEADS,
} from "./agreement";
export type { Check, Duplicate } from "./checklist/checks";
export { licenceKind } from "./checklist/licence-kind";
export { alike, NEAR } from "./checklist/similarity";
export type { ReviewKind } from "./consensus";
export { anchorKey, type LineAnchor, parseAnchorKey } from "./line-anchor";
export {
  MOST_LISTED,
  PROGRESS_WORDS,
  type Progress,
  type QualityFilter,
  type ReviewFilter,
  showSchema,
  timeLabel,
} from "./quality";
export { FILTERS, QUEUE_PAGE, SHOWS, type Show } from "./queue";
export { allLackYes, askForYes, lacksYes, whoMatches } from "./reported-failure";
export { EMPTY_RUBRIC, isBlankDraft, LONGEST_NOTE, QUESTION_NAMES, QUESTIONS, type Rubric } from "./rubric";
export { wordsOf } from "./sheets/headers";
export {
  isSummary,
  readSheet,
  type Sheet,
  type SheetFile,
  type SheetRow,
  type TableKind,
  textOf,
} from "./sheets/table";
export { dateReader, isBlank, plain, unreadable, yesOrNo } from "./sheets/values";
export { writeSheet } from "./sheets/write";
export { isMyTurn } from "./turn";
