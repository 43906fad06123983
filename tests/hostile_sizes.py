"""Record a real call of every kernel, then repeat each with one hostile argument. A crash fails; an exception is fine.

It runs as a script, so that a sanitizer can be preloaded. An argument picks the kernels whose names hold it.
"""

import math
import multiprocessing
import signal
import sys
from contextlib import suppress
from functools import partial

import numpy as np

from gnuradio.rfsei.native import kernels

INTEGERS = (0, 1, -1, 3, 1 << 40, 1 << 62, (1 << 63) - 1, -(1 << 62), (1 << 64) - 1)
FLOATS = (0.0, -1.0, 1e-300, 1e300, -1e300, math.inf, math.nan)
REFUSALS = (ValueError, TypeError, MemoryError, IndexError, OverflowError, RuntimeError)
LONGEST_CALL_S = 20


def hostile(value):
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | np.integer):
        yield from INTEGERS
    elif isinstance(value, float | complex | np.floating):
        yield from FLOATS
    elif isinstance(value, np.ndarray):
        parts = [value[:0], value[:1], value[:-1], value[..., :0], value[..., :1], value[..., :-1], value.ravel()]
        yield from (part.copy() for part in [*parts, value[None], value.ravel()[0]] if value.size)
        fills = {"f": (math.nan, math.inf, 0, 3e38), "c": (math.nan, math.inf, 0, 3e38), "i": (-1, (1 << 30) + 99)}
        yield from (np.full(value.shape, fill).astype(value.dtype) for fill in fills.get(value.dtype.kind, (0, 1)))
    elif isinstance(value, list | tuple) and value:
        yield from (value[:0], value[:-1])
        for index in range(len(value)) if len(value) <= 8 else [0]:
            yield from ([*value[:index], other, *value[index + 1 :]] for other in hostile(value[index]))


def variations(arguments):
    for index, argument in enumerate(arguments):
        for other in hostile(argument):
            yield index, (*arguments[:index], other, *arguments[index + 1 :])


def copied(arguments):
    return tuple(each.copy() if isinstance(each, np.ndarray) else each for each in arguments)


class Recorder:
    """Keeps the smallest call of each function and method, and how the object of each method was made."""

    def __init__(self):
        self.originals, self.calls, self.made = {}, {}, {}
        for name, member in list(vars(kernels).items()):
            if isinstance(member, type) and not hasattr(member, "__members__"):
                for method, function in list(vars(member).items()):
                    if callable(function) and (method == "__init__" or not method.startswith("_")):
                        self.watch(member, method, getattr(member, method))
            elif callable(member) and not isinstance(member, type):
                self.watch(kernels, name, member)

    def watch(self, owner, name, function):
        def recording(*arguments):
            size = sum(each.size for each in arguments if isinstance(each, np.ndarray))
            is_empty = any(isinstance(each, np.ndarray | list) and not len(each) for each in arguments)
            if name == "__init__":
                self.made[id(arguments[0])] = arguments[0], copied(arguments[1:])
            if not is_empty and size < self.calls.get((owner, name), [math.inf])[0]:
                self.calls[owner, name] = size, copied(arguments)
            return function(*arguments)

        self.originals[owner, name] = function
        setattr(owner, name, recording)

    def stop(self):
        for (owner, name), function in self.originals.items():
            setattr(owner, name, function)


