"""Angles, kernels and weights, against hand-worked values, NumPy and pyArgus."""

import numpy as np
import pytest
from array_scenes import LINE, hiss, received, wave

from gnuradio.rfsei.errors import SettingError
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.sensing.array.bearings import Manifold
from gnuradio.rfsei.sensing.array.geometry import Geometry
from gnuradio.rfsei.sensing.array.grid import Grid
from gnuradio.rfsei.sensing.array.separation import Separation


def bearing(geometry, signature):
    unit = np.array(signature, complex) / np.linalg.norm(signature)
    return Manifold(geometry.in_wavelengths(None)).bearings(unit[:, None])[0]


def test_a_source_toward_minus_y_is_at_plus_90_degrees():
    # The antenna that is a quarter of a wavelength toward the source leads by 90 degrees.
    corner = Geometry(((0, 0), (0.25, 0), (0, -0.25)))
    assert bearing(corner, [1, 1, 1j]).azimuth_deg == pytest.approx(90, abs=0.01)
    assert bearing(corner, [1, 1j, 1]).azimuth_deg == pytest.approx(0, abs=0.01)
    assert bearing(Geometry.parse("0,0.25"), [1, 1j]).azimuth_deg == pytest.approx(90, abs=0.01)
    assert bearing(Geometry.parse("circle:4:0.25"), [1, 1j, 1, -1j]).azimuth_deg == pytest.approx(90, abs=0.01)


def test_only_a_grating_lobe_or_the_very_end_of_a_line_is_ambiguous():
    assert bearing(Geometry.line([0, 1, 2, 3]), wave(20, [0, 1, 2, 3])).is_ambiguous
    assert not any(bearing(Geometry.line(LINE), wave(azimuth)).is_ambiguous for azimuth in (-83, -80, 0, 80, 83))
    assert bearing(Geometry.line(LINE), wave(87)).is_ambiguous
    assert not bearing(Geometry.line([0, 0.4, 0.8, 1.2]), wave(87, [0, 0.4, 0.8, 1.2])).is_ambiguous


@pytest.mark.parametrize(("positions", "azimuth", "noise"), [(LINE, 85, 0.03), ((0, 0.5, 2, 3), 30, 0.45)])
def test_noise_seldom_shows_a_source_on_the_wrong_side(rng, positions, azimuth, noise):
    manifold = Manifold(Geometry.line(positions).in_wavelengths(None))
    signatures = wave(azimuth, positions) + noise * rng.standard_normal((1000, 8)).view(complex)
    found = [manifold.bearings(each[:, None] / np.linalg.norm(each))[0] for each in signatures]
    wrong = [each for each in found if abs(each.azimuth_deg - azimuth) > 15]
    assert len(wrong) > 30
    assert sum(not each.is_ambiguous for each in wrong) < len(wrong) / 5


def test_a_line_that_was_measured_by_hand_is_still_a_line():
    found = bearing(Geometry(((0.003, 0), (0, -0.5), (-0.002, -1), (0.004, -1.5))), wave(25))
    assert (found.azimuth_deg, found.is_ambiguous) == (pytest.approx(25, abs=0.2), False)


@pytest.mark.parametrize("text", ["0, 0.5, 1", "[0,.5,1]", "0 0.5 1", " 0,5e-1,+1, "])
def test_positions_as_people_type_them(text):
    assert Geometry.parse(text) == Geometry.line([0, 0.5, 1])


@pytest.mark.parametrize("text", ["", "0", "0,a", "0,nan", "0,0,5,1,1,5", "circle:5", "circle:0:1", "circle:5:0"])
def test_bad_positions_are_refused(text):
    with pytest.raises(SettingError):
        Geometry.parse(text)


