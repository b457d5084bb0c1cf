fixes:
  - paths: "*"
    use: [rename, import, translation, alias, widening]
