"""Recordings as people save them.

A writer takes an empty folder and a Scene, and returns the path to open and the options that it needs.
`ACCEPTED` forms must give the scene's samples and rate; `REFUSED` forms must give a message with the listed words.
"""

import gzip
import io
import json
import shutil
import struct
import tarfile
import wave
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import sigmf
from scipy.io import savemat

FLAGS = {"rate": "--rate", "sample_format": "--format", "frequency": "--frequency", "channel": "--channel"}
RETUNE_HZ = 5e6
DATE = "2024-03-01T12:00:00.000000Z"


@dataclass(frozen=True)
class Scene:
    samples: np.ndarray  # I and Q within ±1
    rate: float  # a whole number, as is the frequency, for WAV's sake
    frequency_hz: float


@dataclass(frozen=True)
class Form:
    """A writer, and how its recording differs from the clean one."""

    write: Callable
    gain: float = 1.0
    step: float = 0.0  # between quantised values
    has_frequency: bool = True
    warning: str | None = None
    copies: int = 1  # of the scene, each a segment that is tuned RETUNE_HZ above the last
    is_real: bool = False  # holds I alone
    zeroed: tuple[int, ...] = ()  # samples that are read as 0


@dataclass(frozen=True)
class Refusal:
    write: Callable
    words: tuple[str, ...]


def arguments(options):
    """The options as `rfsei scan` takes them."""
    return [text for name, value in options.items() for text in (FLAGS[name], str(value))]


def encode(samples, datatype):
    kind, bits = datatype[1], int(datatype[2:].partition("_")[0])
    values = np.ascontiguousarray(samples, np.complex128)
    values = values.view(np.float64) if datatype[0] == "c" else values.real
    if kind != "f":
        full = 2 ** (bits - 1)
        values = np.clip(np.round(values * full), -full, full - 1) + (full if kind == "u" else 0)
    return values.astype(f"{'>' if datatype.endswith('_be') else '<'}{kind}{bits // 8}").tobytes()


def pair(folder, scene, *, datatype="cf32_le", name="scene", data=None, fields=None, capture=None, edit=None):
    """A clean pair, but for `fields` and `capture`, in which None removes a key, and what `edit` makes of it."""
    fields = {"core:datatype": datatype, "core:sample_rate": scene.rate, "core:version": "1.2.0"} | (fields or {})
    capture = {"core:sample_start": 0, "core:frequency": scene.frequency_hz} | (capture or {})
    fields, capture = ({key: value for key, value in part.items() if value is not None} for part in (fields, capture))
    document = {"global": fields, "captures": [capture], "annotations": []}
    (folder / f"{name}.sigmf-data").write_bytes(encode(scene.samples, datatype) if data is None else data)
    path = folder / f"{name}.sigmf-meta"
    path.write_text(json.dumps(edit(document) if edit else document, indent=1))
    return path, {}


def with_fields(fields):
    return partial(pair, fields=fields)


def with_annotations(annotations):
    return partial(pair, edit=lambda document: document | {"annotations": annotations})


def with_options(write, **options):
    return lambda folder, scene: (write(folder, scene)[0], options)


def scaled(folder, scene, gain, datatype="cf32_le", **changes):
    return pair(folder, scene, datatype=datatype, data=encode(scene.samples * gain, datatype), **changes)


def numbers_as_strings(folder, scene):
    fields = {"core:sample_rate": str(scene.rate), "core:num_channels": "1"}
    return pair(
        folder, scene, fields=fields, capture={"core:sample_start": "0", "core:frequency": f"{scene.frequency_hz:.12E}"}
    )


def indices_as_floats(folder, scene):
    def edit(document):
        document["captures"].append({"core:sample_start": 100.0, "core:frequency": scene.frequency_hz})
        return document | {"annotations": [{"core:sample_start": 100.0, "core:sample_count": 50.0}]}

    path, options = pair(folder, scene, capture={"core:sample_start": 0.0}, edit=edit)
    path.write_text(path.read_text().replace('start": 100.0', 'start": 1.0E+2'))
    return path, options


