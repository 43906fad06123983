"""The annotations that can be trusted to say what a signal is."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from sigmf import keys

from ..record import UNKNOWN
from .annotating import current_metadata
from .extension import CHANNEL_KEY, RECORD_KEY
from .faults import InputError, about, quoted
from .metadata import Fields, to_number, whole_number
from .recording import Recording
from .segments import first_index

LONGEST_NAME = 80

UNPROVED = "are a scan's records with no proof"
OUT_OF_VIEW = "lie outside the recording's samples or band"


@dataclass(frozen=True, eq=False)
class Label:
    name: str
    start: int  # in the recording's samples
    stop: int
    band_hz: tuple[float, float] | None  # relative to the tuned frequency; None where the annotation does not say
    fields: Fields = field(default_factory=dict, repr=False)  # the annotation itself


def read_labels(recording: Recording, ignored: Collection[str] = ()) -> tuple[list[Label], Counter[str]]:
    """Return the labels of this channel, and how many were passed over for each reason."""
    labels, passed_over = [], Counter[str]()
    with about(recording.source.meta_path):
        metadata = current_metadata(recording)
        origin = first_index(metadata)
        for fields in metadata.annotations:
            name = _name(fields.get(keys.LABEL_KEY), ignored)
            if not name or fields.get(CHANNEL_KEY, recording.channel) != recording.channel:
                continue
            if _is_unproved(fields):
                passed_over[UNPROVED] += 1
            elif label := _placed(name, fields, recording, origin):
                labels.append(label)
            else:
                passed_over[OUT_OF_VIEW] += 1
    return labels, passed_over


def read_marks(recording: Recording) -> list[Label]:
    """Return every annotation of this channel that is in view. One with no label has an empty name."""
    with about(recording.source.meta_path):
        metadata = current_metadata(recording)
        origin = first_index(metadata)
        marks = (
            _placed(_name(fields.get(keys.LABEL_KEY), ()) or "", fields, recording, origin)
            for fields in metadata.annotations
            if fields.get(CHANNEL_KEY, recording.channel) == recording.channel
        )
        return [mark for mark in marks if mark]


def _name(value: object, ignored: Collection[str]) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{keys.LABEL_KEY} is {quoted(value)}, but must be text. Correct the metadata.")
    name = unicodedata.normalize("NFC", str(value).strip())
    name = UNKNOWN if name.lower() == UNKNOWN else name
    if name in ignored:
        return None
    if len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(
            f"{keys.LABEL_KEY} is {quoted(value)}, but a class's name must be one line of at most {LONGEST_NAME} "
            f"characters, with no control codes. Move the rest to {keys.COMMENT_KEY}."
        )
    return name


def _is_unproved(fields: Fields) -> bool:
    """A scan's "unknown" may be a weak signal of any class, and a CNN's label would only teach its own mistakes."""
    record = fields.get(RECORD_KEY)
    return isinstance(record, dict) and not record.get("proof") and record.get("label") == fields[keys.LABEL_KEY]


def _placed(name: str, fields: Fields, recording: Recording, origin: int) -> Label | None:
    start = whole_number(fields, keys.SAMPLE_START_KEY, origin) - origin
    segment = next((s for s in recording.segments if max(start, 0) < s.sample_start + s.sample_count), None)
    if segment is None:
        return None
    stop = start + whole_number(fields, keys.SAMPLE_COUNT_KEY, segment.sample_start + segment.sample_count - start)
    if stop <= max(start, 0):
        return None
    lower, upper = (to_number(fields.get(key)) for key in (keys.FREQ_LOWER_EDGE_KEY, keys.FREQ_UPPER_EDGE_KEY))
    if lower is None or upper is None or lower == upper == 0:
        return Label(name, start, stop, None, fields)
    # SigMF has the edges at RF where the centre is known, but many tools write them relative to it.
    for centre_hz in (segment.frequency_hz or 0.0, 0.0):
        if abs((lower + upper) / 2 - centre_hz) <= recording.sample_rate / 2:
            return Label(name, start, stop, (min(lower, upper) - centre_hz, max(lower, upper) - centre_hz), fields)
    return None
