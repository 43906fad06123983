id: rfsei_hybrid_classifier
label: Hybrid Classifier
category: '[RFSEI]'
flags: [python]

parameters:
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

asserts:
- ${ top >= 0 }
- ${ set(labels) <= {'lte_dl', 'lte_ul', 'nr_dl', 'nr_ul', 'nbiot', 'wifi', 'ble'} }

inputs:
- domain: message
  id: signals

outputs:
- domain: message
  id: records

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.hybrid_classifier(
        mode='${mode}',
        top=${top} or None,
        model=${model} or None,
        labels=${labels},
    )
  callbacks:
  - set_top(${top} or None)
  - set_model(${model} or None)
  - set_labels(${labels})

documentation: |-
  Names each signal's standard, and proves it by synchronisation and CRC. What is not proved is `unknown`.

  Connect records to the Energy Detector's done as well. Other modules' burst PDUs need only `sample_rate`.

  Mode: Hybrid lets the CNN order the verifiers. CNN only gives labels with no proof.
  Top Guesses: verify only this many of the CNN's best standards; 0 for all.
  Model: an ONNX file from `rfsei train standards`; empty for the shipped one.
  Standards: those to verify, such as ['wifi', 'ble']; [] for all.

file_format: 1
