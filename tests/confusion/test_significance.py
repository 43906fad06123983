import numpy as np
import pandas as pd
import pytest
from predictions import predictions

from gnuradio.rfsei.confusion import analyse, attractors, confusion_cube, veins
from gnuradio.rfsei.confusion.agreement import agreement


def pairs(found):
    return set(zip(found["true"], found["predicted"], strict=True))


@pytest.mark.parametrize("dropped", [[], ["burst"]])
@pytest.mark.parametrize(("classes", "planted"), [(5, [2]), (64, [11, 17, 54])])
def test_planted_attractors_come_out_worst_first_and_are_no_veins(rng, classes, planted, dropped):
    (analysis,) = analyse(predictions(rng, classes, attractors=planted).drop(columns=dropped))
    assert analysis.attractors["class"].tolist() == list(map(str, planted))
    assert analysis.veins.empty


@pytest.mark.parametrize("classes", [5, 64])
def test_planted_veins_are_found_beside_an_attractor(rng, classes):
    (analysis,) = analyse(predictions(rng, classes, attractors=[2], veins=[(0, 4), (3, 1)], stickiness=0.2, bursts=16))
    assert pairs(analysis.veins) == {("0", "4"), ("3", "1")}


def test_a_confusion_at_one_value_is_not_persistent(rng):
    table = predictions(rng, 16)
    table.loc[(table.true == 3) & (table.snr_db == 0), "predicted"] = 9
    assert veins(confusion_cube(table)).empty


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("classes", "frames"), [(3, 200), (10, 2), (40, 20)])
def test_even_errors_give_nothing_though_classes_are_unequal(seed, classes, frames):
    rng = np.random.default_rng(seed)
    table = predictions(rng, classes, frames=frames).drop(columns="burst")
    cube = confusion_cube(table[rng.random(len(table)) < (table.true + 1) / classes])
    assert attractors(cube).empty
    assert veins(cube).empty


@pytest.mark.parametrize("seed", range(4))
def test_bursts_that_err_together_fool_only_a_test_that_ignores_them(seed):
    table = predictions(np.random.default_rng(seed), 16, stickiness=0.9)
    (aware,), (naive,) = analyse(table), analyse(table.drop(columns="burst"))
    assert (len(aware.attractors), len(aware.veins)) == (0, 0)
    assert min(len(naive.attractors), len(naive.veins)) > 0


def test_models_agree_as_far_as_their_faults_do(rng):
    faults = {"a": ([1, 2], [(5, 6)]), "b": ([1, 2], [(5, 6)]), "c": ([8, 9], [])}
    tables = [
        predictions(rng, 12, attractors=drawn, veins=mixed).assign(model=name)
        for name, (drawn, mixed) in faults.items()
    ]
    alike, unlike, _ = agreement(analyse(pd.concat(tables).drop(columns="burst"))).itertuples()
    assert (alike.shared_attractors, alike.shared_veins, alike.attractors_by_chance) == (3, 1, 9 / 12)
    assert (unlike.shared_attractors, unlike.shared_veins) == (0, 0)
    assert alike.correlation > 0.4 > 0 > unlike.correlation
