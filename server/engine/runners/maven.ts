import { squeezeSpaces } from "../../domain/text";
import { elementsAt, readXml, textAt, type XmlElement } from "../../domain/xml";
import { anywhere } from "./own-reporter";
import { type Part, type Reading, withOwnScript } from "./own-script";

const SCRIPT = String.raw`
# Maven leaves its last line open.
show() { cat; echo; }

class_of() {
  printf '%s%s\n' "$(sed -n -E 's/^[[:space:]]*package[[:space:]]+([^;[:space:]]+).*/\1./p' "./$1" | head -n 1)" "$(basename "./$1" .java)"
}

find . -path '*/surefire-reports/*' -type f -delete
classes=$(for file; do class_of "$file"; done | tr . / | sed 's/.*/&,&$*/' | paste -s -d , -)
run "-Dtest=$classes" -Dsurefire.rerunFailingTestsCount=0 -Dsurefire.skipAfterFailureCount=0 -Dmaven.test.failure.ignore
grep -E '^(\[ERROR\]|  (symbol|location):)' "$log" >"$log.errors"

for file; do
  class=$(class_of "$file")
  find . -path '*/surefire-reports/*' \( -name "TEST-$class.xml" -o -name "TEST-$class[\$-]*.xml" \) | sort >"$log.found"
  [ -s "$log.found" ] || report errors "$file" "$log.errors"
  while read -r xml; do
    report xml "$file" "$xml"
    awk -f "$BUGSMITH_IO/results.awk" "$xml" | tee "$log.results"
    if grep -q '^.junit. .FAIL' "$log.results"; then worst=1; fi
  done <"$log.found"
done`;

// Maven names only the tests that fail. This lists them all, as Ant does.
const LIST_RESULTS = String.raw`
function attribute(name,   value) {
  if (!match($0, "[ \t\n]" name "=\"[^\"]*")) return ""
  value = substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
  gsub(/&lt;/, "<", value); gsub(/&gt;/, ">", value); gsub(/&quot;/, "\"", value); gsub(/&apos;/, "'", value)
  gsub(/&#(9|10|13);/, " ", value); gsub(/&amp;/, "\\&", value); gsub(/ +/, " ", value)
  return value
}
function flush() { if (id != "") print "[junit] [" status "] " id }
BEGIN { RS = "<" }
/^!\[CDATA\[/ { quoted = 1 }
quoted { if (index($0, "]]>")) quoted = 0; next }
/^testcase[ \t\n]/ { flush(); id = attribute("classname") "#" attribute("name"); status = "PASS" }
/^(failure|error|flakyFailure|flakyError)[ \t\n\/>]/ { status = "FAIL" }
/^skipped[ \t\n\/>]/ { status = "SKIP" }
END { flush() }
`;

const MOST_CAUSES = 4;

const withoutPackage = (error: string): string => error.replace(/^[\w.$]*[.$](?=\w+(:|$))/, "");

function failureOf(problem: XmlElement, testCase: XmlElement): { message: string; output: string } {
  const { type = "Error", message = "" } = problem.attributes;
  const trace = problem.text.trim();
  const isAssertion = /failure$/i.test(problem.name);
  const causes = Array.from(trace.matchAll(/^Caused by: (.+)/gm), ([, cause = ""]) => withoutPackage(cause));
  // Some versions of Surefire leave the start of the message in the type.
  const name = isAssertion ? "AssertionError" : withoutPackage(type.split(":", 1)[0] ?? "");
  return {
    message: [`${name}: ${squeezeSpaces(message)}`, ...causes.slice(0, MOST_CAUSES)].join("\n"),
    output: [trace, textAt(testCase, "system-out"), textAt(testCase, "system-err")].filter(Boolean).join("\n"),
  };
}

const problemOf = (testCase: XmlElement): XmlElement | undefined =>
  elementsAt(testCase, "*").find(({ name }) => /^(failure|error|flakyFailure|flakyError)$/.test(name));

/** Surefire reports a class whose set-up fails as one test that has no name of its own. */
const isWholeClass = ({ attributes: { name, classname } }: XmlElement): boolean =>
  !name || name === classname || name === "initializationError";

function testCasesIn(xml: string): XmlElement[] {
  try {
    return elementsAt(readXml(xml), "testcase");
  } catch {
    // A run that is killed leaves half a report. Its tests are then missing, which is not a pass.
    return [];
  }
}

function readResults(xml: string): Reading {
  const cases = testCasesIn(xml);
  const whole = cases.find((each) => isWholeClass(each) && problemOf(each));
  const wholeProblem = whole && problemOf(whole);
  const tests = cases
    .filter((each) => !isWholeClass(each))
    .map((each): Reading["tests"][number] => {
      const id = `${each.attributes.classname}#${each.attributes.name}`;
      const problem = problemOf(each) ?? wholeProblem;
      if (elementsAt(each, "skipped").length > 0) return [id, "skipped"];
      return problem ? [id, "failed", failureOf(problem, each)] : [id, "passed"];
    });
  const log = whole && wholeProblem ? failureOf(wholeProblem, whole).message : "";
  return { tests, compileErrors: [], log, started: true, failed: log !== "" };
}

function read({ kind, lines }: Part): Reading {
  const log = lines.join("\n");
  if (kind === "xml") return readResults(log);
  const errors = log.matchAll(
    /^\[ERROR\] .+\.java:\[\d+(?:,\d+)?\] (?:error: )?(.+)(?:\n(?:\[ERROR\])? +symbol: +(.+))?/gm,
  );
  const compileErrors = Array.from(errors, ([, error = "", symbol]) => (symbol ? `${error}: ${symbol}` : error));
  // Told to go on after failed tests, Maven also ends well when their JVM dies.
  const crashed = log.includes("The forked VM terminated");
  return { tests: [], compileErrors, log, started: crashed, ...(crashed && { failed: true }) };
}

export const maven = withOwnScript({
  script: SCRIPT,
  otherFiles: { "results.awk": LIST_RESULTS },
  read,
  ownPaths: [
    ...anywhere([".mvn/*", "src/test/*", "target/classes/*", "target/test-classes/*", "junit-platform.properties"]),
    ...["org.junit.*", "org.testng.*", "org.apache.maven.*"].map((service) => `*/META-INF/services/${service}`),
  ],
});
