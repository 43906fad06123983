"""A stream and its records in; a picture out."""

from typing import TYPE_CHECKING

from ..arrays import Samples
from ..errors import require_range
from ..live.waterfall import Waterfall
from ..sensing.tuning import Tuning
from .record_ports import RecordInput
from .stream_input import StreamInput

if TYPE_CHECKING:
    from ..live.waterfall_widget import WaterfallWidget


class waterfall(StreamInput, RecordInput):
    """Shows its stream as a waterfall, with a labelled box around each record. Put `widget()` in a Qt window.

    Give it the same stream as the detector, since records count that stream's samples.

    Args:
        sample_rate: of the stream, in samples per second
        frequency: the tuned frequency in hertz, until an `rx_freq` tag says otherwise
        span: the height of the view, in seconds
        unknown: also draw the signals that have no label
    """

    def __init__(
        self, sample_rate: float, frequency: float | None = None, span: float = 0.5, unknown: bool = True
    ) -> None:
        super().__init__("waterfall", sample_rate, frequency)
        self._waterfall = Waterfall()
        self.set_span(span)
        self.set_unknown(unknown)
        self._listen_for_records(self._waterfall.add)

    def set_span(self, span: float) -> None:
        require_range("span", span, 1e-3, 3600)
        self._span_s = span
        self._timeline.request(self._timeline.split)

    def set_unknown(self, unknown: bool) -> None:
        self._waterfall.shows_unknown = unknown

    def widget(self) -> "WaterfallWidget":
        """Return a new view. Call it on the thread of a QApplication."""
        from ..live.waterfall_widget import WaterfallWidget

        return WaterfallWidget(self._waterfall)

    def _open_segment(self, tuning: Tuning) -> None:
        self._waterfall.tune(tuning.position, self.sample_rate, tuning.frequency_hz, self._span_s)

    def _take(self, samples: Samples) -> int:
        self._waterfall.push(samples)
        return len(samples)
