export { type Agreement, coefficientLabel, WHY_KAPPA_MISLEADS } from "./agreement/coefficients";
export { answerTo, TOPICS, type Topic, topicSchema } from "./agreement/topics";
export type { Check, Duplicate } from "./checklist/check";
export { alike } from "./checklist/content-checks";
export { licenceKind } from "./checklist/licence-kind";
export { NEAR } from "./checklist/similarity";
export type { ReviewKind } from "./consensus";
export { anchorKey, type LineAnchor, parseAnchorKey } from "./line-anchor";
export { drawSample, isSound } from "./quality/audit";
export {
  MOST_LISTED,
  PROGRESS_WORDS,
  type Progress,
  type QualityFilter,
  type ReviewFilter,
  showSchema,
} from "./quality/filter";
export { DEFAULT_MARGIN, sampleSizeFor, soundInPopulation } from "./quality/sample-size";
export { timeLabel } from "./quality/throughput";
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
