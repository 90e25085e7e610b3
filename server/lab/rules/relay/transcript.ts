import { hashOf } from "../../../engine/base";
import type { Completion, Part } from "../../../platform";
import { conversationIn, stepsOf } from "../../../platform/rules";
import { chatMessageOf } from "./chat";
import { callsIn, type Fields, type Prompt } from "./format";

/** What an agent and its model have said. An agent may hold several conversations, for its helpers or its stages. */
export class Transcript {
  private readonly conversations = new Map<string, unknown[]>();
  private readonly replies = new Map<string, Part[]>();

  /** Each request repeats its conversation so far, which is known by how it opens. */
  note(request: Fields, reply: Completion | null): void {
    const said = conversationIn(request);
    const steps = stepsOf(said);
    const firstReply = steps.findIndex(({ role }) => role === "assistant");
    const opening = firstReply < 0 ? steps : steps.slice(0, firstReply);
    this.conversations.set(hashOf(opening), reply ? [...said, chatMessageOf(reply)] : said);
    const [call] = reply ? callsIn(reply) : [];
    if (reply && call) this.replies.set(call.toolCallId, reply.parts);
  }

  messages(): unknown[] {
    return [...this.conversations.values()].flat();
  }

  /** Providers want their signed thinking back with each call of a tool, and another format had no place for it. */
  withThinking(prompt: Prompt): Prompt {
    return prompt.map((message) => {
      if (message.role !== "assistant") return message;
      const call = message.content.find((part) => part.type === "tool-call");
      const parts = (call && this.replies.get(call.toolCallId)) ?? [];
      const thinking = parts.flatMap(({ providerMetadata, ...part }) =>
        part.type === "reasoning" ? [{ ...part, providerOptions: providerMetadata }] : [],
      );
      const signatures = new Map(callsIn({ parts }).map((each) => [each.toolCallId, each.providerMetadata]));
      const content = message.content.map((part) =>
        part.type === "tool-call" ? { ...part, providerOptions: signatures.get(part.toolCallId) } : part,
      );
      return { ...message, content: [...thinking, ...content] };
    });
  }
}
