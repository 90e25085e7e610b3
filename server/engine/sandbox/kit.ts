import { cp, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { CouldNotRun, hashOf, words } from "../base";
import { complaintIn, failedStepOutput, isNetworkTrouble } from "../host/tool-errors";
import { UV_RELEASE } from "../languages/python/uv";
import type { Environment, Kit, Task } from "../ports";
import { runBuild } from "./build";
import { type Engine, platformFlag } from "./engine";
import { DISPOSABLE_IMAGES, own } from "./leftovers";
import { environmentsFolder, whileMaking } from "./usage";

// A kit is a volume, so that no environment's image holds an agent, and a container shares no folder with the machine.
// Its scripts find each other by their own path, since it is built in one folder and may appear in another.

const COPY_SECONDS = 900;

/** Copies the shared libraries of the files that it is given. */
const librariesOf = (files: string, except: string): string =>
  `for file in ${files}; do ldd "$file" 2>/dev/null; done | grep -o '/[^ ]*' | grep -vE '${except}' | sort -u | xargs -rn 1 cp -Lf -t runtime/lib`;

/** A package's commands would start whichever interpreter the environment has. */
const startWith = (interpreter: string): string => `for command in bin/*; do
  target=$(realpath --relative-to=. "$command")
  [ "$command" != bin/${interpreter} ] && head -c 200 "$target" | head -n 1 | grep -aq '^#!.*${interpreter}' || continue
  [ "$target" != "$command" ] || { target=runtime/$command; mv "$command" "$target"; }
  rm -f "$command"
  printf '#!/bin/sh\\nexec "\${0%%/*}/${interpreter}" "\${0%%/*}/../%s" "$@"\\n' "$target" >"$command"
  chmod +x "$command"
done`;

/** Node needs only what every base image has. */
const nodeKit = (packages: readonly string[]): string => `node=$(node -p process.execPath)
cp "$node" runtime/bin/node
ln -s ../runtime/bin/node bin/node
${librariesOf('"$node"', "^/(usr/)?lib")}
${packages.length > 0 ? `npm install --global --prefix "$PWD" --no-audit --no-fund --cache /tmp/npm ${words(packages)}` : ""}
${startWith("node")}`;

/** Python needs libraries that an environment may lack, so it brings them all, with their loader. */
const pythonKit = (packages: readonly string[]): string => `python=$(realpath "$(command -v python3)")
standard=$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
copy=runtime/lib/$(basename "$standard")
cp "$python" runtime/bin/python3
mkdir -p "$copy" packages
tar -C "$standard" -ch --exclude=./site-packages --exclude=./test --exclude='./config-*' . | tar -C "$copy" -x
${librariesOf('"$python" "$standard"/lib-dynload/*.so /usr/lib/*/libstdc++.so.6 /usr/lib/*/lib[dpru]*.so.[012]', "^$")}
echo 'import os, site; site.addsitedir(os.path.abspath(__file__ + "/../../../../packages"))' >"$copy/sitecustomize.py"
printf '#!/bin/sh\\nat=$(cd "\${0%%/*}/../runtime" && pwd)\\nexec "$at"/lib/ld-linux* --library-path "$at/lib" "$at/bin/python3" -Es "$@"\\n' >bin/python
chmod +x bin/python
${packages.length > 0 ? installFromPyPi(packages) : ""}
${startWith("python")}`;

const installFromPyPi = (packages: readonly string[]): string => `python3 -m venv /tmp/uv
/tmp/uv/bin/python -m pip install --quiet --no-cache-dir ${UV_RELEASE}
/tmp/uv/bin/uv --no-cache pip install --python "$python" --target packages --compile-bytecode ${words(packages)}
[ ! -d packages/bin ] || mv -n packages/bin/* bin/`;

const scriptOf = ({ toolchain, packages }: Kit): string =>
  `mkdir -p /kit/bin /kit/runtime/bin /kit/runtime/lib\ncd /kit\n${(toolchain.language === "node" ? nodeKit : pythonKit)(packages)}\nchmod -R a+rX .\n`;

const withVolume = (mount: string, image: string, platform: string, script: string): string[] => [
  ...["run", "--rm", "--pull=never", "--network=none", "--user=0", ...platformFlag(platform)],
  ...[`--volume=${mount}`, "--entrypoint=sh", image, "-ec", script],
];

async function build(engine: Engine, kit: Kit, volume: string, platform: string, task: Task): Promise<void> {
  const base = engine.baseImage(kit.toolchain);
  const owned = own(engine, "image");
  const image = `${DISPOSABLE_IMAGES}:${owned.name}`;
  async function fillContext(folder: string): Promise<void> {
    await writeFile(join(folder, "install.sh"), scriptOf(kit));
    for (const [place, source] of Object.entries(kit.copies?.folders ?? {})) {
      // A checkout may hold the user's keys, and the environment that is copied apart.
      const filter = (path: string): boolean => path === source || !/^(\.git|\.env|\.?venv)$/.test(basename(path));
      await cp(source, join(folder, "kit", place), {
        recursive: true,
        dereference: true,
        preserveTimestamps: true,
        filter,
      });
    }
  }
  try {
    const dockerfile = `FROM ${base}\nCOPY . /\nRUN sh -e /install.sh\n`;
    const args = [`--tag=${image}`, "--no-cache", ...(engine.kind === "podman" ? ["--layers=false"] : [])];
    const request = { dockerfile, language: kit.toolchain.language, platform, args, fillContext };
    const { exitCode, log } = await runBuild(engine, request, { signal: task.signal, onLog: task.log });
    if (exitCode !== 0) {
      // The builder's last line only repeats the step.
      const output = failedStepOutput(log).replace(
        /^(Error: building at|The command '|ERROR: failed to solve).*/gm,
        "",
      );
      const message = `${kit.name} could not be installed on ${base}: ${complaintIn(output)}`;
      throw new CouldNotRun(isNetworkTrouble(output) ? "network" : "build_failed", message);
    }
    // Data folders share the volume, and another may be filling it.
    const fill = "flock /volume sh -ec '[ -e /volume/.whole ] || { cp -af /kit/. /volume; sync; : >/volume/.whole; }'";
    const options = { cwd: environmentsFolder(engine.config), timeoutSeconds: COPY_SECONDS, signal: task.signal };
    const filled = await engine.call(withVolume(`${volume}:/volume`, image, platform, fill), options);
    if (filled.exitCode !== 0)
      throw new CouldNotRun("engine_down", `${kit.name} could not be stored: ${complaintIn(filled.log)}`);
  } finally {
    await owned.remove();
  }
}

/** Installs a kit unless the engine has it, and gives its volume. */
export async function installKit(
  engine: Engine,
  kit: Kit,
  { name, platform }: Environment,
  task: Task,
): Promise<string> {
  const family = `bugsmith-kit-${kit.name.toLowerCase()}-${platform.split("/")[1]}-`;
  const volume = family + hashOf([scriptOf(kit), kit.toolchain, kit.copies?.stamp]).slice(0, 12);
  if (engine.recent(volume)) return volume;
  await whileMaking(engine.config, volume, task.signal, async () => {
    // An environment holds a stranger's code, and must not write to the volume, nor be copied into an empty one.
    const look = withVolume(`${volume}:/volume:ro,nocopy`, name, platform, "test -e /volume/.whole");
    const { exitCode, log } = await engine.call(look, {
      cwd: environmentsFolder(engine.config),
      timeoutSeconds: COPY_SECONDS,
    });
    if (exitCode === 0) return;
    if (exitCode !== 1) throw new CouldNotRun("engine_down", `A container did not start: ${complaintIn(log)}`);
    task.step(`Installing ${kit.name}, once for this machine`, 0.1);
    await build(engine, kit, volume, platform, task);
    const volumes = await engine.list(["volume", "ls", "--format={{.Name}}"]);
    const outdated = volumes.filter((each) => each !== volume && each.slice(0, -12) === family);
    // The engine keeps one that is in use.
    if (outdated.length > 0) await engine.list(["volume", "rm", ...outdated], { mayFail: true });
  });
  engine.remember(volume);
  return volume;
}
