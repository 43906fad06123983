"""The blocks beside their baselines, in frames or samples per CPU second, and the memory that an export takes."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from architectures import STEPS
from fleets import exported, trained, work_folder
from gnuradio import analog, blocks, gr, rfsei

from gnuradio.rfsei.arrays import Samples

NOISE_SAMPLES = 20_000_000
# A child's ru_maxrss starts at its parent's, and VmHWM does not.
PEAK = "from gnuradio.rfsei.cli import application; application()(standalone_mode=False); "
PEAK += "print(*(line for line in open('/proc/self/status') if 'VmHWM' in line))"


def per_second(flowgraph: gr.top_block, count: int) -> float:
    start = time.process_time()
    flowgraph.run()
    return count / (time.process_time() - start)


def classifier(model: Path, samples: Samples, frames: int) -> float:
    flowgraph, block = gr.top_block(), rfsei.sei_classifier(model)
    flowgraph.connect(blocks.vector_source_c(samples, True), blocks.head(8, 128 * frames), rfsei.framer(), block)
    return per_second(flowgraph, frames)


def noise(samples: Samples, is_ours: bool) -> float:
    flowgraph, block = gr.top_block(), rfsei.noise_injector(10) if is_ours else blocks.add_cc()
    flowgraph.connect(blocks.vector_source_c(samples, True), block, blocks.head(8, NOISE_SAMPLES), blocks.null_sink(8))
    if not is_ours:
        flowgraph.connect(analog.noise_source_c(analog.GR_GAUSSIAN, 0.3), (block, 1))
    return per_second(flowgraph, NOISE_SAMPLES)


def export_memory(folder: Path, frames: int) -> None:
    """Each frame is a burst of its own, which is the worst case."""
    np.lib.format.open_memmap(folder / "bursts.npy", "w+", np.int8, (frames, 32, 2))[:] = 1
    np.save(folder / "labels.npy", np.arange(frames) % 64)
    words = folder / "bursts.npy", "--rate", "1M", "--column", f"emitter={folder}/labels.npy", "--frame-length", "32"
    subprocess.run([sys.executable, "-c", PEAK, "export", *words, "--out", folder / "large", "--force"], check=True)


if __name__ == "__main__":
    folder = work_folder(__doc__)
    data = exported(folder)
    for arch in ("default", "cldnn"):
        trained(folder, arch, data, arch=arch, steps=STEPS.get(arch))
    samples = np.array(data.samples(0))
    ours, theirs = (
        classifier(folder / "default.onnx", samples, 122_000),
        classifier(folder / "cldnn.onnx", samples, 4880),
    )
    print(f"sei_classifier: default {ours:,.0f}, CLDNN {theirs:,.0f} frames/s: {ours / theirs:.1f} times")
    ours, theirs = noise(samples, True), noise(samples, False)
    print(
        f"noise_injector {ours / 1e6:.0f}, stock blocks {theirs / 1e6:.0f} MS/s: {ours / theirs:.1f} times", flush=True
    )
    for frames in (50_000, 5_000_000):
        export_memory(folder, frames)
