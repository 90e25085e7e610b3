"""For each line read: a script starts a server and prints its URL, and null closes it and prints its requests."""

import json
import sys

from bugsmith_model import ScriptedModel

for line in sys.stdin:
    script = json.loads(line)
    try:
        if script is None:
            model.close()
        else:
            model = ScriptedModel(script)
        print(json.dumps({"url": model.url, "requests": model.requests}), flush=True)
    except ValueError as error:
        print(json.dumps({"refusal": str(error)}), flush=True)
