"""SigMF, WAV and raw recordings, in and out. docs/recordings.md describes the forms."""

from .annotating import annotate, check_annotatable, read_records
from .multichannel import ArrayRecording, open_array
from .opening import open_recording
from .recording import Recording
from .segments import Segment
from .writing import RecordingWriter, write_recording

__all__ = [
    "ArrayRecording",
    "Recording",
    "RecordingWriter",
    "Segment",
    "annotate",
    "check_annotatable",
    "open_array",
    "open_recording",
    "read_records",
    "write_recording",
]
