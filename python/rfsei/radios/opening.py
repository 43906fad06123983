"""Opening the radio that the user names."""

from glob import escape
from pathlib import Path

from ..recordings import open_recording
from ..simulate.demo import SAMPLE_RATE as DEMO_RATE
from .base import Radio, RadioError, RadioSettings, too_few_channels
from .replay import DEMO, Replay
from .usb import usb_radios

SOAPY_DRIVERS = {"rtlsdr": "rtlsdr", "hackrf": "hackrf", "pluto": "plutosdr", "soapy": None}
FAMILIES = ("auto", "uhd", *SOAPY_DRIVERS, "simulated")


def open_radio(settings: RadioSettings) -> Radio:
    """Open and start a radio. Only USB is searched, unless its name says otherwise."""
    radio = _open_named(settings)
    if radio.channels != settings.channels:
        radio.close()
        raise too_few_channels(radio.name, radio.channels, settings.channels)
    return radio


def _open_named(settings: RadioSettings) -> Radio:
    if "://" in settings.radio.partition("=")[0]:
        from .zeromq import ZeroMqStream

        return ZeroMqStream(settings)
    family, _, text = settings.radio.partition(":")
    if family.lower() == "simulated":
        from ..simulate.radio import SimulatedRadio

        return SimulatedRadio.named(settings)
    if family.lower() not in FAMILIES:
        _check_replayable(settings.radio)
        return Replay(settings)
    return _open_hardware(family.lower(), _arguments(text), settings)


def recorded_rate(radio: str) -> float | None:
    """Return the sample rate if the name is that of a recording or the demo, and None for a radio."""
    if "://" in radio or radio.partition(":")[0].lower() in FAMILIES:
        return None
    _check_replayable(radio)
    return DEMO_RATE if radio == DEMO else open_recording(radio, channel=0).sample_rate


def _check_replayable(name: str) -> None:
    path = Path(name)
    if name != DEMO and not (path.name and any(path.parent.glob(f"{escape(path.name)}*"))):
        raise RadioError(
            f"{name!r} is neither a recording nor a radio. Give one of {', '.join(FAMILIES)} or {DEMO}, "
            "or an address such as tcp://127.0.0.1:5555."
        )


def _open_hardware(family: str, arguments: dict[str, str], settings: RadioSettings) -> Radio:
    openers = {"uhd": _open_usrp} if family in ("auto", "uhd") else {}
    if family != "uhd":
        openers["soapysdr"] = _open_soapy
        if driver := SOAPY_DRIVERS.get(family):
            arguments = {"driver": driver} | arguments
    unsearched = ""
    for package, open_first in openers.items():
        try:
            if radio := open_first(arguments, settings):
                return radio
        except ModuleNotFoundError as error:  # a user of one kind of radio need not install the other
            unsearched += f" The Python package {error.name} is not installed; on Debian it is python3-{package}."
        except RuntimeError as error:  # from a driver's search, as while a radio is being plugged in
            unsearched += f" The search by {package} failed: {' '.join(str(error).split())}"
    raise RadioError(_why_none(settings.radio) + unsearched)


def _open_usrp(arguments: dict[str, str], settings: RadioSettings) -> Radio | None:
    from .usrp import Usrp, find_usrps

    return next((Usrp(found, settings) for found in find_usrps(arguments)), None)


def _open_soapy(arguments: dict[str, str], settings: RadioSettings) -> Radio | None:
    from .soapy import SoapyRadio, find_soapy_radios

    return next((SoapyRadio(found, settings) for found in find_soapy_radios(arguments)), None)


def _arguments(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(key.strip() and value.strip() for key, _, value in pairs):
        raise RadioError(f"{text!r} is not a list of arguments. Write it like serial=31F59A2 or addr=192.168.10.2.")
    return {key.strip(): value.strip() for key, _, value in pairs}


def _why_none(name: str) -> str:
    problem = "no radio was found on USB." if name == "auto" else f"no radio was found for {name!r}."
    for plugged in usb_radios():
        if fault := plugged.fault():
            return f"{problem} {fault}"
        if plugged.radio == "pluto" and name == "auto":
            return f"{problem} The {plugged.name} is opened only by name: add --radio pluto."
        return f"{problem} The {plugged.name} is plugged in, so run `rfsei doctor` to check its driver."
    return (
        f"{problem} Plug one in and run `rfsei doctor`; give a networked USRP's address, such as "
        f"--radio uhd:addr=192.168.10.2; or try --radio {DEMO}."
    )
