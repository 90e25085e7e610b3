import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { CouldNotRun, hashOf, word } from "../base";
import { type ProcessOptions, type ProcessResult, runProcess } from "../host/process";
import { ownFolder, removeFolder, withTemporaryFolder } from "../host/temporary-folder";
import { buildFailure, complaintIn, redactCredentials } from "../host/tool-errors";
import { buildVariables, LANGUAGES, partsOf, type Recipe, type Step, versionIn, WORKSPACE_ARCHIVE } from "../languages";
import type { Environment, EnvironmentSpec, Execution, RunRequest, Sandbox } from "../ports/sandbox";
import type { EngineSettings, Variables } from "../ports/settings";
import type { Task } from "../ports/task";
import { TEST_VARIABLES } from "../scripts/test-variables";
import { forFetching, WITHOUT_USER_SETTINGS } from "../sources/git/git";
import { withoutNpmSettings } from "../sources/npm-settings";
import { MACHINE_PLATFORM } from "./engine";
import { followRun, runAndReport, writeInputs } from "./exchange";
import { withPackageCache } from "./package-cache";
import { environmentsFolder, whileUsing } from "./usage";

// An install must find the machine's toolchain, registry, proxy and certificates. It needs nothing else.
const INSTALL_VARIABLES =
  /^(HOME|TMPDIR|(PYENV|ASDF|MISE)_\w+|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|NPM_CONFIG_(REGISTRY|CAFILE|USERCONFIG|CACHE|OFFLINE|(HTTPS_)?PROXY|FETCH_\w+)|PIP_(INDEX_URL|CERT)|UV_(DEFAULT_INDEX|INDEX_URL)|GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB)|RUSTUP_(HOME|TOOLCHAIN)|CARGO_(HTTP|NET)_\w+|MAVEN_OPTS)$/i;

const BUILD_LOG = "build.log";
const BUILT_AT = "built-at";

/** The script waits for a line, which is sent only once the watchdog knows of its process group. */
function shell(script: string, options: ProcessOptions): Promise<ProcessResult> {
  return runProcess("sh", ["-c", `read -r _ || exit\n${script}`], { ...options, input: "\n" });
}

const disposables = new Map<string, { remove(): Promise<void> }>();

/** The user's own caches would still hold a package that its registry has lost. */
function withCachesIn(folder: string, env: Variables): Variables {
  const ofNode = ["npm_config_cache", "NPM_CONFIG_CACHE", "npm_config_store_dir", "YARN_GLOBAL_FOLDER"];
  const names = [...ofNode, "PIP_CACHE_DIR", "UV_CACHE_DIR", "XDG_CACHE_HOME"];
  return { ...env, ...Object.fromEntries(names.map((name) => [name, join(folder, name.toLowerCase())])) };
}

/** A virtual environment records where its editable project was built, and a run is somewhere else. */
async function relocate(root: string, builtAt: string): Promise<void> {
  const libraries = join(root, "env", "lib");
  for (const python of existsSync(libraries) ? await readdir(libraries) : []) {
    const sitePackages = join(libraries, python, "site-packages");
    for (const name of await readdir(sitePackages)) {
      if (!/\.(pth|egg-link)$|^_+editable.*\.py$/.test(name)) continue;
      const path = join(sitePackages, name);
      await writeFile(path, (await readFile(path, "utf8")).split(builtAt).join(root));
    }
  }
}

/** Runs a recipe with the machine's own toolchain. Each run gets a fresh copy, but nothing is isolated. */
export class LocalSandbox implements Sandbox {
  readonly kind = "local";
  private readonly home: string;
  private readonly path: string;
  private readonly installEnv: Variables;

  constructor(private readonly config: EngineSettings) {
    this.home = environmentsFolder(config);
    // A version manager's `node` shim needs settings that the scrubbed environment lacks.
    const folders = (config.hostEnv.PATH ?? "").split(delimiter);
    const firstNode = folders.findIndex((folder) => existsSync(join(folder, "node")));
    this.path = folders.toSpliced(Math.max(firstNode, 0), 0, dirname(process.execPath)).join(delimiter);
    this.installEnv = {
      ...forFetching({}),
      ...(config.caBundle && { NODE_EXTRA_CA_CERTS: config.caBundle }),
      ...Object.fromEntries(Object.entries(config.hostEnv).filter(([name]) => INSTALL_VARIABLES.test(name))),
      PATH: this.path,
      LANG: TEST_VARIABLES.LANG,
    };
  }

  private async askVersion({ toolchain }: Recipe): Promise<{ tool: string; said: string }> {
    const [tool, argument] = LANGUAGES[toolchain.language].versionCommand;
    return { tool, said: (await runProcess(tool, [argument], { env: this.installEnv })).log };
  }

  async toolchainVersion({ recipe }: Pick<EnvironmentSpec, "recipe">): Promise<string | undefined> {
    return versionIn((await this.askVersion(recipe)).said);
  }

