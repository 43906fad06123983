id: rfsei_scanner
label: Scanner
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
- id: mode
  label: Mode
  dtype: enum
  default: hybrid
  options: [hybrid, expert, cnn]
  option_labels: [Hybrid, Verifiers only, CNN only]
- id: top
  label: Top Guesses
  dtype: int
  default: '0'
  hide: ${ 'part' if mode == 'hybrid' else 'all' }
- id: model
  label: Model
  dtype: file_open
  default: ''
  hide: part
- id: labels
  label: Standards
  dtype: raw
  default: '[]'
  hide: part
- id: emitters
  label: Emitter Model
  dtype: file_open
  default: ''
  hide: part

asserts:
- ${ 1 <= sample_rate <= 1e9 }
- ${ frequency is None or abs(frequency) <= 1e12 }
- ${ 128 <= fft_size <= 65536 and fft_size & (fft_size - 1) == 0 }
- ${ 1e-9 <= false_alarm_rate <= 1e3 }
- ${ top >= 0 }
- ${ set(labels) <= {'lte_dl', 'lte_ul', 'nr_dl', 'nr_ul', 'nbiot', 'wifi', 'ble'} }

inputs:
- domain: stream
  dtype: complex

outputs:
- domain: message
  id: records

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.scanner(
        sample_rate=${sample_rate},
        fft_size=${fft_size},
        false_alarm_rate=${false_alarm_rate},
        frequency=${frequency},
        lossless=${lossless},
        mode='${mode}',
        top=${top} or None,
        model=${model} or None,
        labels=${labels},
        emitters=${emitters} or None,
    )
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_frequency(${frequency})
  - set_fft_size(${fft_size})
  - set_false_alarm_rate(${false_alarm_rate})
  - set_top(${top} or None)
  - set_model(${model} or None)
  - set_labels(${labels})

documentation: |-
  The Energy Detector and the Hybrid Classifier in one block. It gives the records that `rfsei scan` does.

  Sample Rate: of the stream. An rx_rate tag must agree at the first sample, and is followed after that.
  Frequency: the tuned frequency, until an rx_freq tag says otherwise; None if unknown.
  FFT Size: bins across the band, a power of two from 128 to 65536.
  False Alarms per Second: the most detections in pure noise, from 1e-9 to 1000.
  Lossless: when behind, wait and lose nothing. If not, never stall the source, but hurry, then drop and count.
  Mode: Hybrid lets the CNN order the verifiers. CNN only gives labels with no proof.
  Top Guesses: verify only this many of the CNN's best standards; 0 for all.
  Model: an ONNX file from `rfsei train standards`; empty for the shipped one.
  Standards: those to verify, such as ['wifi', 'ble']; [] for all.
  Emitter Model: an ONNX file from `rfsei train emitters`, to name each burst's radio; empty for none.

file_format: 1
