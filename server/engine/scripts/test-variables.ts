/** What every test run sees, in either sandbox and in an exported script. */
export const TEST_VARIABLES = {
  CI: "true",
  LANG: "C.UTF-8",
  TZ: "UTC",
  PYTHONDONTWRITEBYTECODE: "1",
  PYTHONHASHSEED: "0",
  PERL_HASH_SEED: "0",
};
