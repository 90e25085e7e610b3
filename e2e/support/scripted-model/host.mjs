// For each line read: a script starts a server and prints its URL, and null closes it and prints its requests.
import { createInterface } from "node:readline";
import { scriptedModel } from "./bugsmith_model.mjs";

let model;
for await (const line of createInterface(process.stdin)) {
  const script = JSON.parse(line);
  try {
    if (script === null) await model.close();
    else model = await scriptedModel(script);
    console.log(JSON.stringify(model));
  } catch (error) {
    console.log(JSON.stringify({ refusal: error.message }));
  }
}
