"""Runs a notebook's code cells on its kernel, and prints the content of each one's outputs as JSON.

nbclient stops listening once the kernel is idle, and Deno's kernel often sends a cell's result after that.
"""

import json
import sys
from pathlib import Path

from jupyter_client.manager import run_kernel

TIMEOUT = 60


def run_cell(client, code):
    """Every cell ends in a value, so one that shows nothing times out."""
    request = client.execute(code)
    reply = client.get_shell_msg(timeout=TIMEOUT)
    while reply["parent_header"]["msg_id"] != request:
        reply = client.get_shell_msg(timeout=TIMEOUT)
    if reply["content"]["status"] != "ok":
        sys.exit(f"{code}\n\n{reply['content']}")
    outputs = []
    while True:
        message = client.get_iopub_msg(timeout=TIMEOUT)
        if message["msg_type"] in ("stream", "display_data", "execute_result"):
            outputs.append(message["content"])
        if message["msg_type"] == "execute_result":
            return outputs


path = Path(sys.argv[1])
notebook = json.loads(path.read_text(encoding="utf-8"))
cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
with run_kernel(kernel_name=notebook["metadata"]["kernelspec"]["name"], cwd=str(path.parent)) as kernel:
    print(json.dumps([cell | {"outputs": run_cell(kernel, "".join(cell["source"]))} for cell in cells]))
