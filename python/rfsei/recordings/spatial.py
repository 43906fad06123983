"""An array's geometry and phase offsets, as SigMF's `spatial` extension states them."""

import math
from collections.abc import Sequence

from ..errors import SettingError
from ..sensing.array.geometry import Geometry
from .faults import InputError, quoted
from .metadata import Fields, Metadata, objects, to_number, whole_number

ELEMENTS_KEY, INDEX_KEY = "spatial:num_elements", "spatial:channel_index"
GEOMETRY_KEY, PHASE_KEY = "spatial:element_geometry", "spatial:phase_offset"
_REMEDY = "Correct it, or give the positions with --array."


def stated_geometry(members: Sequence[Metadata], collection: Fields, channels: int) -> Geometry | None:
    """A capture's geometry overrides the collection's. It lists either every element or its own file's."""
    own = [_own_elements(member) for member in members]
    if len(members) > 1 and all(len(elements) == 1 for elements in own):
        elements = [elements[0] for elements in own]
    else:
        elements = next((each for each in own if len(each) > 1), objects(collection, GEOMETRY_KEY) or own[0])
    if channels < len(elements) == whole_number(members[0].globals, ELEMENTS_KEY):
        elements = _recorded(elements, members, channels)
    if not elements or any(element.get("unknown") for element in elements):
        return None
    try:
        return Geometry(tuple(map(_point, elements)), in_metres=True)
    except SettingError as error:
        raise InputError(f"in {GEOMETRY_KEY}, {error}. {_REMEDY}") from error


def states_geometry(metadata: Metadata) -> bool:
    return any(fields.get(GEOMETRY_KEY) for fields in (*metadata.captures, metadata.globals))


def phase_offset(metadata: Metadata) -> float:
    """Return, in radians, the phase that is to be taken from a file's samples."""
    stated = [capture[PHASE_KEY] for capture in metadata.captures if capture.get(PHASE_KEY) is not None]
    offsets = {to_number(value) for value in stated} or {0.0}
    offset = offsets.pop()
    if offset is None or offsets:
        raise InputError(f"{PHASE_KEY} is {quoted(stated)}, but must be one number of degrees. Correct or split it.")
    return math.radians(offset)


def _recorded(elements: list[Fields], members: Sequence[Metadata], channels: int) -> list[Fields]:
    """Pick a part of a larger array. An interleaved file's index is that of its first channel."""
    indices = [whole_number(member.globals, INDEX_KEY) for member in members]
    if len(members) == 1:
        indices = [indices[0] + channel for channel in range(channels)]
    if len(set(indices)) < channels or max(indices) >= len(elements):
        raise InputError(f"{INDEX_KEY} makes its channels the elements {indices}, of {len(elements)}. {_REMEDY}")
    return [elements[index] for index in indices]


def _own_elements(metadata: Metadata) -> list[Fields]:
    stated = (objects(fields, GEOMETRY_KEY) for fields in (*metadata.captures, metadata.globals))
    first, *others = [elements for elements in stated if elements] or [[]]
    if any(elements != first for elements in others):
        raise InputError(f"{GEOMETRY_KEY} changes between captures. Split the recording, or give --array.")
    return first


def _point(element: Fields) -> tuple[float, float]:
    """Sources are taken to be on the horizon, where an element's height changes nothing."""
    point = element.get("point")
    x, y, z = map(to_number, point) if isinstance(point, list) and len(point) == 3 else (None, None, None)
    if x is None or y is None or z is None:
        raise InputError(f'{GEOMETRY_KEY} has {quoted(element)}, where it needs {{"point": [x, y, z]}}. {_REMEDY}')
    return x, y
