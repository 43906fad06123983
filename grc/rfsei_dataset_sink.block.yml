id: rfsei_dataset_sink
label: Dataset Sink
category: '[RFSEI]'
flags: [python]

parameters:
- id: path
  label: Folder
  dtype: string
- id: emitter
  label: Emitter
  dtype: string
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: frame_length
  label: Frame Length
  dtype: int
  default: '128'
- id: frequency
  label: Nominal Frequency (Hz)
  dtype: raw
  default: None
  hide: part
- id: receiver
  label: Receiver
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
- ${ len(path) > 0 and len(emitter) > 0 }
- ${ 1 <= sample_rate <= 1e9 }
- ${ 8 <= frame_length <= 1048576 }

inputs:
- domain: stream
  label: frames
  dtype: complex
  vlen: ${ frame_length }
  optional: true
- domain: message
  id: signals
  optional: true

outputs:
- domain: message
  id: records
  optional: true

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.dataset_sink(
        path=${path},
        sample_rate=${sample_rate},
        emitter=${emitter},
        frame_length=${frame_length},
        frequency=${frequency},
        receiver=${receiver},
        overwrite=${overwrite},
    )
  callbacks:
  - set_emitter(${emitter})

documentation: |-
  Writes each burst as training data for `rfsei train emitters`. The folder appears when the flowgraph stops.

  Connect either a Framer to frames, or an Energy Detector to signals. With a detector, connect records back to its done port.

  Emitter: the name of the radio that is on. It can be changed while the flowgraph runs.
  Nominal Frequency: of the radios; None for wherever the receiver is tuned.
  Overwrite: replace an export that exists, rather than refuse to start.

file_format: 1
