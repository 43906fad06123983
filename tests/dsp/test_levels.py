import numpy as np
import pytest
from scenes import white

from gnuradio.rfsei.dsp.levels import mean_power


@pytest.mark.parametrize("count", [1, 17, 131_071])
@pytest.mark.parametrize("gain", [1e-30, 1e-12, 1, 1e19, 1e37])
def test_mean_power_matches_numpy_at_any_level(rng, count, gain):
    samples = white(rng, count) * np.float32(gain)
    assert mean_power(samples) == pytest.approx(np.mean(abs(samples.astype(complex)) ** 2), rel=1e-6, abs=0)
