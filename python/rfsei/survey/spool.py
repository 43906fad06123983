"""Tables that are too long for memory."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from ..files import writing_errors


class Spool:
    """Keeps batches in a temporary file that has no name, and gives them back as often as asked."""

    def __init__(self) -> None:
        with writing_errors(tempfile.gettempdir()):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._batches = 0

    def add(self, batch: pd.DataFrame) -> None:
        if len(batch):
            with writing_errors(tempfile.gettempdir()):
                pickle.dump(batch.reset_index(drop=True), self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            self._batches += 1

    def __iter__(self) -> Iterator[pd.DataFrame]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._batches))

    def __del__(self) -> None:
        with suppress(OSError):  # `add` has told of a full disk
            self._file.close()
