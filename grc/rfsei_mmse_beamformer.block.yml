id: rfsei_mmse_beamformer
label: MMSE Beamformer
category: '[RFSEI]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: channels
  label: Antennas
  dtype: int
  default: '4'
- id: array
  label: Positions (wavelengths)
  dtype: string
  default: 0,0.5,1,1.5
- id: calibration
  label: Calibration
  dtype: file_open
  default: ''
- id: frequency
  label: Frequency (Hz)
  dtype: raw
  default: None
  hide: part
- id: fft_size
  label: FFT Size
  dtype: int
  default: '1024'
  hide: part
- id: false_alarm_rate
  label: False Alarms per Second
  dtype: real
  default: '1e-3'
  hide: part
- id: lossless
  label: Lossless
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes (files)', 'No (radios)']

asserts:
- ${ 1 <= sample_rate <= 1e9 }
- ${ 2 <= channels <= 16 }
- ${ len(array) > 0 }
- ${ frequency is None or abs(frequency) <= 1e12 }
- ${ 128 <= fft_size <= 65536 and fft_size & (fft_size - 1) == 0 }
- ${ 1e-9 <= false_alarm_rate <= 1e3 }

inputs:
- domain: stream
  dtype: complex
  multiplicity: ${ channels }
- domain: message
  id: done
  optional: true

outputs:
- domain: message
  id: signals

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.mmse_beamformer(
        sample_rate=${sample_rate},
        array=${array},
        channels=${channels},
        calibration=${calibration} or None,
        fft_size=${fft_size},
        false_alarm_rate=${false_alarm_rate},
        frequency=${frequency},
        lossless=${lossless},
    )
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_frequency(${frequency})
  - set_fft_size(${fft_size})
  - set_false_alarm_rate(${false_alarm_rate})

documentation: |-
  Takes the Energy Detector's place at an antenna array. It splits signals that share a frequency by direction, and
  publishes each as a PDU with its samples and its azimuth, clockwise from boresight. Connect the classifier's
  records back to done.

  Positions: one per input, left to right looking out; circle:COUNT:RADIUS, clockwise from boresight; or unknown,
  which separates signals but gives no bearings.
  Calibration: a file from `rfsei calibrate`. Without one, the inputs are taken to be in phase. A retune voids it.
  The other parameters are the Energy Detector's. Tags are read from the first input.

file_format: 1
