rules:
  - paths: "*"
    # Each of these applies only a result that passes its own gates, and proposes the rest.
    use:
      - header
      - same-change
      - keep-guards
      - translate
      - layout
      - reformat
      - already-upstream
      - union
      - adjacent
      - tokens
      - remembered
      - newest-pin
    propose: [adopt-upstream, follow-move, keep-deleted, keep-both, take-upstream, take-fork]