def test_directions_agree_with_pyargus(rng):
    argus = pytest.importorskip("pyargus.directionEstimation")
    samples = received(rng, (hiss(rng, 2e6, 4096), 10, wave(-31)), (hiss(rng, 2e6, 4096), 10, wave(12)))
    angles = np.arange(0, 180, 0.1)  # from the line's axis
    waves = argus.gen_ula_scanning_vectors(np.array(LINE), angles)
    spectrum = np.abs(argus.DOA_Capon(argus.corr_matrix_estimate(samples), waves))
    peaks = np.flatnonzero((spectrum[1:-1] > spectrum[:-2]) & (spectrum[1:-1] > spectrum[2:])) + 1
    theirs = sorted(90 - angles[peaks[np.argsort(-spectrum[peaks])[:2]]])
    ours = Manifold(Geometry.line(LINE).in_wavelengths(None)).of_covariance(samples.T @ samples.conj(), 2)
    assert sorted(each.azimuth_deg for each in ours) == pytest.approx(theirs, abs=0.1)


@pytest.mark.parametrize("count", [1, 77, 1001])
def test_the_kernels_match_numpy(rng, count):
    size, tall, wide = 16, 3, 4
    samples = rng.standard_normal((3, 2 * count), np.float32).view(np.complex64)
    sums = kernels.cell_covariances(samples, size, tall, wide)
    padded = np.pad(samples, ((0, 0), (size // 2, size * tall)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, 1)[:, :: size // 2][:, : len(sums) * tall]
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size) * np.sqrt(2 / size)
    cells = np.fft.fftshift(np.fft.fft(frames * window), -1).reshape(3, -1, tall, size // wide, wide)
    np.testing.assert_allclose(sums, np.einsum("artcw,brtcw->rcab", cells, cells.conj()), atol=1e-3)

    rows = kernels.antenna_rows(samples.T, [2, 0], [1j, 0], [2, 3], np.empty((2, 5 + count), np.complex64), 5)
    np.testing.assert_allclose(rows[:, 5:], [2 * (samples[2] - 1j), 3 * samples[0]], atol=1e-5)

    weights = rng.standard_normal((2, 2, 6), np.float32).view(np.complex64)
    beams = kernels.cell_beams(samples, size, tall, wide, np.ones(sums.shape[:2], np.uint16), weights)
    np.testing.assert_allclose(beams, weights[1] @ samples, atol=1e-4)


def test_a_geometry_steers_at_a_source_that_is_too_faint_to_count(rng):
    manifold, likenesses = Manifold(Geometry.line(LINE).in_wavelengths(None)), []
    for _ in range(20):
        grid = Grid(received(rng, (hiss(rng, 1.2e5, 30_000), -14, wave(25))).T.copy())
        sources = [Separation(grid, known).sources[0] for known in (manifold, None)]
        likenesses += [[abs(each.paths[0] @ wave(25).conj()) ** 2 / 4 for each in sources]] * sources[0].is_guess
    steered, free = np.mean(likenesses, 0)
    assert steered > free + 0.1


@pytest.mark.parametrize("count", [600, 100_000])
@pytest.mark.parametrize("knows_geometry", [True, False])
def test_a_beam_is_nearly_as_good_as_one_that_is_told_the_directions(rng, count, knows_geometry):
    wanted, other = hiss(rng, 4e6, count), hiss(rng, 4e6, count) * (np.arange(count) > count // 2)
    samples = received(rng, (wanted, 30, wave(0)), (other, 30, wave(20)))
    manifold = Manifold(Geometry.line(LINE).in_wavelengths(None)) if knows_geometry else None
    separation = Separation(Grid(samples.T.copy()), manifold)
    told = np.linalg.solve(np.eye(4) + 1000 * np.outer(wave(20), wave(20).conj()), wave(0))

    def sinr_db(beam):
        likeness = abs(np.vdot(beam, wanted)) ** 2 / np.vdot(beam, beam).real / np.vdot(wanted, wanted).real
        return 10 * np.log10(likeness / (1 - likeness))

    assert len(separation.sources) == 2
    # With no geometry, a source that is never alone is known only as well as the snapshots tell it from the other.
    limit_db = np.inf if knows_geometry else 10 * np.log10(count / 16)
    assert max(map(sinr_db, separation.beams([0, 1]))) > min(sinr_db(samples @ told.conj()) - 2, limit_db)
