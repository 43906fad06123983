"""Checks of an installation. Each imports what it checks, so that one failure does not hide the rest."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata
from pathlib import Path

from .extras import EXTRAS, extra_remedy, pip_command

PURPOSES = {"train": "training", "report": "reports", "cluster": "studies on a cluster", "live": "ZeroMQ streams"}
REBUILD = "Run through ./run, or rebuild with CMake against the GNU Radio that is installed."


@dataclass(frozen=True)
class Check:
    name: str
    needed_for: str
    remedy: str
    probe: Callable[[], str]

    def run(self) -> tuple[bool, str]:
        try:
            return True, self.probe()
        except Exception as error:  # whatever went wrong is the answer
            return False, str(error) or type(error).__name__


def blocks_path() -> str:
    """GRC_BLOCKS_PATH, and the folder installed beside this command, which Companion does not search in a venv."""
    installed = Path(sys.argv[0]).absolute().parent.parent / "share/gnuradio/grc/blocks"
    return os.pathsep.join(filter(None, [os.environ.get("GRC_BLOCKS_PATH"), str(installed)]))


def _version(module: str) -> str:
    return getattr(import_module(module), "__version__", None) or metadata.version(module)


def _package(name: str, needed_for: str) -> Check:
    return Check(name, needed_for, f"Install it: {pip_command(name)}", partial(_version, name))


def _extra(extra: str, name: str) -> Check:
    return Check(name, PURPOSES.get(extra, extra), extra_remedy(extra), partial(_version, name))


def _kernels() -> str:
    return str(import_module(".native", __package__).kernels.__file__)


def _model() -> str:
    from .classify.cnn import StandardsCnn

    return ", ".join(StandardsCnn().classes)


def _scan() -> str:
    import numpy as np

    from .scan import scan_samples
    from .simulate.demo import Placed, render
    from .standards import standard

    rng, rate = np.random.default_rng(0), 8e6
    packet = Placed("ble", standard("ble").draw(rng, 0.001), 1e6, 0.002, 25)
    if not any(record.label == "ble" for record in scan_samples(render(rng, [packet], rate, 0.02), rate)):
        raise RuntimeError("a simulated BLE packet was not proved")
    return "proved a simulated BLE packet"


def _blocks() -> str:
    from .blocks.scanner import scanner

    scanner(1e6)
    return f"GNU Radio {import_module('gnuradio.gr').version()}"


def _companion() -> str:
    from .blocks.companion import definitions_folder

    return str(definitions_folder(blocks_path()))


def _uhd() -> str:
    import uhd

    return f"UHD {uhd.get_version_string()}"


def _usrp_images() -> str:
    import uhd

    try:
        return str(uhd.find_image_path("usrp_b200_fw.hex", ""))
    except RuntimeError as error:
        raise RuntimeError("no firmware for the B200 series") from error


def _soapy_driver(library: str) -> str:
    """Look among the modules' names. Asking a driver for its radios could search the network."""
    import SoapySDR

    for module in SoapySDR.listModules():
        if library in Path(module).name.lower():
            return str(module)
    raise RuntimeError(f"SoapySDR {SoapySDR.getAPIVersion()} has no such module")


def _soapy(name: str, library: str) -> Check:
    remedy = f"Install it; on Debian, python3-soapysdr and soapysdr-module-{library}."
    return Check(f"{name} driver", "live use of that radio", remedy, partial(_soapy_driver, library))


def _usb() -> str:
    from .radios.usb import usb_radios

    radios = usb_radios()
    if faults := [fault for radio in radios if (fault := radio.fault())]:
        raise RuntimeError(" ".join(faults))
    return ", ".join(f"{radio.name} (--radio {radio.radio})" for radio in radios) or "no radio is plugged in"


CHECKS = (
    *(_package(name, "scanning") for name in ("numpy", "scipy", "sigmf", "onnxruntime", "rich")),
    Check("C++ kernels", "scanning", REBUILD, _kernels),
    Check("standards CNN", "scanning", "Reinstall, or scan with --mode expert.", _model),
    Check("self-test", "scanning", "Mend what is missing above; otherwise report this as a fault.", _scan),
    Check("blocks", "flowgraphs", REBUILD, _blocks),
    Check("block definitions", "GNU Radio Companion", "Install again, and open it with `rfsei companion`.", _companion),
    Check("USRP driver", "live use of a USRP", "Install it; on Debian, python3-uhd.", _uhd),
    Check("USRP images", "live use of a USRP on USB", "Run uhd_images_downloader.", _usrp_images),
    *(_soapy(*names) for names in (("RTL-SDR", "rtlsdr"), ("HackRF", "hackrf"), ("Pluto", "plutosdr"))),
    Check("USB access", "live use", "Then run this again.", _usb),
    _package("matplotlib", "pictures"),
    *(_extra(extra, name) for extra, names in EXTRAS.items() for name in names),
)
