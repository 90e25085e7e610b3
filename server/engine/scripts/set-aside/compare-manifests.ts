import type { Language } from "../../languages/recipe";
import { manifestsOf } from "./manifests";

export function sectionsForAwk(language: Language): string {
  const lines = manifestsOf(language).flatMap(([name, sections]) =>
    sections.map(({ shared, inAwk: { syntax, starts, ends = "", grows = false } }) =>
      [name.source, syntax, starts, ends, Number(shared), Number(grows)].join("\t"),
    ),
  );
  return lines.join("\n");
}

/**
 * An awk program, as the images of the five toolchains share no parser. It is given the sections, and then a manifest
 * in the buggy code, with the gold patch and with the patch. It fails where `keepOfManifest` would restore a section.
 */
export const COMPARE_MANIFESTS = String.raw`
function keysAbove(   at, keys) { for (at = 0; at <= depth; at++) if (key[at] != "") keys = keys key[at] "."; return table keys }
function isNewName(name,   each) {
  if (side == 1) names[name]
  if (side != 3 || name in names) return 0
  for (each in names) if (index(each, "*") && index(name, substr(each, 1, index(each, "*") - 1)) == 1) return 0
  return 1
}
# An escape could spell any key, so what lies under one counts for every section.
function note(keys, value,   at) {
  for (at = 1; at <= sections; at++) {
    if (keys !~ starts[at] && keys !~ /\\[uUx]/) continue
    if (!grows[at] || !isNewName(key[2])) held[side, at] = held[side, at] keys value "\n"
  }
}
function bare(text) { gsub(/["']/, "", text); return text }
function endValue() { if (pending != "") note(keysAbove(), pending); pending = "" }
function readKeyed(line,   token, at) {
  while (line != "") {
    if (closer != "") {
      if (closer == "\"\"\"") gsub(/\\./, "__", line)
      at = index(line, closer)
      if (closer != "*/") pending = pending (at ? substr(line, 1, at - 1) : line)
      if (!at) return
      line = substr(line, at + length(closer))
      closer = ""
    }
    if (!match(line, /"""|'''|"([^"\\]|\\.)*"|'[^']*'|\/[\/*]|[][{}:=,#]|[^][{}:=,#"'\/ \t\r]+/)) break
    token = substr(line, RSTART, RLENGTH)
    line = substr(line, RSTART + RLENGTH)
    if (token == "#" || token == "//") break
    if (token == "/*") closer = "*/"
    else if (token == "\"\"\"" || token == "'''") closer = token
    else if (token == (syntax == "json" ? ":" : "=")) { key[depth] = bare(pending); pending = "" }
    else if (token == "[" && depth == 0 && key[0] == "") isHeader = 1
    else if (token == "]" && isHeader) { table = bare(pending) "."; pending = "[]"; isHeader = 0; break }
    else if (token !~ /^[][{},]$/) pending = pending token
    else {
      endValue()
      if (token ~ /[[{]/) key[++depth] = ""
      else if (token != "," && depth > 0) depth--
    }
  }
  if (depth == 0 && closer == "") { endValue(); key[0] = "" }
}
function readLines(text,   count, lines, at) {
  count = split(text, lines, /[\001-\010\012-\037]|\302\205|\342\200[\250\251]/)
  for (at = 1; at <= count; at++) {
    if (lines[at] ~ starts[1]) isInside = 1
    else if (lines[at] ~ ends) isInside = 0
    if (isInside && lines[at] ~ /[^ \t]/) held[side, 1] = held[side, 1] lines[at] "\n"
  }
}
function readXml(text,   count, tags, at, tag, name, plugin) {
  count = split(text, tags, "<")
  for (at = 2; at <= count; at++) {
    if (tags[at] ~ /^!--/) {
      while (at < count && !index(tags[at], "-->")) at++
      tags[at] = substr(tags[at], index(tags[at], "-->") + 3)
      name = ""
    } else { name = tags[at]; sub(/[ \t\r\n>].*/, "", name); sub(/\/$/, "", name) }
    tag = tags[at]
    gsub(/[ \t\r\n]+/, "", tag)
    plugin = (name == "plugin" ? "" : plugin tag)
    if (name ~ /^[A-Za-z_]/) { depth++; key[depth] = (depth > 1 ? name : "") }
    if (tag != "") note(keysAbove(), tag)
    if (name == "/plugin" && index(plugin, "maven-surefire-plugin")) note("Surefire.", plugin)
    if (name ~ /^\// || (name != "" && tag ~ /^[^>]*\/>/)) depth--
  }
}
BEGIN {
  while ((getline line <ARGV[1]) > 0) {
    split(line, field, "\t")
    if (ENVIRON["MANIFEST"] !~ field[1]) continue
    syntax = field[2]; starts[++sections] = field[3]; ends = field[4]; shared[sections] = field[5] + 0; grows[sections] = field[6] + 0
  }
  for (side = 1; side <= 3; side++) {
    depth = isInside = isHeader = 0
    table = pending = closer = whole = key[0] = ""
    while ((getline line <ARGV[side + 1]) > 0) {
      sub(/^\357\273\277/, "", line)
      if (syntax == "xml") whole = whole line "\n"
      else if (syntax == "lines") readLines(line)
      else readKeyed(line)
    }
    readXml(whole)
  }
  for (at = 1; at <= sections; at++) {
    if (held[3, at] == held[1, at] || held[3, at] == held[2, at]) continue
    if (!shared[at] || held[2, at] == held[1, at]) exit 1
  }
}
`;
