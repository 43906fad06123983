id: rfsei_sigmf_sink
label: SigMF Sink
category: '[RFSEI]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_save
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: frequency
  label: Frequency (Hz)
  dtype: raw
  default: None
  hide: part
- id: description
  label: Description
  dtype: string
  default: ''
  hide: part
- id: overwrite
  label: Overwrite
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']

asserts:
- ${ len(path) > 0 }
- ${ 1 <= sample_rate <= 1e9 }
- ${ frequency is None or abs(frequency) <= 1e12 }

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: records
  optional: true

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.sigmf_sink(
        path=${path},
        sample_rate=${sample_rate},
        frequency=${frequency},
        description=${description} or None,
        overwrite=${overwrite},
    )
  callbacks:
  - set_frequency(${frequency})

documentation: |-
  Writes a cf32 SigMF pair, with a capture for each retune and an annotation for each record.

  Give it the same stream as the detector, since records count that stream's samples.

  File: either file of the pair, or their name with no suffix.
  Frequency: the tuned frequency, until an rx_freq tag says otherwise; None if unknown.
  Overwrite: replace a recording that exists, rather than refuse to start.

file_format: 1
