/** The words in which test runners and assertion libraries say that any test failed, and the names of bare values. */
const STOCK_WORDS = new Set(
  `a above after all almost already an and any anything are argument arguments args array as assert asserted assertion
  assertions async at await awaited be been before being below between bool boolean bound but by call callable called calls
  cancelled caught class close code comparison condition contain contained containing contains content contents could
  count counts deep deeply defined dict dicts did diff differ difference different differs do does done due each element
  elements empty ensure eq equal equality equals equivalent err error errors evaluated event exactly exceeded exception
  exceptions exist expect expectation expected expecting expression extra fail failed failing failure false falsy finish
  first float fn for found from full func function got greater had has have hook hooks identical if in include included
  includes index input instance instead int integer invocation invoked is it item items its jest key keys lang last
  least left len length less list lists long loop loosely magic many map match matched matcher matches matching message
  method mismatch missing mock more most ms must nan ne never nil no none not nothing null number object of ok omitted
  on once one only operator option or order out panic panicked parent pattern pending places promise properties property
  pytest raise raised raises received reference regex regexp regular reject rejected rejection resolution resolve
  resolved resolves result return returned returning returns right running same satisfy second seconds sequence
  sequences set sets should size some spy still str strict strictly string strings structure stub subtest subtests such
  test tests than that the this threw throw throwing thrown throws time timed timeout times to too trace true truthy
  tuple tuples twice type undefined unequal unexpected unexpectedly unwanted unwrap value values vi visual want wanted
  was were when with within without zero actual`.split(/\s+/),
);

// These are the languages' own, so a test that expects one could be of any bug.
const BUILT_IN_ERROR =
  /\b(?:java\.lang\.)?(?:Type|Value|Range|Key|Index|Attribute|Runtime|Syntax|Reference|IllegalArgument|IllegalState|NullPointer)(?:Error|Exception)\b/g;
const MATCHER = /\.(?:not\.)?to[A-Z]\w*/g;
const FROM_AN_ASSERTION = /^(?:Failed\b|[\w.]*(?:assert|(?<!un)expect|received|actual)|[\w.]+: (?:expect|assert))/i;
// An assertion prints whatever it compared, and short values such as 'a' or `id` turn up in any test.
const FEWEST_LETTERS_IN_AN_ASSERTION = 8;
const LONGEST = 1000;

function ownLetters(text: string): number {
  const words = text.replace(MATCHER, " ").match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d[\da-z]*/gu) ?? [];
  return words.filter((word) => !/^\d/.test(word) && !STOCK_WORDS.has(word.toLowerCase())).join("").length;
}

/** Whether a line of a failure is what a runner or an assertion library would print about any bug. */
export function isStockLine(whole: string): boolean {
  const line = whole.trim().slice(0, LONGEST);
  if (FROM_AN_ASSERTION.test(line))
    return ownLetters(line.replace(BUILT_IN_ERROR, "")) < FEWEST_LETTERS_IN_AN_ASSERTION;
  const isOfItsOwnType = /^\w+(?:Error|Exception)\b/.test(line);
  return !isOfItsOwnType && ownLetters(line) === 0;
}

/** Whether a text that somebody chose, to tell a failure by, holds only stock words and not even a number. */
export const isOnlyStockWords = (text: string): boolean => !/\d/.test(text) && ownLetters(text.slice(0, LONGEST)) === 0;
