import type { RunnerName } from "../../languages/recipe";

// In awk, which is the one language that the images of all five toolchains have. It runs on bytes.
const SHARED = String.raw`
function hex(digits,   at, value) {
  for (at = 1; at <= length(digits); at++) value = value * 16 + index("0123456789abcdef", tolower(substr(digits, at, 1))) - 1
  return value
}
function last(code, shift) { return sprintf("%c", 128 + int(code / shift) % 64) }
function character(code) {
  if (code < 32) return sprintf("\\x%02x", code)
  if (code < 128) return sprintf("%c", code)
  if (code < 2048) return sprintf("%c", 192 + int(code / 64)) last(code, 1)
  if (code >= 55296 && code < 57344) code = 65533
  if (code < 65536) return sprintf("%c", 224 + int(code / 4096)) last(code, 64) last(code, 1)
  return sprintf("%c", 240 + int(code / 262144)) last(code, 4096) last(code, 64) last(code, 1)
}
function field(json, name,   text, kind, code) {
  if (!match(json, "\"" name "\": ?\"")) return ""
  json = substr(json, RSTART + RLENGTH)
  while (match(json, /["\\]/)) {
    text = text substr(json, 1, RSTART - 1)
    if (substr(json, RSTART, 1) == "\"") return text
    kind = substr(json, RSTART + 1, 1)
    json = substr(json, RSTART + 2)
    if (kind != "u") { text = text (index("btnvfr", kind) ? character(7 + index("btnvfr", kind)) : kind); continue }
    code = hex(substr(json, 1, 4))
    json = substr(json, 5)
    if (code >= 55296 && code < 56320 && json ~ /^\\u[dD][c-fC-F]/) {
      code = (code - 55296) * 1024 + hex(substr(json, 3, 4)) + 9216
      json = substr(json, 7)
    }
    text = text character(code)
  }
  return ""
}
function began(id) { if (!(id in worst)) { order[++count] = id; worst[id] = 0 } }
function ended(id, status) { began(id); if (status > worst[id]) worst[id] = status }
BEGIN { PASSED = 1; SKIPPED = 2; FAILED = 3; split("PASSED SKIPPED FAILED", words, " ") }
/^@/ { file = $0; sub(/^@[^ ]* [^ ]* /, "", file) }
END {
  for (at = 1; at <= count; at++) {
    id = order[at]
    status = worst[id] ? worst[id] : FAILED
    if (status == FAILED) failures++
    gsub(/>>>>> /, ">>>>>\\x20", id)
    if (id ~ /( |\302[\205\240]|\341\232\200|\342\200[\200-\212\250\251\257]|\342\201\237|\343\200\200)$/) id = id "$"
    print "[" words[status] "] " id
  }
  exit (failures || !count)
}`;

const REPORT_LINES = `
{ id = field($0, "id"); status = field($0, "status") }
id != "" && status != "" { ended(id, status == "passed" ? PASSED : status == "skipped" ? SKIPPED : FAILED) }`;

const GO = String.raw`
/^\|[{]/ && (name = field($0, "Test")) != "" {
  id = file " > " name
  action = field($0, "Action")
  if (action == "run") began(id)
  if (id in worst) ended(id, action == "pass" ? PASSED : action == "skip" ? SKIPPED : action == "fail" ? FAILED : 0)
}`;

const CARGO = String.raw`
/^\|/ && match($0, /.*[{] "type": "test"/) {
  json = substr($0, RLENGTH)
  id = file " > " field(json, "name")
  event = field(json, "event")
  if (event == "started") began(id)
  if (id in worst) ended(id, event == "ok" ? PASSED : event == "ignored" ? SKIPPED : event == "failed" ? FAILED : 0)
}`;

// A class whose set-up or clean-up fails is reported as a test with no name of its own, and fails its other tests.
const MAVEN = String.raw`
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

const READERS: Record<RunnerName, string> = {
  "node:test": REPORT_LINES,
  vitest: REPORT_LINES,
  jest: REPORT_LINES,
  mocha: REPORT_LINES,
  pytest: REPORT_LINES,
  maven: MAVEN,
  cargo: CARGO,
  go: GO,
};

/** An awk program that reads a report as the runner's `parseReport` does, and prints ids as `exportedTestId` gives them. */
export const printResults = (runner: RunnerName): string => `${(SHARED + READERS[runner]).trim()}\n`;
