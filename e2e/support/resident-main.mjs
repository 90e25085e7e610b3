// Runs one command of the built CLI after another, which spares each the start of Node and the loading of the bundle.
// A command ends as its own process would: when nothing is left to wait for, and with its files and locks let go.
import { packageRoot } from "../../bin/requirements.js";
import Sqlite from "../../bin/sqlite.cjs";
import { main } from "../../dist/cli.js";

const connections = new Set();
for (const name of ["exec", "prepare", "pragma"]) {
  const original = Sqlite.prototype[name];
  Sqlite.prototype[name] = function (...values) {
    connections.add(this);
    return original.apply(this, values);
  };
}

process.on("message", ({ args, env, cwd, endMark }) => {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.channel.unref();
  process.once("beforeExit", () => {
    for (const connection of connections) connection.close();
    connections.clear();
    process.stderr.write(endMark);
    process.stdout.removeAllListeners("error").write(`${endMark}${process.exitCode ?? 0}\n`);
    process.exitCode = undefined;
    process.channel?.ref();
  });
  main(args, packageRoot);
});
