import { word } from "../../engine/base";
import type { Split } from "../../platform/rules";
import { type DownloadRequest, downloadPath, fileNameOf, folderName } from "./downloads";

interface SnippetInput {
  /** Its name. */
  bench: string;
  /** The server's address, with no slash at the end. */
  origin: string;
  request: DownloadRequest;
  /** The splits that have rows. The tools that take one get the last. */
  splits: readonly Split[];
}

const lines = (...all: string[]): string => `${all.join("\n")}\n`;

const unpack = (origin: string, request: DownloadRequest): string =>
  `curl -fsS ${word(origin + downloadPath({ ...request, archive: "tar.gz" }))} | tar -xz`;

/** The files are fetched first, since `datasets` takes the `?` of an address for a wildcard. */
export function datasetsSnippet({ bench, origin, request, splits }: SnippetInput): string {
  const files = splits.map((split) => {
    const file: DownloadRequest = { ...request, format: "parquet", archive: undefined, split };
    const address = JSON.stringify(origin + downloadPath(file));
    return `    "${split}": urlretrieve(\n        ${address},\n        "${fileNameOf(bench, file)}",\n    )[0],`;
  });
  return lines(
    "from urllib.request import urlretrieve",
    "from datasets import load_dataset",
    "",
    "files = {",
    ...files,
    "}",
    'dataset = load_dataset("parquet", data_files=files)',
  );
}

export function swebenchSnippet({ bench, origin, request, splits }: SnippetInput): string {
  const split = splits.at(-1);
  return lines(
    "pip install 'swebench>=5,<6'",
    unpack(origin, { ...request, format: "swebench", split, agent_safe: false }),
    `tasks=${folderName(bench, request.name, "swebench")}`,
    `swebench eval $tasks --task-repo $tasks --split ${split} \\`,
    "  --predictions preds.json --run-id my-run",
  );
}

export function miniSweAgentSnippet({ bench, origin, request, splits }: SnippetInput): string {
  const split = splits.at(-1);
  const folder = folderName(bench, request.name, "parquet");
  return lines(
    "pip install mini-swe-agent",
    unpack(origin, { ...request, format: "parquet", split, agent_safe: true }),
    "python - <<'END'",
    "import subprocess, datasets",
    `for row in datasets.load_dataset("${folder}", split="${split}"):`,
    '    build = ["docker", "build", "--tag", row["docker_image"], "-"]',
    '    subprocess.run(build, input=row["dockerfile"], text=True, check=True)',
    "END",
    `mini-extra swebench --subset ${folder} --split ${split} \\`,
    '  --model "$MODEL" --output .',
  );
}