def global_frequency(folder, scene):
    return pair(folder, scene, fields={"core:frequency": scene.frequency_hz}, capture={"core:frequency": None})


def oracle(folder, scene, stored="cf32_le"):
    annotation = {"core:sample_start": 0, "core:sample_count": len(scene.samples), "genesys:transmitter": {"id": 7}}

    def wrap(document):
        return {"version": "0.0.1", "_metadata": document | {"annotations": annotation}}

    return pair(folder, scene, datatype=stored, fields={"core:datatype": "cf32"}, edit=wrap)


def retunes(folder, scene):
    starts = {0: 0, 10: 0, len(scene.samples): RETUNE_HZ}
    captures = [{"core:sample_start": at, "core:frequency": scene.frequency_hz + up} for at, up in starts.items()]
    data = 2 * encode(scene.samples, "cf32_le")
    return pair(folder, scene, data=data, edit=lambda document: document | {"captures": captures})


def other_dataset(folder, scene, named="scene.sigmf-meta"):
    data = encode(scene.samples, "cf32_le")
    second = {"core:sample_start": 100, "core:header_bytes": 5, "core:frequency": scene.frequency_hz}
    pair(
        folder,
        scene,
        fields={"core:dataset": "scene.dat", "core:trailing_bytes": 3},
        capture={"core:header_bytes": 13},
        edit=lambda document: document | {"captures": [*document["captures"], second]},
    )
    (folder / "scene.sigmf-data").unlink()
    (folder / "scene.dat").write_bytes(b"\xff" * 13 + data[:800] + b"\xff" * 5 + data[800:] + b"end")
    return folder / named, {}


def archive(folder, scene, suffix=".sigmf"):
    """Packed by the sigmf package."""
    (folder / "loose").mkdir()
    sigmf.fromfile(pair(folder / "loose", scene)[0]).tofile(folder / f"scene{suffix}")
    return folder / f"scene{suffix}", {}


def packed(folder, scene, names=("scene",), suffixes=(".sigmf-meta", ".sigmf-data"), **changes):
    """Packed by tar, with no validation."""
    (folder / "loose").mkdir()
    with tarfile.open(folder / "scene.sigmf", "w") as tar:
        for name in names:
            pair(folder / "loose", scene, name=name, **changes)
            for suffix in suffixes:
                tar.add(folder / "loose" / f"{name}{suffix}", f"{name}/{name}{suffix}")
    return folder / "scene.sigmf", {}


def cut_short(write, keep=0.5):
    def write_part(folder, scene):
        path, options = write(folder, scene)
        path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
        return path, options

    return write_part


def collection(folder, scene):
    """The scene is on the second of two antennas, as it is in `interleaved`."""
    pair(folder, scene, name="left.v1", data=encode(0 * scene.samples, "cf32_le"))
    pair(folder, scene, name="right.v1")
    streams = [{"name": name, "hash": "0" * 128} for name in ("left.v1", "right.v1")]
    path = folder / "scene.sigmf-collection"
    path.write_text(json.dumps({"collection": {"core:version": "1.2.0", "core:streams": streams}}))
    return path, {"channel": 1}


def interleaved(folder, scene):
    data = encode(np.outer(scene.samples, [0, 1, -1]).ravel(), "ci16_le")
    return pair(folder, scene, datatype="ci16_le", data=data, fields={"core:num_channels": 3})[0], {"channel": 1}


def named_by(suffix, name="scene"):
    return lambda folder, scene: (pair(folder, scene, name=name)[0].with_name(name + suffix), {})


