"""One source's part of a region that the detector found: its outline, and then its samples."""

from ...arrays import Samples
from ...dsp.levels import from_db, to_db
from ...frozen import altered
from ...signal import BRIEF_KINDS, REPORTED_KINDS, Footprint, Kind, Signal
from ..isolation import FAINTEST_BURST, LOWEST_SNR
from ..measurement import Measured, is_dc_spike, narrowed, refine_band, refine_time
from ..settings import FFT_SIZES, DetectorSettings
from .separation import BURSTY, Source

MOST_OF = 0.8  # a source with this much of the region's band or time is given the detector's own edges
STEADY = 0.9  # of its time
FILLED = 0.7  # of its band


def outline(region: Signal, centre_hz: float, source: Source, is_alone: bool, is_strongest: bool) -> Signal:
    """Return the source's place, level and kind. The source's band is relative to `centre_hz`."""
    is_detected = region.kind != "probe" and (is_alone or (is_strongest and not source.spans))
    part = region if is_detected else _within(region, centre_hz, source)
    power = from_db(region.power_dbfs) if is_detected else source.density * part.bandwidth_hz / region.sample_rate
    snr = power / (source.noise * part.bandwidth_hz / region.sample_rate)
    kind = region.kind if is_detected or region.kind in BRIEF_KINDS else _lasting_kind(region, source, snr)
    return altered(part, kind=kind, power_dbfs=to_db(power), snr_db=to_db(max(snr, LOWEST_SNR)))


def untrimmed_if_faint(part: Signal, region: Signal) -> Signal:
    """A faint cell's sync signals can lie outside all that shows of it."""
    if part.kind != "probe" or from_db(part.snr_db) >= FAINTEST_BURST:
        return part
    snr_db = part.snr_db + to_db(part.bandwidth_hz / region.bandwidth_hz)
    return altered(part, offset_hz=region.offset_hz, bandwidth_hz=region.bandwidth_hz, snr_db=snr_db)


def hidden_bursts(region: Signal, source: Source, whole: Signal) -> list[Signal]:
    """Return the outline of each burst of a source that is mostly off."""
    count = len(region.samples)
    if not source.is_bursty(count):
        return []
    spans = [span for span in source.spans if not region.cut or span[1] < count]  # that one will come again
    brief = altered(whole, kind="burst", continues=False, cut=False, beacons=())
    return [during(brief, *_positions(region, *span)) for span in spans]


def filled(part: Signal, region: Signal, beam: Samples, centre_hz: float, resolution: float) -> Signal:
    """Give an outline its samples from the region's beam. Its edges are known to `resolution` cycles per sample."""
    scale = region.input_rate / region.sample_rate
    first, last = 0, len(beam)
    if part.kind in BRIEF_KINDS and region.kind not in BRIEF_KINDS:
        margin = round(8 / resolution)
        first = max(round((part.sample_start - region.excerpt_start) / scale) - margin, 0)
        last = min(round((part.sample_stop - region.excerpt_start) / scale) + margin, last)
    power = from_db(part.power_dbfs)
    found = Measured(
        samples=beam[first:last],
        sample_rate=region.sample_rate,
        passband_hz=region.sample_rate,
        excerpt_start=region.excerpt_start + round(first * scale),
        excerpt_stop=min(region.excerpt_start + round(last * scale), region.excerpt_stop),
        start=part.sample_start,
        stop=part.sample_stop,
        offset_hz=part.offset_hz,
        bandwidth_hz=part.bandwidth_hz,
        power=power,
        noise_density=power / from_db(part.snr_db) / part.bandwidth_hz,
    )
    found = narrowed(found, part.offset_hz - centre_hz, resolution * region.sample_rate / 2)
    kind, coarse = part.kind, DetectorSettings(region.input_rate, FFT_SIZES[0])
    if kind in BRIEF_KINDS and (part.sample_start, part.sample_stop) != (region.sample_start, region.sample_stop):
        found = refine_time(found, coarse)
    is_coarse = part.bandwidth_hz < min(region.bandwidth_hz, 4 * resolution * region.sample_rate)
    has_probes_edges = region.kind == "probe" and part.bandwidth_hz == region.bandwidth_hz
    if kind in REPORTED_KINDS and (is_coarse or has_probes_edges):
        found = refine_band(found, coarse)
        if is_dc_spike(found, coarse):
            kind = "probe" if kind == "carrier" else "fringe"
    return altered(
        during(part, found.start, found.stop),
        kind=kind,
        offset_hz=found.offset_hz,
        bandwidth_hz=found.bandwidth_hz,
        snr_db=to_db(max(found.snr, LOWEST_SNR)),
        power_dbfs=to_db(found.power),
        samples=found.samples,
        sample_rate=found.sample_rate,
        excerpt_start=found.excerpt_start,
        excerpt_stop=found.excerpt_stop,
    )


def footprint(part: Signal) -> Footprint:
    return Footprint(part.sample_start, part.sample_stop, *part.band_hz, from_db(part.power_dbfs) / part.bandwidth_hz)


def _within(region: Signal, centre_hz: float, source: Source) -> Signal:
    part, spans = region, source.spans
    if source.band:
        low_hz, high_hz = (edge * region.sample_rate for edge in source.band)
        if high_hz - low_hz < MOST_OF * region.bandwidth_hz or region.is_whole_band:
            part = altered(part, offset_hz=centre_hz + (low_hz + high_hz) / 2, bandwidth_hz=high_hz - low_hz)
        if part.bandwidth_hz > STEADY * region.input_rate:
            part = region
    if spans and (region.kind in BRIEF_KINDS or _is_steady(source)):
        start, stop = _positions(region, spans[0][0], spans[-1][1])
        if stop - start < MOST_OF * min(region.sample_count, region.excerpt_stop - region.excerpt_start):
            part = during(part, start, stop)
    return part


def _lasting_kind(region: Signal, source: Source, snr: float) -> Kind:
    # One antenna breaks a faint, wide signal into scraps. Its true edges show in the probe of the whole band.
    if region.kind == "probe" and not region.is_whole_band and from_db(region.snr_db) < FAINTEST_BURST:
        return "probe"
    is_on = not source.spans or (_is_steady(source) and source.on_samples > BURSTY * len(region.samples))
    return "carrier" if is_on and source.band and source.fill > FILLED and snr > FAINTEST_BURST else "probe"


def _is_steady(source: Source) -> bool:
    return source.on_samples > STEADY * (source.spans[-1][1] - source.spans[0][0])


def _positions(region: Signal, *places: int) -> list[int]:
    scale = region.input_rate / region.sample_rate
    return [min(region.excerpt_start + round(place * scale), region.excerpt_stop) for place in places]


def during(part: Signal, start: int, stop: int) -> Signal:
    time = None if part.start_time is None else part.start_time + (start - part.sample_start) / part.input_rate
    return altered(part, sample_start=start, sample_count=stop - start, start_time=time)
