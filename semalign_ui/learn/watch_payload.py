"""The aligner's work as the browser has it. Every threshold is there, so the slider needs no server."""

from semalign_core.formats import jsonl
from semalign_core.formats.addresses import jamr_addresses
from semalign_core.learn.watching import Specimen, Watched
from semalign_core.store.items import Item
from semalign_ui.workbench.payload import Json, item_data


def watch_data(specimen: Specimen, watched: Watched, *, is_wmd: bool) -> Json:
    return {
        "item": item_data(Item(0, 0, "", specimen.record, "", (), [], [])),
        "text": specimen.record.sentence.text,
        "language": specimen.language,
        "lemmas": watched.lemmas,
        "addresses": jamr_addresses(specimen.record.graph),
        "rows": [row._asdict() for row in watched.rows],
        "frames": [
            {"threshold": threshold, "links": jsonl.write_alignments(links), **(counts.to_data() if counts else {})}
            for threshold, links, counts in watched.frames
        ],
        "usualThreshold": watched.usual_threshold,
        "reference": None if specimen.reference is None else jsonl.write_alignments(specimen.reference),
        "source": specimen.source,
        "isWmd": is_wmd,
    }