def wav(folder, scene, datatype="ci16_le", name="scene.wav", channels=2, width=None):
    """Written by the wave module."""
    with wave.open(str(folder / name), "wb") as file:
        file.setparams((channels, width or len(encode([0], datatype)) // 2, round(scene.rate), 0, "NONE", ""))
        file.writeframes(encode(scene.samples, datatype))
    return folder / name, {}


def _chunk(name, content, size=None):
    return name + struct.pack("<I", len(content) if size is None else size) + content + b"\0" * (len(content) % 2)


def float_wav(folder, scene, kind="plain"):
    """With the centre in an auxi chunk, and a chunk of odd length."""
    data, rate = encode(scene.samples, "cf32_le"), round(scene.rate)
    fmt = struct.pack("<HHIIHH", 0xFFFE if kind == "extensible" else 3, 2, rate, 8 * rate, 8, 32)
    if kind == "extensible":
        fmt += struct.pack("<HHIH14x", 22, 32, 3, 3)
    auxi = struct.pack("<8H16xI128x", 2024, 3, 5, 1, 12, 0, 0, 0, round(scene.frequency_hz))
    body = _chunk(b"ds64", struct.pack("<QQQI", 0, len(data), 0, 0)) if kind == "rf64" else b""
    body += _chunk(b"fmt ", fmt) + _chunk(b"JUNK", b"odd") + _chunk(b"auxi", auxi)
    body += _chunk(b"data", data, {"rf64": 2**32 - 1, "unfinished": 0}.get(kind))
    body += b"" if kind == "unfinished" else _chunk(b"LIST", b"INFOtext")
    (folder / "scene.wav").write_bytes(_chunk(b"RF64" if kind == "rf64" else b"RIFF", b"WAVE" + body))
    return folder / "scene.wav", {}


def raw(folder, scene, datatype="cu8", name="scene.bin", without=()):
    (folder / name).write_bytes(encode(scene.samples, datatype))
    options = {"rate": scene.rate, "sample_format": datatype, "frequency": scene.frequency_hz}
    return folder / name, {key: value for key, value in options.items() if key not in without}


def numpy_file(folder, scene, arrange=lambda samples: samples.astype("<c8")):
    np.save(folder / "scene.npy", arrange(scene.samples))
    return folder / "scene.npy", {"rate": scene.rate, "frequency": scene.frequency_hz}


def as_columns(samples):
    return np.stack([samples.real, samples.imag], 1)


def packed_by_hand(folder, scene, kind):
    (folder / "pair").mkdir()
    pair(folder / "pair", scene)
    return Path(shutil.make_archive(folder / "scene", kind, folder / "pair")), {}


def other_kind(save):
    """A file that `save` writes, given as raw bytes."""

    def write(folder, scene):
        path, options = raw(folder, scene)
        save(content := io.BytesIO(), scene.samples)
        path.write_bytes(content.getvalue())
        return path, options

    return write


def wrong_metadata(folder, scene):
    fields = {"core:datatype": "cq12", "core:sample_rate": 0}
    path, _ = pair(folder, scene, fields=fields, capture={"core:frequency": "n/a"})
    return path, {"rate": scene.rate, "sample_format": "cf32_le", "frequency": scene.frequency_hz}


def torn(folder, scene):
    return pair(folder, scene, data=encode(scene.samples, "cf32_le") + b"\1\2\3\4\5")


def saved_as(folder, scene, encoding):
    """As Windows editors and PowerShell save text."""
    path, options = pair(folder, scene)
    path.write_text(path.read_text(), encoding, newline="\r\n")
    return path, options


def not_finite(folder, scene):
    samples = scene.samples.copy()
    samples[[3, 40, 41]] = [np.nan, complex(0, np.inf), complex(-np.inf, np.nan)]
    return pair(folder, scene, data=encode(samples, "cf32_le"))


def without_data(folder, scene, fields=None):
    path, options = pair(folder, scene, fields=fields)
    path.with_suffix(".sigmf-data").unlink()
    return path, options


def as_text(content):
    def write(folder, scene):
        path, options = pair(folder, scene)
        path.write_bytes(content)
        return path, options

    return write


def _sample_types():
    forms = {}
    for base in ("f32", "f64", "i32", "u32", "i16", "u16", "i8", "u8"):
        step = 0.0 if base[0] == "f" else 2.0 ** (1 - int(base[1:]))
        for order in [""] if base[1:] == "8" else ["_le", "_be"]:
            forms[f"c{base}{order}"] = Form(partial(pair, datatype=f"c{base}{order}"), step=step)
            forms[f"r{base}{order}"] = Form(
                partial(pair, datatype=f"r{base}{order}"), step=step, is_real=True, warning="real"
            )
    return forms


_24_BITS = partial(scaled, gain=2.0**-8, datatype="ci32_le", capture={"core:sample_start": None})

ACCEPTED = _sample_types() | {
    "no_byte_order": Form(partial(pair, datatype="cf32")),
    "adc_counts": Form(partial(scaled, gain=2048.0), gain=2048.0),
    "tiny_floats": Form(partial(scaled, gain=1e-9), gain=1e-9),
    "24_bits": Form(_24_BITS, gain=2.0**-8, step=2.0**-23),
    "24_bits_from_sdrangel": Form(partial(_24_BITS, fields={"sdrangel:rx_bits": 24}), step=2.0**-23),
    "no_annotations": Form(partial(pair, edit=lambda document: {key: document[key] for key in ("global", "captures")})),
    "no_captures": Form(partial(pair, edit=lambda document: {"global": document["global"]}), has_frequency=False),
    "annotations_out_of_order": Form(with_annotations([{"core:sample_start": 90}, {"core:sample_start": 5}])),
    "numbers_as_strings": Form(numbers_as_strings),
    "indices_as_floats": Form(indices_as_floats),
    "frequency_in_global": Form(global_frequency),
    "no_frequency": Form(partial(pair, capture={"core:frequency": None}), has_frequency=False),
    "iso_date": Form(partial(pair, capture={"core:datetime": DATE})),
    "other_date": Form(partial(pair, capture={"core:datetime": "01/02/2024 12:00"}), warning="01/02/2024 12:00"),
    "undeclared_extension": Form(with_fields({"lab:antenna": {"gain": 3}})),
    "utf8_with_mark": Form(partial(saved_as, encoding="utf-8-sig")),
    "utf16": Form(partial(saved_as, encoding="utf-16")),
    "wrong_hash": Form(with_fields({"core:sha512": "0" * 128})),
    "oracle": Form(oracle),
    "oracle_doubles_with_format": Form(with_options(partial(oracle, stored="cf64_le"), sample_format="cf64_le")),
    "retunes": Form(retunes, copies=2),
    "dataset_with_headers": Form(other_dataset),
    "dataset_named_itself": Form(partial(other_dataset, named="scene.dat")),
    "archive": Form(archive),
    "archive_gz": Form(partial(archive, suffix=".sigmf.gz")),
    "archive_xz": Form(partial(archive, suffix=".sigmf.xz")),
    "archive_zip": Form(partial(archive, suffix=".sigmf.zip")),
    "archive_off_the_schema": Form(partial(packed, capture={"core:sample_start": None})),
    "collection": Form(collection),
    "interleaved": Form(interleaved, step=2.0**-15),
    "named_by_data": Form(named_by(".sigmf-data")),
    "named_without_suffix": Form(named_by("", "scene.2.4GHz")),
    "dots_spaces_accents": Form(named_by(".sigmf-data", "relevé n°1.v2.4 GHz")),
    "wav_8": Form(partial(wav, datatype="cu8"), step=2.0**-7, has_frequency=False),
    "wav_16": Form(wav, step=2.0**-15, has_frequency=False),
    "wav_32": Form(partial(wav, datatype="ci32_le"), has_frequency=False),
    "wav_named_by_frequency": Form(
        lambda folder, scene: wav(folder, scene, name=f"baseband_{scene.frequency_hz:.0f}Hz_12-00-00_01-03-2024.wav"),
        step=2.0**-15,
    ),
    **{
        f"wav_float_{kind}": Form(partial(float_wav, kind=kind))
        for kind in ("plain", "extensible", "rf64", "unfinished")
    },
    "wav_named_in_kilohertz": Form(
        lambda folder, scene: wav(folder, scene, name=f"SDRuno_20240301_120000Z_{scene.frequency_hz / 1e3:.0f}kHz.wav"),
        step=2.0**-15,
    ),
    "npy": Form(numpy_file),
    "npy_big_doubles_in_a_row": Form(partial(numpy_file, arrange=lambda samples: samples.astype(">c16")[None])),
    "npy_two_columns": Form(partial(numpy_file, arrange=as_columns)),
    **{f"packed_by_hand_{kind}": Form(partial(packed_by_hand, kind=kind)) for kind in ("zip", "gztar")},
    "raw_rtl_sdr": Form(raw, step=2.0**-7),
    "raw_hackrf": Form(partial(raw, datatype="ci8", without=["frequency"]), step=2.0**-7, has_frequency=False),
    "raw_gqrx": Form(partial(raw, datatype="cf32", name="gqrx_20240301.raw")),
    "raw_typed_by_suffix": Form(partial(raw, datatype="ci16", name="a.cs16", without=["sample_format"]), step=2.0**-15),
    "raw_sigmf_data": Form(partial(raw, datatype="cf32_le", name="scene.sigmf-data")),
    "wrong_metadata_overridden": Form(wrong_metadata),
    "torn_last_sample": Form(torn, warning="5 byte"),
    "not_finite": Form(not_finite, warning="3 NaN", zeroed=(3, 40, 41)),
}

REFUSED = {
    "no_rate": Refusal(with_fields({"core:sample_rate": None}), ("no sample rate", "--rate")),
    "zero_rate": Refusal(with_fields({"core:sample_rate": 0}), ("sample rate is 0", "--rate")),
    "negative_rate": Refusal(with_fields({"core:sample_rate": -1e6}), ("sample rate is -1000000", "--rate")),
    "huge_rate": Refusal(with_fields({"core:sample_rate": 1e300}), ("sample rate is 1e+300", "--rate")),
    "ambiguous_rate": Refusal(with_fields({"core:sample_rate": "1,920"}), ("1,920", "--rate")),
    "zero_rate_given": Refusal(with_options(pair, rate=0.0), ("sample rate is 0", "--rate")),
    "frequency_with_unit": Refusal(partial(pair, capture={"core:frequency": "2.4 G"}), ("2.4 G", "--frequency")),
    "one_frequency_for_retunes": Refusal(with_options(retunes, frequency=1e9), ("retunes", "--frequency")),
    "raw_without_rate": Refusal(partial(raw, without=["rate"]), ("--rate",)),
    "raw_without_anything": Refusal(with_options(raw), ("--rate", "--format")),
    "no_such_file": Refusal(lambda folder, scene: (folder / "absent.sigmf-meta", {}), ("No such file",)),
    "folder": Refusal(lambda folder, scene: (folder, {}), ("is a folder",)),
    "no_data": Refusal(without_data, ("scene.sigmf-data",)),
    "metadata_only": Refusal(
        partial(without_data, fields={"core:metadata_only": True}), ("scene.sigmf-data", "core:metadata_only")
    ),
    "no_dataset": Refusal(with_fields({"core:dataset": "gone.dat"}), ("gone.dat", "does not exist")),
    "dataset_elsewhere": Refusal(with_fields({"core:dataset": "../scene.dat"}), ("../scene.dat", "same folder")),
    "header_too_long": Refusal(partial(pair, capture={"core:header_bytes": 10**12}), ("core:header_bytes",)),
    "fractional_index": Refusal(partial(pair, capture={"core:sample_start": 0.5}), ("core:sample_start", "0.5")),
    "no_type": Refusal(with_fields({"core:datatype": None}), ("no sample type", "--format")),
    **{name: Refusal(with_fields({"core:datatype": name}), (name, "--format")) for name in ("rf16", "cq12", "cq16_le")},
    "oracle_doubles": Refusal(partial(oracle, stored="cf64_le"), ("--format cf64_le",)),
    "wrong_byte_order": Refusal(with_fields({"core:datatype": "cf32_be"}), ("cf32_be", "byte order", "--format")),
    "not_json": Refusal(
        as_text(b'{"global": {\n  "core:sample_rate": 1e6,\n}}'), ("not JSON", "line 3, column 1", "comma")
    ),
    "empty_metadata": Refusal(as_text(b""), ("not JSON", "empty")),
    "comment": Refusal(as_text(b"// roof\n{}"), ("not JSON", "line 1, column 1", "// roof")),
    "not_utf8": Refusal(as_text(b'{"global": {"core:author": "Ren\xe9"}}'), ("byte 31", "UTF-8")),
    "not_an_object": Refusal(as_text(b"[1, 2]"), ("JSON object",)),
    "other_json": Refusal(as_text(b'{"name": "x"}'), ('"global"',)),
    "two_rates": Refusal(as_text(b'{"global": {"core:sample_rate": 1, "core:sample_rate": 2}}'), ("both 1 and 2",)),
    "nested": Refusal(as_text(b'{"a": ' + b"[" * 64 + b"]" * 64 + b"}"), ("64 levels",)),
    "nested_past_recursion": Refusal(as_text(b"[" * 100_000), ("64 levels",)),
    "interleaved_without_channel": Refusal(with_options(interleaved), ("3 channels", "--channel N", "--array")),
    "collection_without_channel": Refusal(with_options(collection), ("2 channels", "--channel N", "--array")),
    "no_such_channel": Refusal(with_options(interleaved, channel=3), ("no channel 3", "0 to 2")),
    "too_many_channels": Refusal(with_fields({"core:num_channels": 10**9}), ("core:num_channels", "1024")),
    "archive_of_two": Refusal(partial(packed, names=("a", "b")), ("2 .sigmf-meta", "Unpack")),
    "archive_without_data": Refusal(partial(packed, suffixes=(".sigmf-meta",)), ("scene.sigmf-data",)),
    "archive_cut_short": Refusal(cut_short(archive), ("damaged",)),
    "archive_gz_cut_short": Refusal(cut_short(partial(archive, suffix=".sigmf.gz")), ("damaged",)),
    "archive_zip_cut_short": Refusal(cut_short(partial(archive, suffix=".sigmf.zip")), ("damaged",)),
    "npy_two_rows": Refusal(partial(numpy_file, arrange=lambda samples: as_columns(samples).T), ("(2, ", "complex")),
    "npy_of_bursts": Refusal(partial(numpy_file, arrange=lambda samples: samples[:99].reshape(3, 33)), ("(3, 33)",)),
    "npy_of_objects": Refusal(partial(numpy_file, arrange=lambda samples: samples.astype(object)), ("object",)),
    "npy_cut_short": Refusal(
        other_kind(lambda file, samples: file.write(b"\x93NUMPY\1\0v\0{'descr")), ("header is cut short",)
    ),
    "lfs_pointer": Refusal(partial(pair, data=b"version https://git-lfs.github.com/spec/v1\n"), ("git lfs pull",)),
    "gzip": Refusal(other_kind(lambda file, samples: file.write(gzip.compress(samples.tobytes()))), ("Unpack",)),
    "matlab": Refusal(other_kind(lambda file, samples: savemat(file, {"x": samples})), ("MATLAB",)),
    "csv": Refusal(other_kind(lambda file, iq: np.savetxt(file, as_columns(iq), "%f", ",", header="I,Q")), ("text",)),
    "wav_mono": Refusal(partial(wav, channels=1), ("1 channel", "I and Q")),
    "wav_24": Refusal(partial(wav, width=3), ("24-bit", "Convert")),
}
