import pytest
from cells import disturbed, lookalikes, odd_excerpts
from excerpts import received
from hypothesis import given, settings

from gnuradio.rfsei.frozen import altered
from gnuradio.rfsei.standards import lte, nbiot, standard
from gnuradio.rfsei.standards.base import Stage, Verdict
from gnuradio.rfsei.standards.uplink import lte as uplink

TRANSMITTERS = {
    "lte_dl": lambda rng: lte.transmitter.transmit(rng, lte.transmitter.Downlink(lte.cell.Cell(20), ports=2), 0.04),
    "nbiot": lambda rng: nbiot.transmitter.transmit(rng, nbiot.transmitter.Downlink(20, 2), 0.04),
}
OTHERS = {
    "nr_dl": lambda rng: standard("nr_dl").draw(rng, 0.002),
    "lte_ul": lambda rng: uplink.transmit(rng, uplink.Grant(n_rb=6)),
}


@pytest.mark.parametrize("kind", ["tone", "pulses", "neighbour"])
@pytest.mark.parametrize("label", TRANSMITTERS)
def test_much_stronger_interference_is_turned_down(rng, label, kind):
    waveform = TRANSMITTERS[label](rng)
    (finding,) = standard(label).verify(disturbed(rng, received(rng, waveform, 15, rate=2.4e6), kind)).findings
    assert finding.evidence == waveform.evidence


@pytest.mark.parametrize("label", [*TRANSMITTERS, *OTHERS])
def test_a_proof_needs_a_share_of_the_chance_of_a_false_one(rng, label):
    draw = TRANSMITTERS.get(label) or OTHERS[label]
    excerpt = received(rng, draw(rng), -3 if label in TRANSMITTERS else 10)
    assert standard(label).verify(altered(excerpt, share=0.5)).findings
    assert not standard(label).verify(altered(excerpt, share=1e-300)).findings


@pytest.mark.parametrize(("label", "subcarriers"), [("lte_dl", 72), ("nbiot", 12)])
def test_lookalikes_get_nowhere(rng, label, subcarriers):
    for excerpt in lookalikes(rng, subcarriers):
        assert standard(label).verify(excerpt) == Verdict([], Stage.NO_SYNC)


@pytest.mark.parametrize("label", TRANSMITTERS)
@settings(max_examples=150)
@given(odd_excerpts())
def test_odd_samples_prove_nothing(label, excerpt):
    assert standard(label).verify(excerpt).findings == []
