"""The radios on this computer's USB, as Linux lists them. Nothing is opened, so it needs no driver."""

import os
from dataclasses import dataclass
from pathlib import Path

DEVICES = Path("/sys/bus/usb/devices")
NODES = Path("/dev/bus/usb")
TELEVISION_DRIVER = "dvb_usb_rtl28xxu"

# By vendor and product: the name, and what to give --radio.
KNOWN = {
    **{f"2500:{product}": ("USRP B200 series", "uhd") for product in ("0020", "0021", "0022")},
    **{f"3923:{product}": ("USRP B200 series", "uhd") for product in ("7813", "7814")},
    **{f"0bda:{product}": ("RTL-SDR", "rtlsdr") for product in ("2832", "2838")},
    "1d50:6089": ("HackRF One", "hackrf"),
    "0456:b673": ("ADALM-Pluto", "pluto"),
}


@dataclass(frozen=True)
class UsbRadio:
    name: str
    radio: str
    identity: str
    folder: Path

    @property
    def node(self) -> Path:
        return NODES.joinpath(*(f"{int(_attribute(self.folder, name) or 0):03}" for name in ("busnum", "devnum")))

    def fault(self) -> str | None:
        """Say what keeps this user from opening it, and the remedy."""
        if not os.access(self.node, os.R_OK | os.W_OK):
            vendor, product = self.identity.split(":")
            return (
                f"The {self.name} is plugged in, but you may not open {self.node}. Put this line in "
                f'/etc/udev/rules.d/60-radio.rules, and plug it in again: SUBSYSTEM=="usb", '
                f'ATTR{{idVendor}}=="{vendor}", ATTR{{idProduct}}=="{product}", GROUP="plugdev", TAG+="uaccess"'
            )
        if any(link.resolve().name == TELEVISION_DRIVER for link in self.folder.glob("*/driver")):
            return f"The kernel holds the {self.name} as a TV tuner. Run: sudo modprobe -r {TELEVISION_DRIVER}"
        return None


def usb_radios() -> list[UsbRadio]:
    folders = {
        folder: f"{_attribute(folder, 'idVendor')}:{_attribute(folder, 'idProduct')}" for folder in DEVICES.glob("*")
    }
    return [
        UsbRadio(*KNOWN[identity], identity, folder)
        for folder, identity in sorted(folders.items())
        if identity in KNOWN
    ]


def _attribute(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text().strip()
    except OSError:  # an interface has none, and a device may have just been unplugged
        return ""
