import numpy as np
import pandas as pd
import pytest
import xarray as xr
from predictions import predictions
from scipy import stats

from gnuradio.rfsei.confusion import accuracy, analyse, confusion_cube, error_entropy, even_entropy, gradient, rates
from gnuradio.rfsei.confusion.intervals import burst_interval, independent_interval
from gnuradio.rfsei.errors import RfseiError


def cube_of(counts, values):
    names = range(np.shape(counts)[-1])
    return xr.DataArray(counts, [("snr_db", values), ("true", list(names)), ("predicted", list(names))])


def test_the_cube_is_pandas_own_cross_table(rng):
    table = predictions(rng, 12)
    expected = pd.crosstab([table.snr_db, table.true], table.predicted).to_numpy().reshape(-1, 12, 12)
    cube = confusion_cube(table)
    assert cube["true"].values.tolist() == [str(number) for number in range(12)]
    np.testing.assert_array_equal(cube, expected)
    counted = table.groupby(["true", "predicted", "snr_db"]).size().rename("count").reset_index()
    np.testing.assert_array_equal(confusion_cube(counted), expected)


def test_models_stack_into_a_fourth_dimension(rng):
    first, second = predictions(rng, 4), predictions(rng, 4)
    cube = confusion_cube(pd.concat([first.assign(model="a"), second.assign(model="b")]))
    expected = (second.true == second.predicted).groupby(second.snr_db).mean()
    np.testing.assert_allclose(accuracy(cube).sel(model="b"), expected)
    np.testing.assert_allclose(error_entropy(cube).sel(model="a"), error_entropy(confusion_cube(first)))


def test_entropy_worked_out_by_hand():
    # Errors split 1:1, 1:0, 2:1:1 and 1:1:1:1 carry 1, 0, 1.5 and 2 bits. The last class has none, and is left out.
    counts = [[9, 3, 3, 0, 0], [0, 9, 7, 0, 0], [4, 2, 0, 2, 0], [5, 5, 5, 1, 5], [0, 0, 0, 0, 9]]
    entropy = error_entropy(cube_of([counts, np.eye(5)], [0, 1]))
    np.testing.assert_allclose(entropy, [(1 + 0 + 1.5 + 2) / 4 / 2, np.nan])


@pytest.mark.parametrize("errors", [1, 2, 9, 100, 349, 351, 5000])
def test_even_entropy_is_that_of_random_draws(rng, errors):
    counts = np.zeros((1, 8, 8))
    counts[0, 0, 1] = errors
    drawn = stats.entropy(rng.multinomial(errors, [1 / 7] * 7, 20_000), base=7, axis=1)
    assert even_entropy(cube_of(counts, [0])).item() == pytest.approx(drawn.mean(), abs=4 * stats.sem(drawn) + 1e-9)


def test_gradients_are_exact_for_a_parabola_at_uneven_steps():
    values = np.array([-10, -9, 0, 2, 20])
    right = 100 + (values + 10) ** 2
    cube = cube_of([[[hits, 2000 - hits], [2000 - hits, hits]] for hits in right], values)
    slopes = np.array([1, 2, 20, 24, 42]) / 2000  # the ends have the slope of their one step
    np.testing.assert_allclose(gradient(accuracy(cube)), slopes)
    np.testing.assert_allclose(gradient(rates(cube)).sel(true=0, predicted=1), -slopes)


@pytest.mark.parametrize("bursts", [60, 3000])
def test_the_interval_is_scipys_bootstrap_of_bursts(rng, bursts):
    totals = rng.integers(10, 200, bursts)
    hits = rng.binomial(totals, rng.beta(0.5, 0.5, bursts))
    options = {"paired": True, "method": "percentile", "n_resamples": 2000, "rng": rng}
    low, high = stats.bootstrap(
        (hits, totals), lambda a, b, axis: a.sum(axis) / b.sum(axis), **options
    ).confidence_interval
    assert burst_interval(hits, totals) == pytest.approx((low, high), abs=0.08 * (high - low))


def test_intervals_of_independent_and_of_faultless_predictions():
    assert independent_interval(7, 50) == pytest.approx(tuple(stats.binomtest(7, 50).proportion_ci()))
    assert burst_interval(np.full(10, 244), np.full(10, 244)) == pytest.approx((0.025**0.1, 1))


def test_repeating_a_bursts_frames_does_not_narrow_the_interval(rng):
    table = predictions(rng, 5, frames=1, bursts=40)
    (once,), (repeated,) = analyse(table), analyse(table.assign(count=100))
    bounds = ["accuracy_low", "accuracy_high"]
    np.testing.assert_allclose(once.curves[bounds], repeated.curves[bounds])


def test_votes_follow_the_binomial_law(rng):
    true = np.repeat(np.arange(4000) % 2, 21)
    columns = {"true": true, "predicted": true ^ (rng.random(len(true)) < 0.4), "burst": np.arange(len(true)) // 21}
    (analysis,) = analyse(pd.DataFrame(columns).assign(snr_db=0))
    assert analysis.by_frames["frames"].tolist() == [1, 4, 16, 21]
    expected = [stats.binom.sf(n / 2, n, 0.6) + stats.binom.pmf(n / 2, n, 0.6) / 2 for n in (1, 4, 16, 21)]
    np.testing.assert_allclose(analysis.by_frames["accuracy"], expected, atol=0.02)


def test_aggregated_rows_stay_out_of_the_cube(rng):
    single = predictions(rng, 4).assign(frames=1, rule="")
    whole = single.drop_duplicates(["true", "burst", "snr_db"]).assign(
        frames=20, rule="sum", predicted=lambda t: t.true
    )
    (analysis,) = analyse(pd.concat([whole, single]))
    assert analysis.cube.sum() == len(single)
    assert analysis.by_frames.query("frames == 20")["accuracy"].tolist() == [1] * 7


def test_frames_can_be_the_variable_and_alone_mean_nothing(rng):
    table = predictions(rng, 4).assign(frames=lambda t: t.burst + 1)
    assert analyse(table)[0].cube.sum() == len(table)
    ruled = table.assign(rule=np.where(table.frames == 1, "frame", "sum"))
    assert analyse(ruled, "frames")[0].values == [*range(1, 13)]
    with pytest.raises(RfseiError, match="mixes rows whose rule is 'frame', 'sum', 'vote'"):
        analyse(pd.concat([ruled, ruled.assign(rule="vote")]), "frames")


def test_corrections_gain_what_was_planted_and_nothing_from_noise(rng):
    true = np.tile(np.arange(8), 2000)
    # Classes 0 and 1 are swapped, 2 is taken for 3 but named second, and the others are right.
    table = pd.DataFrame({"true": true, "predicted": np.array([1, 0, 3, 3, 4, 5, 6, 7])[true], "snr_db": 0})
    (analysis,) = analyse(table.assign(second=np.array([5, 5, 2, 5, 5, 4, 5, 5])[true]))
    found = analysis.curves.loc[0, ["accuracy", "top2_accuracy", "renaming_gain", "second_choice_gain"]]
    assert found.tolist() == pytest.approx([5 / 8, 6 / 8, 2 / 8, 1 / 8])
    noise = pd.DataFrame(rng.integers(64, size=(20_000, 3)), columns=["true", "predicted", "second"]).assign(snr_db=0)
    assert analyse(noise)[0].curves.filter(like="gain").abs().max(axis=None) < 0.004
