import pytest
from rich.console import Console

from gnuradio.rfsei.display.table import RecordTable
from gnuradio.rfsei.display.text import scaled
from gnuradio.rfsei.record import Record


def packet(number, **fields):
    place = {"sample_start": 1000 * number, "sample_count": 100, "duration_s": 1e-4, "offset_hz": 1e6}
    return Record(signal_id=number, bandwidth_hz=1e6, snr_db=10, power_dbfs=-30, **(place | fields))


def lines(records):
    table, console = RecordTable("title", 1e6), Console(width=120)
    for record in records:
        table.add(record)
    with console.capture() as captured:
        console.print(table)
    return [" ".join(line.split()) for line in captured.get().splitlines()]


def test_many_packets_are_one_row_with_their_count_and_time():
    ble = {"label": "ble", "proof": "crc"}
    records = [packet(n, evidence={"phy": "1m", "channel": 37, "length": n % 30}, **ble) for n in range(500)]
    assert "0 s 50 ms +1.000 MHz 1 MHz 10 dB 500 Bluetooth LE crc 1M, ch 37" in lines(records)


def test_unknown_signals_that_are_left_out_are_counted():
    shown = lines(packet(number, offset_hz=3e6 * number) for number in range(100))
    assert sum("unknown" in line and "MHz" in line for line in shown) == 20
    assert any("100 signals, grouped, leaving out 80" in line for line in shown)


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0 s"), (0.9996, "1 s"), (44e-6, "44 µs"), (0.04, "40 ms"), (96e-8, "960 ns")]
)
def test_scaled(value, text):
    assert scaled(value, "s") == text
