title: gr-rfsei
version: 0.3.0
brief: Detects the signals in a wide band, names their standard, and proves it by sync and CRC
tags:
  - sdr
  - spectrum sensing
  - signal classification
  - LTE
  - 5G NR
  - NB-IoT
  - WiFi
  - Bluetooth LE
  - SigMF
author:
  - The gr-rfsei contributors
copyright_owner:
  - The gr-rfsei contributors
license: GPL-3.0-or-later
gr_supported_version:
  - '3.10'
description: |-
  An energy detector isolates each burst and carrier, a CNN guesses its standard, and a verifier proves the guess
  from the signal's own synchronisation sequences and CRC. What cannot be proved is reported as unknown.
  Records come as PDUs, JSON lines or SigMF annotations.
file_format: 1
