"""Runs the OpenHands agent with its default tools, but no browser."""

import json
import os
import sys
from pathlib import Path

CANNOT_START = 127

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", OPENHANDS_SUPPRESS_BANNER="1")

from openhands.sdk import LLM, Agent, AgentContext, Conversation
from openhands.tools.preset.default import get_default_condenser, get_default_tools


def settings_in(flags):
    known = {"llm": LLM.model_fields, "agent": Agent.model_fields}
    settings = {"llm": {}, "agent": {}}
    for flag, value in flags.items():
        section, _, name = flag.partition(".")
        if name not in known.get(section, ()):
            print(f"OpenHands has no setting {flag}. A flag starts with llm. or agent.")
            sys.exit(CANNOT_START)
        settings[section][name] = value
    return settings


def main():
    settings = settings_in(json.loads(os.environ["AGENT_FLAGS"]))
    relay = {
        "model": f"openai/{os.environ['AGENT_MODEL']}",
        "base_url": os.environ["OPENAI_BASE_URL"],
        "api_key": os.environ["OPENAI_API_KEY"],
    }
    llm = LLM(**{"timeout": 3600, **settings["llm"], **relay})
    skill = Path(os.environ["AGENT_SKILL"]).read_text("utf-8") if "AGENT_SKILL" in os.environ else None
    agent = Agent(
        llm=llm,
        tools=get_default_tools(enable_browser=False),
        condenser=get_default_condenser(llm.model_copy(update={"usage_id": "condenser"})),
        system_prompt_kwargs={"cli_mode": True},
        agent_context=AgentContext(system_message_suffix=skill),
        **settings["agent"],
    )
    # Bugsmith holds it to the run's limits.
    conversation = Conversation(agent=agent, workspace=os.getcwd(), max_iteration_per_run=100_000)
    conversation.send_message(Path(os.environ["AGENT_TASK"]).read_text("utf-8"))
    conversation.run()
    conversation.close()


main()