def use_every_kernel():
    from gnuradio import rfsei

    from gnuradio.rfsei.classify.paper_features import features as paper_features
    from gnuradio.rfsei.simulate.array_scene import demo_array_recording
    from gnuradio.rfsei.simulate.scene import scene
    from gnuradio.rfsei.standards import PACKAGES, standard
    from gnuradio.rfsei.standards.base import Excerpt
    from gnuradio.rfsei.standards.ble.transmitter import connection_address
    from gnuradio.rfsei.standards.wifi import ofdm, receiver

    rng = np.random.default_rng(0)
    rfsei.scan_samples(scene([*PACKAGES, "fm"], 50e6, 0.02, (20, 20), 1).samples, 50e6)
    list(rfsei.Scan(rfsei.open_array(demo_array_recording())).records())
    for label in [*PACKAGES, *["wifi", "lte_ul"] * 6]:
        sent = standard(label).draw(rng, 0.012)
        excerpt = Excerpt(np.pad(sent.samples, 400).astype(np.complex64), sent.sample_rate, sent.bandwidth_hz)
        standard(label).verify(excerpt)
    paper_features(excerpt)
    kernels.chance_of_agreeing([1.0, -2.0], 1.0)
    kernels.Viterbi(7, (0o133, 0o171)).decode([1.0, -2.0] * 8, True)
    for decode in ("decode", "decode_frame"):
        getattr(receiver.frame_decoder(ofdm.MODES[6]), decode)(np.ones((6, 64)), np.ones(64), 14)
    receiver.known_symbols().demodulate(excerpt.samples[:900], 20, 0.0, 4)
    receiver.gate(20e6).scan(excerpt.samples[:900])
    connection_address(rng)
    kernels.peaks(np.eye(3), 0.5, 1, 2)
    kernels.GfskDecoder(excerpt.samples[:900], 0.0, 1.0, 0.1, 0.02, 0.002).decode(np.ones((16, 2), np.uint8), 50)
    kernels.sum_moments(excerpt.samples[:900], [1, 5], 10.0, 8, 10, 4)
    kernels.read_bytes(__file__.encode(), 3, np.zeros(40, np.uint8))
    kernels.read_shorts(__file__.encode(), 3, np.zeros(40, np.float32), 8.0)
    kernels.shorts_to_floats(np.arange(40, dtype=np.int16), 8.0)
    kernels.quantiles([3.0, 1.0, 2.0], 2)
    planes = [np.ones((64 // tall, 8 * tall), np.float32) for tall in (1, 4, 16)]
    kernels.Binner(128, 96).push_packed(np.ones((900, 2), np.int16), np.empty(900, np.complex64), planes, 0, 8.0)
    background = kernels.Background(planes, 16, None)
    background.stands_out((10, 14))
    for question in ("is_steady", "is_active", "is_swinging"):
        getattr(kernels.Bands(background, 1e-3), question)((10, 14))
    kernels.welch(excerpt.samples[:900], 64, 32)
    kernels.find_bursts(planes, background, True, [(10, 14)], [((20, 30), 2.0)], 16, 1e-6)


def calls_to_try(recorder, owner, name):
    """Yield a description and a function for each hostile call."""
    _, arguments = recorder.calls[owner, name]
    if owner is kernels:
        getattr(owner, name)(*copied(arguments))  # unless this works, no refusal below means anything
        for index, varied in variations(arguments):
            yield f"argument {index}: {shown(varied[index])}", partial(getattr(owner, name), *copied(varied))
        return

    def call(making, given):
        getattr(owner(*making), name)(*copied(given))

    _, making = recorder.made[id(arguments[0])]
    call(making, arguments[1:])
    for index, varied in variations(arguments[1:]):
        yield f"argument {index}: {shown(varied[index])}", partial(call, making, varied)
    for index, varied in variations(making):
        yield f"made with {index}: {shown(varied[index])}", partial(call, varied, arguments[1:])


def shown(value):
    return f"{value.shape} {value.ravel()[:1]}" if isinstance(value, np.ndarray) else f"{value!r:.70}"


def try_from(calls, position):
    while position.value < len(calls):
        signal.alarm(LONGEST_CALL_S)
        with suppress(*REFUSALS):
            calls[position.value][1]()
        position.value += 1


def main(only):
    recorder = Recorder()
    use_every_kernel()
    recorder.stop()
    if unused := [f"{owner.__name__}.{name}" for owner, name in recorder.originals.keys() - recorder.calls.keys()]:
        sys.exit(f"use_every_kernel() never calls {unused}")
    calls = [
        (f"{title}, {description}", call)
        for owner, name in recorder.calls
        if name != "__init__" and only in (title := f"{owner.__name__.rpartition('.')[2]}.{name}")
        for description, call in calls_to_try(recorder, owner, name)
    ]
    forking, crashes = multiprocessing.get_context("fork"), 0
    position = forking.RawValue("i", 0)
    while position.value < len(calls):
        child = forking.Process(target=try_from, args=(calls, position))
        child.start()
        child.join()
        if child.exitcode:
            print(f"status {child.exitcode}: {calls[position.value][0]}", flush=True)
            position.value, crashes = position.value + 1, crashes + 1
    print(f"{crashes} of {len(calls)} calls crashed or hung")
    return crashes > 0


if __name__ == "__main__":
    sys.exit(main("".join(sys.argv[1:])))