  async build(spec: EnvironmentSpec, task: Task): Promise<Environment> {
    const { tool, said } = await this.askVersion(spec.recipe);
    const builtOn = `${tool} ${versionIn(said) ?? said.trim()}`;
    await mkdir(this.home, { recursive: true });
    if (!spec.disposable) {
      const name = `local-${hashOf([spec.recipe.steps, spec.baseCommit, builtOn]).slice(0, 20)}`;
      return whileUsing(this.config, name, () => this.obtain({ name, builtOn }, spec, task));
    }
    const folder = ownFolder(this.home, "disposable");
    disposables.set(folder.name, folder);
    return this.obtain({ name: folder.name, builtOn }, spec, task).catch(async (error: unknown) => {
      await this.discard(folder);
      throw error;
    });
  }

  private async obtain(
    { name, builtOn }: Pick<Environment, "name" | "builtOn">,
    spec: EnvironmentSpec,
    task: Task,
  ): Promise<Environment> {
    const target = join(this.home, name);
    const reused = existsSync(target);
    if (!reused) {
      await withTemporaryFolder(async (folder) => {
        await this.install(folder, spec, task);
        // Another job may have finished the same build first, and either copy will do.
        await rename(folder, target).catch((error: unknown) => existsSync(target) || Promise.reject(error));
      }, this.home);
    }
    return { name, builtOn, platform: MACHINE_PLATFORM, reused, log: await readFile(join(target, BUILD_LOG), "utf8") };
  }

  private async install(root: string, spec: EnvironmentSpec, task: Task): Promise<void> {
    const cwd = join(root, "testbed");
    await mkdir(cwd);
    await spec.fetchWorkspace(join(root, WORKSPACE_ARCHIVE));
    let log = "";
    const onLog = (text: string): void => {
      log += redactCredentials(text);
      task.log(redactCredentials(text));
    };

    const timeoutSeconds = this.config.buildTimeoutSeconds;
    const caches = join(root, "caches");
    await mkdir(caches, { mode: 0o700 });
    // A recipe's date overrules this setting, but some versions of npm 11 refuse to have both.
    const settings = await withoutNpmSettings(/^\s*min-release-age\s*=/, this.installEnv, caches);
    const usual = { ...settings, ...buildVariables(spec.recipe.toolchain) };
    const env = spec.disposable === "from_scratch" ? withCachesIn(caches, usual) : usual;
    async function runSteps(steps: readonly Pick<Step, "run">[], lent?: Variables): Promise<void> {
      for (const { run } of steps) {
        onLog(`$ ${run}\n`);
        const result = await shell(run, { cwd, env: { ...env, ...lent }, signal: task.signal, timeoutSeconds, onLog });
        if (result.exitCode !== 0) throw buildFailure(result, { timeoutSeconds });
      }
    }
    const { tools, dependencies, own } = partsOf(spec.recipe);
    const shared = [...tools, ...dependencies];
    await runSteps([{ run: `tar -x -z -o -f ../${WORKSPACE_ARCHIVE}` }]);
    if (shared.length > 0) {
      await withPackageCache(this.config, spec, (cache) =>
        // npm has the user's own cache, which an install with no network depends on.
        runSteps(shared, { ...cache?.variablesFor(cache.folder), npm_config_cache: env.npm_config_cache }),
      );
    }
    await runSteps(own);
    await rm(join(root, WORKSPACE_ARCHIVE));
    await removeFolder(caches);
    await writeFile(join(root, BUILD_LOG), log);
    await writeFile(join(root, BUILT_AT), root);
  }

  async discard({ name }: Pick<Environment, "name">): Promise<void> {
    const folder = disposables.get(name);
    disposables.delete(name);
    await folder?.remove();
  }

  run(environment: Environment, request: RunRequest, task: Task): Promise<Execution> {
    const run = (): Promise<Execution> => this.runInCopy(environment, request, task);
    return disposables.has(environment.name) ? run() : whileUsing(this.config, environment.name, run);
  }

  private runInCopy(environment: Environment, request: RunRequest, task: Task): Promise<Execution> {
    return withTemporaryFolder(async (root) => {
      const home = join(root, "home");
      const env = {
        ...TEST_VARIABLES,
        ...WITHOUT_USER_SETTINGS,
        XDG_CONFIG_HOME: home,
        PATH: this.path,
        HOME: home,
        TMPDIR: home,
      };
      const built = word(`${join(this.home, environment.name)}/.`);
      const copy = await shell(`cp -a ${built} . && mkdir home`, { cwd: root, env, signal: task.signal });
      if (copy.exitCode !== 0)
        throw new CouldNotRun("unexpected", `The environment can't be copied: ${complaintIn(copy.log)}`);
      await relocate(root, await readFile(join(root, BUILT_AT), "utf8"));
      await writeInputs(join(root, "io"), request);

      // The wrapper outlives a test that signals its process group. The tests don't inherit the trap.
      const wrapper = `trap : HUP INT QUIT TERM USR1 USR2; ${runAndReport()}`;
      return followRun(request, task, (options) => shell(wrapper, { ...options, cwd: join(root, "testbed"), env }));
    });
  }
}
