id: rfsei_ble_sink
label: Bluetooth LE Sink
category: '[RFSEI]'
flags: [python]

parameters:
- id: input
  label: Input
  dtype: enum
  default: signals
  options: [signals, stream]
  option_labels: [Signals, Stream]
  hide: part
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
  hide: ${ 'none' if input == 'stream' else 'all' }
- id: frequency
  label: Frequency (Hz)
  dtype: raw
  default: None
  hide: ${ 'part' if input == 'stream' else 'all' }
- id: fft_size
  label: FFT Size
  dtype: int
  default: '1024'
  hide: ${ 'part' if input == 'stream' else 'all' }
- id: false_alarm_rate
  label: False Alarms per Second
  dtype: real
  default: '1e-3'
  hide: ${ 'part' if input == 'stream' else 'all' }
- id: lossless
  label: Lossless
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes (files)', 'No (radios)']
  hide: ${ 'none' if input == 'stream' else 'all' }

asserts:
- ${ input != 'stream' or (1 <= sample_rate <= 1e9) }
- ${ input != 'stream' or (frequency is None or abs(frequency) <= 1e12) }
- ${ input != 'stream' or (128 <= fft_size <= 65536 and fft_size & (fft_size - 1) == 0) }
- ${ input != 'stream' or (1e-9 <= false_alarm_rate <= 1e3) }

inputs:
- domain: stream
  dtype: complex
  hide: ${ input != 'stream' }
- domain: message
  id: signals
  hide: ${ input != 'signals' }

outputs:
- domain: message
  id: records

templates:
  imports: from gnuradio import rfsei
  make: |-
    % if input == 'stream':
    rfsei.ble_sink(
        sample_rate=${sample_rate},
        fft_size=${fft_size},
        false_alarm_rate=${false_alarm_rate},
        frequency=${frequency},
        lossless=${lossless},
    )
    % else:
    rfsei.ble_sink()
    % endif
  callbacks:
  - ${ 'set_sample_rate(%s)' % sample_rate if input == 'stream' else '' }
  - ${ 'set_frequency(%s)' % frequency if input == 'stream' else '' }
  - ${ 'set_fft_size(%s)' % fft_size if input == 'stream' else '' }
  - ${ 'set_false_alarm_rate(%s)' % false_alarm_rate if input == 'stream' else '' }

documentation: |-
  Proves Bluetooth LE packets by their CRC. Any other signal is `unknown`.

  Input: Signals come from an Energy Detector, whose done takes this block's records. A Stream gets a detector of its
  own, with these parameters.

  Sample Rate: of the stream. An rx_rate tag must agree at the first sample, and is followed after that.
  Frequency: the tuned frequency, until an rx_freq tag says otherwise; None if unknown.
  FFT Size: bins across the band, a power of two from 128 to 65536.
  False Alarms per Second: the most detections in pure noise, from 1e-9 to 1000.
  Lossless: when behind, wait and lose nothing. If not, never stall the source, but hurry, then drop and count.

file_format: 1
