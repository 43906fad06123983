id: rfsei_standard_classifier
label: Standard Classifier (CNN)
category: '[RFSEI]'
flags: [python]

parameters:
- id: model
  label: Model
  dtype: file_open
  default: ''
  hide: part

inputs:
- domain: message
  id: signals

outputs:
- domain: message
  id: signals

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.standard_classifier(model=${model} or None)
  callbacks:
  - set_model(${model} or None)

documentation: |-
  Adds the CNN's score for each standard to each signal, as the dictionary `scores`. A score is a guess, not a proof.

  Model: an ONNX file from `rfsei train standards`; empty for the shipped one.

file_format: 1
