id: rfsei_framer
label: Framer
category: '[RFSEI]'
flags: [python]

parameters:
- id: frame_length
  label: Frame Length
  dtype: int
  default: '128'
- id: only_bursts
  label: Only Bursts
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']

asserts:
- ${ 8 <= frame_length <= 1048576 }

inputs:
- domain: stream
  dtype: complex

outputs:
- domain: stream
  dtype: complex
  vlen: ${ frame_length }

templates:
  imports: from gnuradio import rfsei
  make: rfsei.framer(frame_length=${frame_length}, only_bursts=${only_bursts})

documentation: |-
  Cuts a stream into vectors. Each tagged burst starts a new frame, and what is left over at its end is dropped.

  It reads the tags of Power Squelch, Burst Tagger, tagged streams (packet_len), UHD, gr-pdu_utils and gr-fhss_utils.

  Only Bursts: drop what comes before the first burst's tag, as what lies between bursts always is.

file_format: 1
