"""Simulated recordings, beside writing as many samples of NumPy's noise; and the noise injector."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from gnuradio import analog, blocks, gr, rfsei

from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.simulate.fleet import FRAME_LENGTH, Fleet
from gnuradio.rfsei.simulate.scene import scene
from gnuradio.rfsei.simulate.singles import single
from gnuradio.rfsei.standards import PACKAGES

from .cases import Case, Size
from .measuring import Call, Command
from .recordings import BAND_CLASSES, BAND_RATE, BAND_UNIT, SNR_DB

SNRS_DB = (SNR_DB, SNR_DB)
BURSTS = 10  # of each radio


def as_much_noise(lengths: Callable[[Size], list[int]]) -> Call:
    def write(counts: list[int]) -> int:
        for number, count in enumerate(counts):
            noise(np.random.default_rng(number), count).tofile(f"{number}.cf32")
        return len(counts)

    return Call(write, lengths)


def simulate(kind: str, options: Callable[[int], list[object]]) -> Command:
    return Command(lambda size: ["rfsei", "simulate", kind, "--out", "out", "--seed", size.seed, *options(size.count)])


def write_scene(size: Size) -> Path:
    return scene(BAND_CLASSES, BAND_RATE, size.count / 1e3, SNRS_DB, size.seed).write("out", "")


def write_singles(size: Size) -> list[Path]:
    wanted = [(name, number) for name in PACKAGES for number in range(size.count)]
    return [single(name, number, size.seed, SNRS_DB).write(f"{name}{number}", "") for name, number in wanted]


def with_noise(size: Size, is_ours: bool) -> int:
    flowgraph, block = gr.top_block(), rfsei.noise_injector(10) if is_ours else blocks.add_cc()
    source = blocks.vector_source_c(noise(np.random.default_rng(size.seed), 1 << 15), True)
    head = blocks.head(gr.sizeof_gr_complex, size.count * 10**6)
    flowgraph.connect(source, block, head, blocks.null_sink(gr.sizeof_gr_complex))
    if not is_ours:
        flowgraph.connect(analog.noise_source_c(analog.GR_GAUSSIAN, 0.3), (block, 1))
    flowgraph.run()
    return size.count


def case(count: int, unit: str, baseline: Call, baseline_name: str = "writing noise", **jobs: Call | Command) -> Case:
    return Case("simulation", count, unit, lambda size: size, baseline_name, baseline, jobs)


CASES = [
    case(
        20,
        BAND_UNIT,
        as_much_noise(lambda size: [round(size.count / 1e3 * BAND_RATE)]),
        library=Call(write_scene),
        command=simulate("scene", lambda count: ["--duration", count / 1e3]),
    ),
    case(
        1,
        "files of each standard",
        as_much_noise(lambda size: [rfsei.open_recording(path).sample_count for path in write_singles(size)]),
        library=Call(write_singles),
        command=simulate(
            "standards", lambda count: ["--count", count, "--snr", SNR_DB, "--classes", ",".join(PACKAGES)]
        ),
    ),
    case(
        4,
        "radios",
        as_much_noise(lambda size: [size.count * (Fleet.frames * FRAME_LENGTH + Fleet.gap)] * BURSTS),
        library=Call(lambda size: Fleet(radios=size.count, receivers=1, bursts=BURSTS, seed=size.seed).write("out")),
        command=simulate("fleet", lambda count: ["--radios", count, "--receivers", 1, "--bursts", BURSTS]),
    ),
    case(
        2,
        "million samples of added noise",
        Call(lambda size: with_noise(size, False)),
        "stock noise source and adder",
        block=Call(lambda size: with_noise(size, True)),
    ),
]
