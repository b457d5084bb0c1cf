fixes:
  - paths: "*"
    # Only kinds of which maintainers wrote 90% of the lines too. The rest are proposed.
    use: [translation]
