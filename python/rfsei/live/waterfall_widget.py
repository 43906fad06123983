"""Drawing a waterfall with Qt."""

import math
from typing import Any

import numpy as np
from PyQt5.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PyQt5.QtGui import QColor, QImage, QPainter, QPen
from PyQt5.QtWidgets import QSizePolicy, QWidget

from ..display.colours import label_colours
from ..display.text import details, name_of, scaled
from ..record import UNKNOWN, Record
from .waterfall import View, Waterfall

REFRESH_MS = 100
MARGINS = 76, 10, 12, 44  # left, top, right and bottom, in pixels
MOST_CAPTIONS = 40
SMALLEST_BOX = 5  # pixels
COLOURS = label_colours()


class WaterfallWidget(QWidget):
    """The newest samples are at the top. A click holds the picture."""

    def __init__(self, waterfall: Waterfall) -> None:
        super().__init__()
        self._waterfall = waterfall
        self._held: View | None = None
        self._drawn_changes = 0
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setMinimumSize(QSize(400, 260))
        self._timer = QTimer(self, timeout=self._refresh, interval=REFRESH_MS)
        self._timer.start()

    def mousePressEvent(self, event: Any) -> None:  # noqa: N802
        self._held = None if self._held else self._waterfall.view()
        self.update()

    def _refresh(self) -> None:
        if not self._held and self._drawn_changes != self._waterfall.changes:
            self._drawn_changes = self._waterfall.changes
            self.update()

    def paintEvent(self, event: Any) -> None:  # noqa: N802
        view = self._held or self._waterfall.view()
        left, top, right, bottom = MARGINS
        area = QRectF(left, top, self.width() - left - right, self.height() - top - bottom)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#16181d"))
            painter.setRenderHint(QPainter.SmoothPixmapTransform)
            painter.drawImage(area, _image(view))
            _draw_axes(painter, area, view, is_held=self._held is not None)
            painter.setClipRect(area)
            _draw_boxes(painter, area, view)


def _image(view: View) -> QImage:
    levels = view.levels_db[::-1]
    sampled = levels[::4, ::4]
    filled = sampled[sampled > -290]
    low, high = np.quantile(filled, [0.1, 0.999]) if filled.size else (0.0, 0.0)
    low = max(low, high - 80)
    grey = np.ascontiguousarray(np.clip((levels - low) * (255 / max(high + 5 - low, 20)), 0, 255), np.uint8)
    return QImage(grey.tobytes(), grey.shape[1], grey.shape[0], grey.shape[1], QImage.Format_Grayscale8).copy()


def _ticks(low: float, high: float, most: float) -> list[float]:
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(decade * factor for factor in (1, 2, 5, 10) if (high - low) / (decade * factor) <= most)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _draw_axes(painter: QPainter, area: QRectF, view: View, is_held: bool) -> None:
    painter.setPen(QColor("#d8dbe2"))
    low_hz = (view.frequency_hz or 0) - view.sample_rate / 2
    for hz in _ticks(low_hz, low_hz + view.sample_rate, area.width() / 90):
        x = area.left() + area.width() * (hz - low_hz) / view.sample_rate
        painter.drawLine(QPointF(x, area.bottom()), QPointF(x, area.bottom() + 4))
        painter.drawText(QRectF(x - 45, area.bottom() + 4, 90, 18), Qt.AlignCenter, f"{hz / 1e6:.10g}")
    title = ("Offset" if view.frequency_hz is None else "Frequency") + " (MHz)" + is_held * "; held, click to go on"
    painter.drawText(QRectF(area.left(), area.bottom() + 22, area.width(), 18), Qt.AlignCenter, title)
    span_s = (view.stop - view.start) / view.sample_rate
    for age_s in _ticks(0, span_s, area.height() / 60):
        y = area.top() + area.height() * age_s / span_s
        painter.drawLine(QPointF(area.left() - 4, y), QPointF(area.left(), y))
        text = scaled(-age_s, "s") if age_s else "now"
        painter.drawText(QRectF(0, y - 9, area.left() - 7, 18), Qt.AlignRight | Qt.AlignVCenter, text)


def _draw_boxes(painter: QPainter, area: QRectF, view: View) -> None:
    boxes = [(record, _place(record, stop, area, view)) for record, stop in view.boxes]
    for record, box in boxes:
        painter.setPen(QPen(_colour(record), 1))
        painter.drawRect(box)
    taken: list[QRectF] = []
    # Proved and large ones are named first, wherever there is room.
    for record, box in sorted(boxes, key=lambda pair: (pair[0].label == UNKNOWN, -pair[1].height()))[
        : 5 * MOST_CAPTIONS
    ]:
        text = _caption(record)
        caption = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 6, painter.fontMetrics().height())
        caption.moveTo(
            max(min(box.left(), area.right() - caption.width()), area.left()),
            max(box.top() - caption.height(), area.top()),
        )
        if len(taken) < MOST_CAPTIONS and not any(map(caption.intersects, taken)):
            taken.append(caption)
            painter.fillRect(caption, QColor(0, 0, 0, 190))
            painter.setPen(_colour(record))
            painter.drawText(caption, Qt.AlignCenter, text)


def _place(record: Record, stop: int, area: QRectF, view: View) -> QRectF:
    per_hz, per_sample = area.width() / view.sample_rate, area.height() / (view.stop - view.start)
    start = max(record.sample_start, view.start)
    box = QRectF(0, 0, max(record.bandwidth_hz * per_hz, SMALLEST_BOX), max((stop - start) * per_sample, SMALLEST_BOX))
    box.moveCenter(
        QPointF(
            area.center().x() + record.offset_hz * per_hz, area.top() + (view.stop - (start + stop) / 2) * per_sample
        )
    )
    return box


def _colour(record: Record) -> QColor:
    return QColor(COLOURS.get(record.label, "white"))


def _caption(record: Record) -> str:
    evidence = details(record).partition(",")[0] if record.proof else ""
    return " ".join(filter(None, (name_of(record.label), evidence, record.emitter and name_of(record.emitter))))
