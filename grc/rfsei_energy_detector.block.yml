id: rfsei_energy_detector
label: Energy Detector
category: '[RFSEI]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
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
- ${ frequency is None or abs(frequency) <= 1e12 }
- ${ 128 <= fft_size <= 65536 and fft_size & (fft_size - 1) == 0 }
- ${ 1e-9 <= false_alarm_rate <= 1e3 }

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: done
  optional: true

outputs:
- domain: message
  id: signals

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.energy_detector(
        sample_rate=${sample_rate},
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
  Detects bursts and carriers, and publishes each as a PDU with its isolated samples.

  Connect the classifier's records back to done. The detector then limits the signals in flight and learns which
  carriers are proved. With done unconnected, there is more work, and a slow classifier's queue grows long.

  Sample Rate: of the stream. An rx_rate tag must agree at the first sample, and is followed after that.
  Frequency: the tuned frequency, until an rx_freq tag says otherwise; None if unknown.
  FFT Size: bins across the band, a power of two from 128 to 65536.
  False Alarms per Second: the most detections in pure noise, from 1e-9 to 1000.
  Lossless: when behind, wait and lose nothing. If not, never stall the source, but hurry, then drop and count.

file_format: 1
