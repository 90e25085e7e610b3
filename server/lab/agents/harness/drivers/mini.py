"""Runs mini-swe-agent, with its own prompts for SWE-bench."""

import json
import os
import shlex
import sys
from pathlib import Path

CANNOT_START = 127

os.environ.update(
    MSWEA_SILENT_STARTUP="1",
    MSWEA_GLOBAL_CONFIG_DIR=os.environ["AGENT_DESK"],
    MSWEA_COST_TRACKING="ignore_errors",
    # Bugsmith's relay has tried again already.
    MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT="1",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
)

import yaml
from minisweagent import package_dir
from minisweagent.agents.default import AgentConfig, DefaultAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_model import LitellmModel, LitellmModelConfig


class Workspace(LocalEnvironment):
    def execute(self, action, cwd="", **options):
        # Its prompts promise bash, and it would start sh.
        command = shlex.join(["bash", "-c", action.get("command", "").replace("\0", "")])
        return super().execute({**action, "command": command}, **options)


def settings_with(flags):
    settings = yaml.safe_load((package_dir / "config" / "benchmarks" / "swebench.yaml").read_text())
    # Bugsmith holds it to the run's limits.
    settings["agent"].update(step_limit=0, cost_limit=0)
    known = {"agent": AgentConfig.model_fields, "model": LitellmModelConfig.model_fields}
    for flag, value in flags.items():
        section, _, path = flag.partition(".")
        *parents, name = path.split(".")
        if path.partition(".")[0] not in known.get(section, ()):
            # It would ignore the flag, and two agents that are the same would pass for different.
            print(f"mini-swe-agent has no setting {flag}. A flag starts with agent. or model.")
            sys.exit(CANNOT_START)
        holder = settings[section]
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value
    return settings


def main():
    settings = settings_with(json.loads(os.environ["AGENT_FLAGS"]))
    skill = Path(os.environ["AGENT_SKILL"]).read_text("utf-8") if "AGENT_SKILL" in os.environ else ""
    if skill:
        settings["agent"]["system_template"] += "\n{{skill}}"
    settings["agent"]["output_path"] = os.environ["AGENT_TRAJECTORY"]
    settings["model"]["model_name"] = f"openai/{os.environ['AGENT_MODEL']}"

    workspace = Workspace(cwd=os.getcwd(), timeout=120)
    agent = DefaultAgent(LitellmModel(**settings["model"]), workspace, **settings["agent"])
    result = agent.run(Path(os.environ["AGENT_STATEMENT"]).read_text("utf-8"), skill=skill)
    print(f"mini-swe-agent ended: {result['exit_status']}")
    if result["exit_status"] == "Submitted":
        Path(os.environ["AGENT_PATCH"]).write_text(result["submission"], "utf-8")


main()
