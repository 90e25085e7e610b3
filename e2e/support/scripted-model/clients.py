"""Puts each case to the official client, and prints what the client made of the reply."""

import json
import sys

import anthropic
import openai
from bugsmith_model import ScriptedModel

MESSAGES = [{"role": "user", "content": "Hi"}]
# Making one loads the certificates, which takes longer than a case.
OPENAI = openai.OpenAI(api_key="sk-dummy", _strict_response_validation=True)
ANTHROPIC = anthropic.Anthropic(api_key="sk-dummy", _strict_response_validation=True)


def client_for(client, **options):
    # A copy would not otherwise check each reply and event against the client's own types.
    return client.copy(**options, _extra_kwargs={"_strict_response_validation": True})


class Chat:
    def __init__(self, streams, **options):
        self.resource = client_for(OPENAI, **options).chat.completions
        self.request = {"messages": MESSAGES, **({"stream_options": {"include_usage": True}} if streams else {})}

    def final(self, stream):
        return stream.get_final_completion()

    def piece(self, event):
        delta = event.choices and event.choices[0].delta
        return delta and (delta.content or delta.tool_calls and delta.tool_calls[0].function.arguments)

    def summary(self, reply):
        choice = reply.choices[0]
        calls = choice.message.tool_calls or []
        return {
            "text": choice.message.content or "",
            "calls": [[call.id, call.function.name, json.loads(call.function.arguments)] for call in calls],
            "stop": choice.finish_reason,
            "tokens": [reply.usage.prompt_tokens, reply.usage.completion_tokens],
        }


class Responses:
    def __init__(self, streams, **options):
        self.resource = client_for(OPENAI, **options).responses
        self.request = {"input": MESSAGES}

    def final(self, stream):
        return stream.get_final_response()

    def piece(self, event):
        return getattr(event, "delta", None)

    def summary(self, reply):
        calls = [item for item in reply.output if item.type == "function_call"]
        return {
            "text": reply.output_text,
            "calls": [[call.call_id, call.name, json.loads(call.arguments)] for call in calls],
            "stop": reply.status,
            "tokens": [reply.usage.input_tokens, reply.usage.output_tokens],
        }


class Messages:
    def __init__(self, streams, **options):
        self.resource = client_for(ANTHROPIC, **options).messages
        self.request = {"messages": MESSAGES, "max_tokens": 100}

    def final(self, stream):
        return stream.get_final_message()

    def piece(self, event):
        delta = getattr(event, "delta", None)
        return getattr(delta, "text", None) or getattr(delta, "partial_json", None)

    def summary(self, reply):
        return {
            "text": "".join(block.text for block in reply.content if block.type == "text"),
            "calls": [[block.id, block.name, block.input] for block in reply.content if block.type == "tool_use"],
            "stop": reply.stop_reason,
            "tokens": [reply.usage.input_tokens, reply.usage.output_tokens],
        }


FORMATS = {"chat": Chat, "responses": Responses, "messages": Messages}


def ask(format, mode, turns, retries=0):
    seen = {"pieces": []}
    with ScriptedModel(turns) as model:
        client = FORMATS[format](mode != "plain", base_url=model.url, max_retries=retries)
        body = {"model": "any", **client.request}
        try:
            if mode == "plain":
                seen.update(client.summary(client.resource.create(**body)))
            elif mode == "helper":
                with client.resource.stream(**body) as stream:
                    seen.update(client.summary(client.final(stream)))
            else:
                for event in client.resource.create(**body, stream=True):
                    seen["pieces"].append(client.piece(event))
        except Exception as error:
            seen.update(error=type(error).__name__, message=str(error))
    return {**seen, "pieces": list(filter(None, seen["pieces"])), "requests": len(model.requests)}


print(json.dumps([ask(**case) for case in json.loads(sys.argv[1])]))
