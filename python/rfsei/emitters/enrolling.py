"""Adding radios to a default model. Only its gallery changes, so PyTorch is not needed."""

from dataclasses import replace

import numpy as np
import onnx

from ..arrays import Floats, Integers
from ..errors import RfseiError
from .aggregation import log_softmax, vote_table
from .balancing import no_handicaps
from .dataset import Dataset
from .gallery import Embedding, Gallery
from .model import MOST_SAMPLES, EmitterModel

MOST_BURSTS = 200  # of each
VOTING_FRAMES = 512


def enrol(stored: bytes, model: EmitterModel, data: Dataset, replacing: bool = False) -> bytes:
    """Return the model's file, `stored`, with the emitters of `data` added."""
    card, prints = model.card, model.card.fingerprints
    if not prints:
        raise RfseiError(f"Only the default model can enrol, and this is a {card.arch}. Train it again with the radio.")
    if data.export.channel.sample_rate != model.channel.sample_rate or data.frame_length != model.frame_length:
        raise RfseiError(f"{data.export.path}: has another rate or frame length than the model. Enrol from recordings.")
    data = data.within(card.span)
    data = data.select(data.lengths >= model.fewest_samples)
    if not len(data):
        raise RfseiError("No burst is long enough to enrol from. Record longer ones.")
    data = data.thinned(MOST_BURSTS * len(data.emitters))
    if (taken := sorted({*data.emitters} & {*model.classes})) and not replacing:
        raise RfseiError(f"The model already has {', '.join(taken[:10])}. Choose another name, or give --replace.")
    traits, variances, templates = zip(*(model.embed(burst[None, :MOST_SAMPLES]) for burst in data), strict=True)
    seen = Embedding(
        np.vstack(traits), np.vstack(variances), [np.vstack(each) for each in zip(*templates, strict=True)]
    )
    added = Gallery.of(seen, data.labels(data.emitters), len(data.emitters), prints.gallery.middle)
    kept = np.flatnonzero([name not in taken for name in model.classes])
    classes = (*(model.classes[place] for place in kept), *data.emitters)
    handicaps = np.hstack((prints.handicaps[:, kept], no_handicaps(len(data.emitters))))
    prints = replace(prints, gallery=prints.gallery.select(kept).joined(added), handicaps=handicaps)
    card = replace(card, classes=classes, fingerprints=prints)
    votes = _votes(model.with_card(card), data, kept)
    graph = onnx.load_from_string(stored)
    onnx.helper.set_model_props(graph, replace(card, calibration=replace(card.calibration, votes=votes)).to_metadata())
    return graph.SerializeToString()


def _votes(model: EmitterModel, data: Dataset, kept: Integers) -> Floats:
    """The old radios' frames are not at hand, so each is taken to vote for a new radio as for an average old one."""
    data = data.limited(VOTING_FRAMES)
    voted = [np.zeros(0, int), *(model.frame_logits(data.frames(burst)).argmax(1) for burst in range(len(data)))]
    votes = vote_table(data.labels(model.classes).repeat(data.frame_counts), np.concatenate(voted), len(model.classes))
    votes[: len(kept), : len(kept)] = model.card.calibration.votes[np.ix_(kept, kept)]
    return log_softmax(votes)
