conda actionlint actionlint
