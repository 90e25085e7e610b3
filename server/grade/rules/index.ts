export { agentRunOf, type Ending, endingSchema, redactConfiguration } from "./agent-run";
export { type Cell, cellStateSchema, dayAfter, MEASURES, predates, type ScoreSheet, stateAt } from "./board/board";
export { type Cited, citationOf, citationOfReported, METHODS, PAPER_RESULTS } from "./board/methods";
export { byFacet, describeSlice, FACET_NAMES, FACETS, FILTERS, isFiltered, labelOf, UNKNOWN } from "./board/slices";
export type { Standing } from "./board/standings";
export { type BoardChoice, benchUrl, boardApiUrl, boardUrl, comparisonUrl, methodsUrl, systemUrl } from "./board/urls";
export type { Opinion, PatchDecision } from "./board/verdicts";
export {
  controlHolds,
  describeBoard,
  describeDetectable,
  describePaired,
  describeStanding,
  duration,
  FAILED_CONTROL,
  intervalOf,
  MEASURE_LOOKS,
  meanInWords,
  NOT_GRADED_HERE,
  points,
  pValue,
  RANKS_EXPLAINED,
  tally,
  UNCORRECTED,
  whole,
} from "./board/words";
export { intervalsFigure } from "./figures/build";
export { type Figure, type FigureKind, figureKindSchema } from "./figures/data";
export { drawFigure } from "./figures/draw";
export { describeCell } from "./figures/draw/matrix";
export { THEMED } from "./figures/draw/pen";
export { tableOf } from "./figures/table";
export { countOutcomes, shownState } from "./outcome-counts";
export { mayBeSubmitted } from "./submitted-files";
