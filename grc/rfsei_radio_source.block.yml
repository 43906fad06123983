id: rfsei_radio_source
label: Radio Source
category: '[RFSEI]'
flags: [python, throttle]

parameters:
- id: radio
  label: Radio
  dtype: string
  default: auto
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: frequency
  label: Frequency (Hz)
  dtype: raw
  default: None
- id: gain
  label: Gain (dB)
  dtype: raw
  default: None
- id: ppm
  label: Oscillator Error (ppm)
  dtype: real
  default: '0'
  hide: part
- id: antenna
  label: Antenna
  dtype: string
  default: ''
  hide: part
- id: channels
  label: Channels
  dtype: int
  default: '1'
  hide: part
- id: duration
  label: Duration (s)
  dtype: real
  default: '0'
  hide: ${ 'none' if duration else 'part' }

asserts:
- ${ len(radio) > 0 }
- ${ 1 <= sample_rate <= 1e9 }
- ${ frequency is None or 0 <= frequency <= 1e12 }
- ${ gain is None or -100 <= gain <= 200 }
- ${ abs(ppm) <= 1000 }
- ${ 1 <= channels <= 64 }
- ${ duration >= 0 }

outputs:
- domain: stream
  dtype: complex
  multiplicity: ${ channels }

templates:
  imports: from gnuradio import rfsei
  make: |-
    rfsei.radio_source(
        radio=${radio},
        sample_rate=${sample_rate},
        frequency=${frequency},
        gain=${gain},
        ppm=${ppm},
        antenna=${antenna} or None,
        channels=${channels},
        duration=${duration} or None,
    )
  callbacks:
  - set_frequency(${frequency})
  - set_gain(${gain})

documentation: |-
  Streams any radio that `rfsei live` opens, with rx_rate, rx_freq and rx_time tags at each retune or gap.
  The radio is never stalled: if the flowgraph falls behind, samples are dropped, counted and tagged as a gap.

  Radio: auto (the first on USB), uhd, uhd:addr=192.168.10.2, rtlsdr, hackrf, pluto, soapy:driver=NAME, a ZeroMQ
  address such as tcp://127.0.0.1:5555, a recording to play at its own speed, or demo.
  Frequency, Gain: None leaves the choice to the radio.
  Oscillator Error: how fast it runs, from -1000 to 1000 ppm.
  Duration: end after this many seconds of samples; 0 for never.

file_format: 1
