import { existsSync } from "node:fs";
import { findOnPath } from "../bin/requirements.js";
import { inPackage, succeeds } from "./steps.js";

export const GET_A_BROWSER = "npx playwright install --with-deps chromium";

/** @typedef {() => Promise<string | undefined> | string | undefined} BrowserSource */

/**
 * A file may be there and still not start: Ubuntu's is a stub for a snap, and a download may lack libraries.
 * @param {string | undefined} path
 */
const ifItStarts = (path) =>
  path && existsSync(path) && succeeds(path, ["--version"], { stdio: "ignore" }) ? path : undefined;

/** @type {BrowserSource} */
export const onPath = () =>
  ["chromium", "chromium-browser", "google-chrome"].map((name) => findOnPath([name])).find(ifItStarts);

async function playwrightDownload() {
  const path = (await import("@playwright/test")).chromium.executablePath();
  if (!existsSync(path)) {
    succeeds(process.execPath, [
      inPackage("node_modules", "@playwright", "test", "cli.js"),
      "install",
      "--no-shell",
      "chromium",
    ]);
  }
  return ifItStarts(path);
}

/** @type {BrowserSource} */
function debianPackage() {
  if (process.getuid?.() !== 0 || !findOnPath(["apt-get"])) return undefined;
  succeeds("apt-get", ["update"]);
  succeeds("apt-get", ["install", "-y", "--no-install-recommends", "chromium"], {
    env: { DEBIAN_FRONTEND: "noninteractive" },
  });
  return onPath();
}

/**
 * The path of a Chromium that starts, from the first source that gives one.
 * @param {BrowserSource[]} sources
 */
export async function findBrowser(sources = [onPath, playwrightDownload, debianPackage]) {
  for (const source of sources) {
    const path = await source();
    if (path) return path;
  }
  return undefined;
}
