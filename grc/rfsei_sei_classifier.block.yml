id: rfsei_sei_classifier
label: Emitter Classifier (SEI)
category: '[RFSEI]'
flags: [python]

parameters:
- id: model
  label: Model
  dtype: file_open
- id: frame_length
  label: Model's Frame Length
  dtype: int
  default: '128'
  hide: part
- id: frames
  label: Most Frames
  dtype: int
  default: '244'
  hide: part
- id: closed_set
  label: Closed Set
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: rule
  label: Rule
  dtype: enum
  options: [None, '"joint"', '"sum"', '"multinomial"']
  option_labels: [Model's best, Joint, Sum, Multinomial]
  hide: part

asserts:
- ${ len(model) > 0 }
- ${ 1 <= frames <= 65536 }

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

templates:
  imports: from gnuradio import rfsei
  make: rfsei.sei_classifier(model=${model}, frames=${frames}, closed_set=${closed_set}, rule=${rule})

documentation: |-
  Names the radio of each burst. Connect either a Framer to frames, or an Energy Detector to signals.
  With a detector, connect records back to its done port.

  Model: an ONNX file from `rfsei train emitters`.
  Most Frames: for one decision. A longer burst, or a stream with no tags, gives several records.
  Closed Set: always name the best emitter, never unknown.
  Rule: how the frames of a burst are joined. Only the default model has Joint.

file_format: 1
