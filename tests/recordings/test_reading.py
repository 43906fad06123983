import numpy as np
import pytest

from gnuradio.rfsei import open_recording
from gnuradio.rfsei.dsp.packed import is_packed, unpacked
from gnuradio.rfsei.errors import RfseiError

TYPES = {"ci16_le": ("<i2", 32768), "ci16_be": (">i2", 32768), "ci8": ("i1", 128), "cf32_le": ("<f4", 1)}


def saved(tmp_path, rng, name, count=70_001):
    dtype, full_scale = TYPES[name]
    values = np.round(20 * rng.standard_normal(2 * count)).astype(dtype)
    values.tofile(path := tmp_path / "räw.bin")
    return path, (values / full_scale).astype(float).view(complex)


@pytest.mark.parametrize("name", TYPES)
def test_reading_into_an_array_fills_it_up_to_the_recordings_end(tmp_path, rng, name):
    path, expected = saved(tmp_path, rng, name)
    out = np.full(80_000, 9, np.complex64)
    assert open_recording(path, rate=1e6, sample_format=name).read_into(7, out) == len(expected) - 7
    np.testing.assert_array_equal(out, np.pad(expected[7:], (0, len(out) - len(expected) + 7), constant_values=9))


@pytest.mark.parametrize("name", TYPES)
def test_a_file_that_shrinks_or_goes_is_named(tmp_path, rng, name):
    path, _ = saved(tmp_path, rng, name)
    recording = open_recording(path, rate=1e6, sample_format=name)
    path.write_bytes(bytes(100_000))
    with pytest.raises(RfseiError, match=r"räw\.bin: ends sooner"):
        recording.read(0, 70_000)
    path.unlink()
    with pytest.raises(RfseiError, match=r"räw\.bin: cannot be read \(No such file"):
        recording.read(0, 70_000)


@pytest.mark.parametrize("name", TYPES)
def test_only_this_machines_shorts_are_left_packed(tmp_path, rng, name):
    path, expected = saved(tmp_path, rng, name)
    recording = open_recording(path, rate=1e6, sample_format=name)
    chunks = list(recording.packed_chunks(recording.segments[0], 30_000))
    assert list(map(is_packed, chunks)) == [np.dtype(TYPES[name][0]) == np.int16] * 3
    np.testing.assert_array_equal(np.concatenate(list(map(unpacked, chunks))), expected)
