"""Exports of format 1, whose weights are a table of one row and whose checksum covers those alone."""

import hashlib
from typing import Any

from nnes.exchange.parts import assemble
from nnes.exchange.plain import require
from nnes.expert import Expert


def assemble_format_1(data: dict[str, Any], checksum: str) -> Expert:
    match data.get("weights"):
        case {"shape": [1, size], **rest}:
            data = data | {"weights": {"shape": [size], **rest}}
    expert = assemble(data, replay=True)
    weights = expert.network.weights
    digest = hashlib.sha256(weights.astype(weights.dtype.newbyteorder("<")).tobytes())
    require(checksum == digest.hexdigest(), "the weights do not match their checksum")
    for target in expert.targets:
        score = expert.record.held_out.get(target.name, {})
        require(_agree(target.labels, score), f"the classes of {target.name} do not match its held-out scores")
    return expert


def _agree(labels: tuple[str, ...], score: Any) -> bool:
    """The scores name the classes a second time, in order, which shows whether the labels have been changed."""
    if not isinstance(classes := score.get("classes"), dict):
        return True
    resorted = next(iter(score)) != "task"  # by a YAML library that rewrote the file
    return set(classes) <= set(labels) if resorted else list(classes) == [each for each in labels if each in classes]
