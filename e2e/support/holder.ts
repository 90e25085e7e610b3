// A process that holds one of everything until it is killed. It prints a line of JSON once it does.

import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import { createPorts } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { specOf, taskWith } from "./environments";

const [packageRoot = "", data, mark] = process.argv.slice(2);
const { sandboxes } = createPorts(loadConfig({ packageRoot, data }));
const sandbox = await sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
const WAIT = `echo "wait""ing"; sh -c 'sleep 600; :' ${mark}`;

const untilWaiting = (start: (task: ReturnType<typeof taskWith>) => Promise<unknown>): Promise<void> =>
  new Promise((resolve, reject) => start(taskWith({ log: (text) => /waiting/.test(text) && resolve() })).catch(reject));

const environment = await sandbox.build({ ...specOf([`echo ${mark}`]), disposable: "with_cache" }, taskWith());
await Promise.all([
  untilWaiting((task) => sandbox.run(environment, { script: WAIT, files: {}, timeoutSeconds: 600 }, task)),
  untilWaiting((task) => sandbox.build({ ...specOf([`echo ${mark}`, WAIT]), disposable: "with_cache" }, task)),
]);
console.log(JSON.stringify(environment));
