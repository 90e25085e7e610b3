import { text } from "node:stream/consumers";
import { Argument, InvalidArgumentError, Option } from "commander";
import { dollars } from "../../engine/base";
import { NO_MODEL } from "../../engine/task";
import { type Command, fail, stopSignal, table } from "../cli/session";
import { connectModel, disconnectModel, getConnections, giveRole, testModel } from "../models/connect";
import { effortSchema, modelRoleSchema, type Prices, providerSchema } from "../rules";
import type { ConnectionsView } from "../views/connections";

function describe({ models }: ConnectionsView): string {
  const rows = models.map(({ name, endpoint, prices, roles }) => [
    name,
    roles.join(", "),
    prices ? `${dollars(prices.input)}, ${dollars(prices.output)}` : "unknown",
    endpoint,
  ]);
  return rows.length > 0 ? table(["MODEL", "ROLES", "A MILLION IN, OUT", "ENDPOINT"], rows) : NO_MODEL;
}

function pricesFrom(list: string): Prices {
  if (!/^[\d.]+,[\d.]+(,[\d.]+)?$/.test(list)) throw new InvalidArgumentError("It must be such as 2.50,10.");
  const [input = 0, output = 0, cached] = list.split(",").map(Number);
  return { input, output, cached };
}

export function addModelCommands(program: Command): void {
  const model = program.command("model").description("connect models, and give them roles");
  model
    .command("list")
    .description("list the models")
    .run(({ context, print }) => print(getConnections(context), describe), "empty");

  model
    .command("connect")
    .description("connect a model, or change one")
    .addArgument(new Argument("<provider>").choices(providerSchema.options))
    .argument("<model>", "as its provider calls it")
    .option("--url <address>", "default: the provider's own")
    .option("--key-stdin", "read the key from standard input")
    .option("--name <name>", "default: the model and its effort")
    .addOption(new Option("--effort <effort>", "how much it reasons").choices(effortSchema.options))
    .option("--prices <in,out[,cached]>", "US dollars for a million tokens (default: the table's)", pricesFrom)
    .run(async ({ context, print }, provider: string, id: string, options: { keyStdin?: boolean }) => {
      const key = options.keyStdin ? await text(process.stdin) : undefined;
      print(connectModel(context, { ...options, provider, model: id, key }), describe);
    }, "create");

  model
    .command("role")
    .description("give a role to a model")
    .addArgument(new Argument("<role>").choices(modelRoleSchema.options))
    .argument("<name>")
    .run(({ context, print }, role: string, name: string) => print(giveRole(context, { role, name }), describe));

  model
    .command("test")
    .description("make one small call")
    .argument("[name]", "default: the judge")
    .run(async ({ context, print }, name?: string) => {
      const result = await testModel(context, name, stopSignal());
      if (!result.ok) fail("The test failed.");
      print(result, ({ detail }) => detail);
    }, "create");

  model
    .command("disconnect")
    .description("disconnect a model, and forget its key")
    .argument("<name>")
    .run(({ context, print }, name: string) => print(disconnectModel(context, name), describe));
}
