type LicenceKind = "permissive" | "copyleft" | "unknown";

const PERMISSIVE =
  /^(the )?(MIT(-0)?|ISC|0BSD|BSD([- ][23]-Clause)?|Apache( Software)?( License)?,?([- ](Version |v)?2(\.0)?)?|Unlicense|CC0-1\.0|Zlib|BSL-1\.0|PSF-2\.0|Python-2\.0|BlueOak-1\.0\.0)( Licen[cs]e)?$/i;
const COPYLEFT =
  /^(GNU )?([AL]?GPL|MPL|EPL|EUPL|CDDL|OSL|CC-BY-SA)(?![a-uw-z])|General Public License|^Mozilla Public/i;
const FREEST_FIRST: readonly LicenceKind[] = ["permissive", "copyleft", "unknown"];

function kindOfOne(name: string): LicenceKind {
  return PERMISSIVE.test(name) ? "permissive" : COPYLEFT.test(name) ? "copyleft" : "unknown";
}

/** Of an SPDX expression or a package's own wording. A choice is as free as its freest part, and a sum as its least free. */
export function licenceKind(licence: string | null): LicenceKind {
  const text = licence ?? "";
  const rank = (name: string): number => FREEST_FIRST.indexOf(kindOfOne(name.replace(/[()]/g, "").trim()));
  const ranks = text.split(/ (?:AND|OR) /).map(rank);
  // One that mixes the two is read as a sum, which never makes it freer than it is.
  return FREEST_FIRST[text.includes(" AND ") ? Math.max(...ranks) : Math.min(...ranks)] ?? "unknown";
}
