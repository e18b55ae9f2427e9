"""Reads event files with nothing of the product's."""

import json


def lines_in(folder, kind=None):
    """In the order of the files' names. Any line that is not whole fails."""
    texts = [file.read_bytes() for file in sorted(folder.glob("*.jsonl"))]
    assert all(text.endswith(b"\n") for text in texts if text)
    lines = [json.loads(line) for text in texts for line in text.splitlines()]
    return [line for line in lines if kind in (None, line["type"])]
