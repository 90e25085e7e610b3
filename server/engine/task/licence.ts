// Each licence's own name or signature phrase. Order matters where one text quotes another.
const SIGNATURES: readonly [string, RegExp][] = [
  ["Apache-2.0", /^.{0,300}Apache License,? Version 2\.0/i],
  ["AGPL-3.0", /^.{0,300}GNU Affero General Public License Version 3/i],
  ["LGPL-3.0", /^.{0,300}GNU Lesser General Public License Version 3/i],
  ["GPL-3.0", /^.{0,300}GNU General Public License Version 3/i],
  ["GPL-2.0", /^.{0,300}GNU General Public License Version 2/i],
  ["MPL-2.0", /^.{0,300}Mozilla Public License,? Version 2\.0/i],
  ["MIT", /^.{0,300}Permission is hereby granted, free of charge/i],
  ["BSD-3-Clause", /^.{0,300}Redistribution and use in source and binary forms.{0,900}Neither the name/i],
];

/** The SPDX id of a licence file's text, or null where it isn't plainly one of the common ones. */
export function identifyLicence(text: string): string | null {
  const opening = text.slice(0, 4000).replace(/\s+/g, " ");
  return SIGNATURES.find(([, signature]) => signature.test(opening))?.[0] ?? null;
}
