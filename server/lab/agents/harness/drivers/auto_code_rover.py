"""Runs the user's installation of AutoCodeRover on the workspace, as its command `local-issue` does."""

import json
import os
import sys
import traceback
from pathlib import Path

CANNOT_START = 127
REPLY_TOKENS = 16_384

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", OPENAI_KEY=os.environ["OPENAI_API_KEY"])
sys.path.insert(0, str(Path(os.environ["AGENT_BIN"]).parent / "checkout"))

try:
    from app import config, inference
    from app.data_structures import MessageThread
    from app.model import common
    from app.model.gpt import OpenaiModel
    from app.raw_tasks import RawLocalTask
except ImportError as error:
    print(f"{error}. Check BUGSMITH_AUTOCODEROVER and BUGSMITH_AGENT_PYTHON.")
    sys.exit(CANNOT_START)


class RelayedModel(OpenaiModel):
    def __init__(self):
        super().__init__(os.environ["AGENT_MODEL"], REPLY_TOKENS, 0, 0)


def add_to_instructions(skill):
    """Each of its stages has a system message of its own."""
    add_system = MessageThread.add_system
    MessageThread.add_system = lambda thread, message: add_system(thread, f"{message}\n\n{skill}")


def main():
    for flag, value in json.loads(os.environ["AGENT_FLAGS"]).items():
        if not hasattr(config, flag):
            print(f"AutoCodeRover has no setting {flag}.")
            sys.exit(CANNOT_START)
        setattr(config, flag, value)
    if "AGENT_SKILL" in os.environ:
        add_to_instructions(Path(os.environ["AGENT_SKILL"]).read_text("utf-8"))
    model = RelayedModel()
    common.register_model(model)

    output = Path(os.environ["AGENT_DESK"], "output")
    output.mkdir()
    task = RawLocalTask("instance", os.getcwd(), os.environ["AGENT_STATEMENT"])
    task.dump_meta_data(str(output))
    patch = b""
    try:
        inference.run_one_task(task.to_task(), str(output), [model.name])
        patch = (output / json.loads((output / "selected_patch.json").read_text())["selected_patch"]).read_bytes()
    except IndexError:
        # This is how it ends when it wrote no patch to choose from.
        traceback.print_exc()
    Path(os.environ["AGENT_PATCH"]).write_bytes(patch)


main()
