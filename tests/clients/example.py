"""Does a job once, records it, and replays it with another value. Usage: example.py SERVER PAGE"""

import os
import sys
from typing import TypeVar

from spyglass import AuthenticatedClient
from spyglass.api.core import browser_fill, browser_navigate
from spyglass.api.scripts import script_record, script_run
from spyglass.api.server import browser_save_screenshot, file_get
from spyglass.models import FileGetFolder, FillBody, NavigateBody, Problem, RecordBody, RecordBodyParameters, ScriptRunArguments, ScriptRunArgumentsParams

Reply = TypeVar("Reply")


def ok(reply: Reply | Problem | None) -> Reply:
    if reply is None or isinstance(reply, Problem):
        sys.exit(reply.detail if reply else "no reply")
    return reply


server, page = sys.argv[1:]
client = AuthenticatedClient(server, token=os.environ["SPYGLASS_AUTH_TOKEN"])

ok(browser_navigate.sync("python", client=client, body=NavigateBody(url=page)))
ok(browser_fill.sync("python", client=client, body=FillBody(selector="[name=item]", value="saw", submit=True)))
ok(script_record.sync("python", client=client, body=RecordBody(name="order-py", parameters=RecordBodyParameters.from_dict({"item": "saw"}))))
run = ok(script_run.sync("order-py", client=client, body=ScriptRunArguments(params=ScriptRunArgumentsParams.from_dict({"item": "axe"}))))
print("replayed in", run.duration_ms, "ms")

picture = ok(browser_save_screenshot.sync("python", client=client)).file
print("a picture of", len(ok(file_get.sync(FileGetFolder.DOWNLOADS, picture.name, client=client)).payload.read()), "bytes")
