import { CouldNotRun } from "../../engine/base";
import { BATCH, type Command, finishJobs, notEmpty, readUserText } from "../../platform";
import { getPushes, pushRelease, pushSchema } from "../hub/push";
import { changeBench } from "../releases/bench";

const CITATION_BYTES = 1024 * 1024;

export function addPublishingCommands(program: Command): void {
  program
    .command("push")
    .description("upload a release with its card to the Hugging Face Hub. Nothing sealed leaves")
    .argument("<name>", "the release")
    .requiredOption("--hub <owner/dataset>")
    .option("--private", "if the dataset has to be created, make it private")
    .run(async (session, name: string, options: object) => {
      const { context } = session;
      await pushRelease(context, { ...options, name });
      await finishJobs(session, [BATCH.push(name)], 1);
      const { hub } = pushSchema.parse({ ...options, name });
      const push = (await getPushes(context, name)).pushes.find((each) => each.hub === hub);
      if (push?.state !== "done") throw new CouldNotRun("refused", push?.error ?? "It did not finish.");
      const { url, sha256 } = push;
      session.print({ url, sha256 }, () => `Pushed ${name} to ${url}\nsha256 ${sha256}`);
    });

  program
    .command("bench")
    .description("show or change the bench's name and terms, which later releases carry")
    .option("--name <name>")
    .option("--description <sentence>")
    .option("--licence <identifier>", "such as cc-by-4.0")
    .option("--citation <file>", "BibTeX", notEmpty)
    .run(async ({ context, print }, options: { citation?: string }) => {
      const citation = options.citation && (await readUserText(options.citation, CITATION_BYTES));
      print(changeBench(context, { ...options, citation }), (bench) => Object.values(bench).filter(Boolean).join("\n"));
    }, "create");
}
