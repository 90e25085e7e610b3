import { orElse, squeezeSpaces } from "../base";
import { elementsAt, readXml, textAt, type XmlElement } from "../base/xml";
import { anywhere } from "../languages/tree";
import { type Part, type Reading, withOwnScript } from "./own-script";
import { javaDialect } from "./planted/compiled";
import type { Runner } from "./runner";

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
  // A run that is killed leaves half a report. Its tests are then missing, which is not a pass.
  return orElse(() => elementsAt(readXml(xml), "testcase"), []);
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

// A class whose set-up or clean-up fails is reported as a test with no name of its own, and fails its other tests.
const REPORT_IN_AWK = String.raw`
function attribute(tag, name,   text, entity) {
  if (!match(tag, " " name "=\"[^\"]*")) return ""
  tag = substr(tag, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
  gsub(/\t/, " ", tag)
  while (match(tag, /&(#x?[0-9a-fA-F]+|lt|gt|amp|quot|apos);/)) {
    entity = substr(tag, RSTART + 1, RLENGTH - 2)
    text = text substr(tag, 1, RSTART - 1)
    tag = substr(tag, RSTART + RLENGTH)
    text = text character(entity ~ /^#x/ ? hex(substr(entity, 3)) : entity ~ /^#/ ? substr(entity, 2) + 0 : named[entity])
  }
  return text tag
}
BEGIN { named["lt"] = 60; named["gt"] = 62; named["amp"] = 38; named["quot"] = 34; named["apos"] = 39 }
/^@/ { isXml = /^@xml /; quoted = cases = broken = 0 }
isXml {
  pieces = split($0, tags, "<")
  for (at = 1; at <= pieces; at++) {
    tag = tags[at]
    if (at > 1 && tag ~ /^!\[CDATA\[/) quoted = 1
    if (quoted) { if (index(tag, "]]>")) quoted = 0; continue }
    if (at == 1) continue
    if (tag ~ /^testcase /) {
      name = attribute(tag, "name")
      class = attribute(tag, "classname")
      isClass = name == "" || name == class || name == "initializationError"
      if (!isClass) { ids[++cases] = class "#" name; statuses[cases] = PASSED }
    }
    if (tag ~ /^skipped[ \/>]/ && !isClass) statuses[cases] = SKIPPED
    if (tag ~ /^(failure|error|flakyFailure|flakyError)[ \/>]/) {
      if (isClass) broken = 1
      else if (statuses[cases] == PASSED) statuses[cases] = FAILED
    }
    if (tag ~ /^\/testsuite>/) {
      for (each = 1; each <= cases; each++) ended(ids[each], broken && statuses[each] == PASSED ? FAILED : statuses[each])
    }
  }
}`;

export const maven: Runner = {
  name: "maven",
  label: "Maven",
  language: "java",
  detection: { usual: true },
  ...withOwnScript(SCRIPT, read, { "results.awk": LIST_RESULTS }),
  reportInAwk: REPORT_IN_AWK,
  ownPaths: [
    ...anywhere([".mvn/*", "src/test/*", "target/classes/*", "target/test-classes/*", "junit-platform.properties"]),
    ...["org.junit.*", "org.testng.*", "org.apache.maven.*"].map((service) => `*/META-INF/services/${service}`),
  ],
  dialect: javaDialect,
  reach: {
    parts: [/\b(org\.(?:junit|testng|opentest4j|assertj|hamcrest|apache\.maven\.surefire))\b/g, /"(surefire)\.\w/g],
    report: /surefire-reports/,
  },
};
