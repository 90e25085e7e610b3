import { z } from "zod";
import { objectIn } from "../../engine";
import { CouldNotRun, clip, hashOf, Paused, parseInput, Refusal } from "../../engine/base";
import type { Answer, Model, Question, Task } from "../../engine/ports";
import { type Message, NO_MODEL } from "../../engine/task";
import type { Config } from "../config";
import { type ConnectedModel, type Fault, PROVIDERS, withoutQuery } from "../rules";
import { callModel, outlast, TRIES_TO_REACH, type Verdict } from "./call";
import type { Completion } from "./codec";
import { type Dialect, encodeIn, firstDialect, plainerDialect } from "./dialect";
import { urlOf } from "./endpoint";

const TRIES_FOR_A_GOOD_REPLY = 2;
/** After this many questions in a row that reached nobody, each gets one try, so that a long queue fails quickly. */
const SILENCES_UNTIL_DOWN = 3;
/** Thinking counts too. A reply that is cut off at the first gets the second. */
const REPLY_TOKENS = { first: 16_384, most: 64_000 };

/** The schema is also stated in words, for servers that ignore or refuse structured output. */
function withSchema(messages: readonly Message[], schema: object): Message[] {
  const demand = `\n\nReply with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(schema)}`;
  return messages.map((message, index) => (index === 0 ? { ...message, content: message.content + demand } : message));
}

function valueIn<Shape, Value>(reply: string, question: Question<Shape, Value>): Value {
  return question.accept(parseInput(question.schema, objectIn(reply)));
}

/** Only a whole reply that fits the schema and passes the question's check is "ok". */
function judge<Shape, Value>({ finish, text }: Completion, question: Question<Shape, Value>): Verdict {
  if (finish === "content-filter") {
    return { outcome: "declined", error: `The model declined to answer. ${clip(text, 300)}`.trim() };
  }
  if (finish === "length") {
    const advice = "Lower the model's reasoning effort, or raise BUGSMITH_LLM_REPLY_TOKENS.";
    return { outcome: "cut_off", error: `The reply was cut off. ${advice}` };
  }
  if (!text.trim()) return { outcome: "empty", error: "The reply was empty." };
  try {
    valueIn(text, question);
    return { outcome: "ok", error: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { outcome: "malformed", error: `The reply can't be used: ${clip(error.message, 500).replace(/\.$/, "")}.` };
  }
}

/** What this process has learnt of one model. */
interface Learnt {
  dialect: Dialect;
  silences: number;
}

/** Puts each question to the model that has its role. */
export class Gateway implements Model {
  private readonly learnt = new Map<string, Learnt>();

  constructor(private readonly config: Pick<Config, "connections" | "calls">) {}

  ask<Shape, Value>(question: Question<Shape, Value>, task: Omit<Task, "step">): Promise<Answer<Value>> {
    const model = this.config.connections.modelFor(question.role);
    return model ? this.askOf(model, question, task) : Promise.reject(new Paused("no_model", NO_MODEL));
  }

  async askOf<Shape, Value>(
    model: ConnectedModel,
    question: Question<Shape, Value>,
    task: Omit<Task, "step">,
  ): Promise<Answer<Value>> {
    const { silenceSeconds, replyTokens } = this.config.calls;
    const { $schema: _draft, ...schema } = z.toJSONSchema(question.schema);
    const messages = withSchema(question.messages, schema);
    const [wire] = PROVIDERS[model.provider].wires;
    const endpoint = withoutQuery(urlOf(model, { wire }).href);
    const question_key = hashOf([endpoint, model.name, messages, question.repeat ?? 0]);
    const earlier = await task.ledger.recall(question_key);
    if (earlier) return { value: valueIn(earlier.reply, question), call_id: earlier.id, model: earlier.model };

    const learnt = this.learnt.get(endpoint + model.name) ?? { dialect: firstDialect(wire), silences: 0 };
    this.learnt.set(endpoint + model.name, learnt);
    const calling = { question_key, prompt_version: question.promptVersion, task, silenceSeconds };
    let { dialect } = learnt;
    let room = replyTokens ?? REPLY_TOKENS.first;
    const failures = { toReach: 0, badReplies: 0 };
    for (;;) {
      const request = await encodeIn(dialect, model, {
        prompt: messages.map(({ role, content }) =>
          role === "system" ? { role, content } : { role, content: [{ type: "text", text: content }] },
        ),
        maxOutputTokens: room,
        responseFormat: { type: "json", name: "reply", schema: schema as object },
      });
      const called = await callModel(model, request, { ...calling, judge: (reply) => judge(reply, question) });
      const { id, completion, outcome, error, exchange } = called;
      task.log(`Model call ${id}: ${error ?? "answered."}\n`);
      task.signal.throwIfAborted();
      // Kept only now, so that a refusal for another reason, such as a long prompt, teaches nothing.
      if (completion) Object.assign(learnt, { dialect, silences: 0 });
      if (completion && outcome === "ok") {
        return { value: valueIn(completion.text, question), call_id: id, model: completion.model ?? model.name };
      }

      if (exchange.fault) {
        const plainer = plainerDialect(dialect, exchange.fault, request);
        if (plainer) dialect = plainer;
        else await this.outlast(exchange.fault, ++failures.toReach, learnt, task.signal);
      } else if (outcome === "cut_off" && !replyTokens && !dialect.replyTokens && room < REPLY_TOKENS.most) {
        room = REPLY_TOKENS.most;
      } else if ((outcome === "malformed" || outcome === "empty") && ++failures.badReplies < TRIES_FOR_A_GOOD_REPLY) {
        if (!completion?.text.trim()) continue;
        messages.push(
          { role: "assistant", content: completion.text },
          { role: "user", content: `${error} Reply again, with the JSON object alone.` },
        );
      } else throw new CouldNotRun(outcome === "prompt_cut" ? "bad_input" : "bad_reply", error ?? "");
    }
  }

  private async outlast(fault: Fault, tries: number, learnt: Learnt, signal: AbortSignal): Promise<void> {
    try {
      await outlast(fault, tries, signal, learnt.silences >= SILENCES_UNTIL_DOWN ? 1 : TRIES_TO_REACH);
    } catch (error) {
      if (error instanceof CouldNotRun && error.why === "model_down") learnt.silences++;
      throw error;
    }
  }
}
