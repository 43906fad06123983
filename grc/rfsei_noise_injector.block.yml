id: rfsei_noise_injector
label: Noise Injector
category: '[RFSEI]'
flags: [python]

parameters:
- id: snr_db
  label: SNR (dB)
  dtype: real
  default: '10'
- id: frame_length
  label: Frame Length
  dtype: int
  default: '128'
- id: seed
  label: Seed
  dtype: raw
  default: None

asserts:
- ${ -100 <= snr_db <= 200 }
- ${ 1 <= frame_length <= 1048576 }
- ${ seed is None or (isinstance(seed, int) and seed >= 0) }

inputs:
- domain: stream
  dtype: complex

outputs:
- domain: stream
  dtype: complex

templates:
  imports: from gnuradio import rfsei
  make: rfsei.noise_injector(snr_db=${snr_db}, frame_length=${frame_length}, seed=${seed})
  callbacks:
  - set_snr_db(${snr_db})

documentation: |-
  Adds fresh white noise to each run of Frame Length samples, set from that run's own mean power.

  SNR: over the whole band. The stream's own noise counts as signal.
  Seed: the same one gives the same noise; None gives new noise in each run.

file_format: 1
