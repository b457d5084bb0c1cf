- id: ifu-headers
  name: AMD copyright headers
  description: Add AMD's header to the staged files that differ from upstream's.
  language: python
  entry: ifu headers
  # Ends the options, for a file whose name starts with a dash. Keep it last if you set `args`.
  args: [--]
  types: [text]
  require_serial: true
