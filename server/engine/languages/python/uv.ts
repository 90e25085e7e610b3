import type { Step } from "../recipe";

// uv, unlike the pip of most base images, can resolve as of a date.
const UV_RELEASE = "uv==0.13.15";
// Older versions of the tools that build and test a project can't install it editable, or crash on a current Python.
const TOOLS_NO_OLDER_THAN = "2023-12-01T00:00:00Z";
const TOOLS = ["setuptools", "wheel", "flit-core", "poetry-core", "pytest", "pluggy", "exceptiongroup", "tomli"];

// A project's own settings may demand another uv, and a shared layer is built without them.
export const UV = "../env/bin/uv --no-config --no-cache";
export const INSTALL = `${UV} pip install --python ../env`;

export const VIRTUAL_ENVIRONMENT: Step = {
  why: "A virtual environment, with an installer that can go back in time.",
  run: `python3 -m venv ../env && ../env/bin/python -m pip install --quiet --no-cache-dir ${UV_RELEASE}`,
  needs: [],
};

export function installAsOf(asOf: string): string[] {
  return [
    `${INSTALL} --exclude-newer ${asOf}`,
    ...(asOf < TOOLS_NO_OLDER_THAN
      ? TOOLS.map((tool) => `--exclude-newer-package ${tool}=${TOOLS_NO_OLDER_THAN}`)
      : []),
  ];
}
