"""Invented events for tests."""

import json
import uuid


def speech(source_id="1", text="Fru talman! Järnvägen behöver mer underhåll.", **fields):
    return {"kind": "speech", "source": "test", "source_id": source_id, "language": "sv", "text": text} | fields


def tender(text, file="terms.txt", pack="bridge", **fields):
    return {"kind": "tender", "source_id": f"{pack}/{file}", "pack": pack, "text": text} | fields


def deletion(source_id="1", **fields):
    return {"kind": "speech", "source": "test", "source_id": source_id, "deleted": True} | fields


def distinct_speeches(count, sentences=1):
    """Speeches with ids and passages that no other test has."""
    tag = uuid.uuid4().hex[:10]
    return tag, [
        speech(f"{tag}-{n}", " ".join(f"Bro {n} i län {tag} behöver {s} nya pelare." for s in range(sentences)))
        for n in range(count)
    ]


def write_lines(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events), "utf-8")
    return path
