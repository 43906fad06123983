"""Signals in; scored signals or records out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pmt

from ..classify.cnn import StandardsCnn
from ..classify.ledger import Ledger
from ..defaults import Mode
from ..record import Record
from ..signal import Receipt, Signal
from .message_input import MessageInput
from .pdus import DONE, RECORDS, SIGNALS, Pdu, Port, glue, receipt_to_pdu, record_to_pdu
from .settings import Classifying
from .signal_pdus import signal_from_pdu, signal_to_pdu


class SignalInput(MessageInput):
    def __init__(self, name: str, output: Port) -> None:
        super().__init__(name)
        self._position = 0  # bursts with no position are laid end to end, or they would count as repeats of the first
        self._listen(SIGNALS, self._read, self._process)
        self.message_port_register_out(output)

    def _process(self, signal: Signal) -> None:
        raise NotImplementedError

    def _read(self, pdu: Pdu) -> Signal:
        signal = signal_from_pdu(pdu, self._position)
        self._position = signal.excerpt_stop
        return signal

    def _pass_over(self, pdu: Pdu, cause: str) -> None:
        super()._pass_over(pdu, cause)
        with suppress(KeyError, TypeError, ValueError):  # if a detector sent it, that detector waits for an answer
            self._answer_detector(Receipt(int(glue.metadata_of(pdu)["signal_id"])))

    def _answer(self, signal: Signal, records: Sequence[Record], receipt: Receipt) -> None:
        """Publish a signal's records, the last with its receipt."""
        for record in records:
            answer = receipt if record is records[-1] else None
            self.message_port_pub(RECORDS, record_to_pdu(record, signal.input_rate, answer))
        if not records:
            self._answer_detector(receipt)

    def _answer_detector(self, receipt: Receipt) -> None:
        """Send a receipt that has no record to travel with to `done` alone, so that `records` holds only records."""
        for receiver, port in glue.downstream(self.gateway):
            if pmt.eq(port, DONE):
                receiver._post(port, receipt_to_pdu(receipt))


class standard_classifier(SignalInput):
    """Adds the CNN's `scores` to each PDU on `signals`.

    Args:
        model: an ONNX file from `rfsei train standards`, or else the shipped one
    """

    def __init__(self, model: str | None = None) -> None:
        self.set_model(model)
        super().__init__("standard_classifier", SIGNALS)

    def set_model(self, model: str | None) -> None:
        self._cnn = StandardsCnn(model)

    def _process(self, signal: Signal) -> None:
        scores = self._cnn.scores(signal.excerpt()) if len(signal.samples) else None
        self.message_port_pub(SIGNALS, signal_to_pdu(replace(signal, scores=scores)))


class hybrid_classifier(SignalInput, Classifying):
    """Labels the PDUs on `signals`, and publishes them on `records`, which also goes to the detector's `done`.

    Args:
        mode: "hybrid" (the CNN orders the verifiers), "expert" (no CNN) or "cnn" (no verifiers, so no proofs)
        top: try only this many of the CNN's best standards; by default, all
        model: an ONNX file from `rfsei train standards`, or else the shipped one
        labels: the standards to verify; by default, all
    """

    def __init__(
        self,
        mode: str = Mode.HYBRID,
        top: int | None = None,
        model: str | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        self._set_analyser(mode=mode, top=top, model=model, labels=labels)
        self._ledger = Ledger()
        super().__init__("hybrid_classifier", RECORDS)

    def _process(self, signal: Signal) -> None:
        self._answer(signal, *self._ledger.enter(self._analyser.analyse(signal)))
