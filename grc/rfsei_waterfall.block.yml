id: rfsei_waterfall
label: QT GUI Labelled Waterfall
category: '[RFSEI]'
flags: [python, need_qt_gui]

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
- id: span
  label: Time Span (s)
  dtype: real
  default: '0.5'
- id: unknown
  label: Unknown Signals
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

asserts:
- ${ 1 <= sample_rate <= 1e9 }
- ${ frequency is None or abs(frequency) <= 1e12 }
- ${ 1e-3 <= span <= 3600 }

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: records
  optional: true

templates:
  imports: from gnuradio import rfsei
  make: |-
    <% win = 'self._%s_win' % id %>\
    rfsei.waterfall(sample_rate=${sample_rate}, frequency=${frequency}, span=${span}, unknown=${unknown})
    ${win} = self.${id}.widget()
    ${gui_hint() % win}
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_frequency(${frequency})
  - set_span(${span})
  - set_unknown(${unknown})

documentation: |-
  A waterfall with a labelled box around each record. Click it to hold the picture, and again to go on.

  Give it the same stream as the detector, since records count that stream's samples.

  Frequency: the tuned frequency, until an rx_freq tag says otherwise; None if unknown.
  Time Span: the height of the view, from 0.001 to 3600 s.
  Unknown Signals: also draw the signals that have no label.

file_format: 1
