"""LangExtract with five passes, on a JSON list of texts. Gives each text's extractions that it found a place for."""

import json
import sys
from pathlib import Path

import langextract
from langextract.data import ExampleData, Extraction
from langextract.factory import ModelConfig

TASK = (
    "Extract every requirement from this tender: each sentence that makes the bidder, the supplier, its staff or its"
    " delivery do, have, pay or avoid something. Use the exact text, in order of appearance."
)
DUTIES = ("The supplier shall report every month.", "Bids are due on 3 May.")
EXAMPLE = ExampleData(
    f"The town has two bridges. {' '.join(DUTIES)}", [Extraction("requirement", duty) for duty in DUTIES]
)


def main(texts: str, url: str, model: str, key: str, max_tokens: str) -> None:
    server = {"base_url": url, "api_key": key, "max_output_tokens": int(max_tokens), "temperature": 0.2}
    found = []
    for text in json.loads(Path(texts).read_text("utf-8")):
        config = ModelConfig(model, "openai", server | {"max_workers": 1})
        read = langextract.extract(text, TASK, [EXAMPLE], config=config, extraction_passes=5, show_progress=False)
        spans = {(e.char_interval.start_pos, e.char_interval.end_pos) for e in read.extractions if e.char_interval}
        found.append([text[start:end] for start, end in sorted(spans)])
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
