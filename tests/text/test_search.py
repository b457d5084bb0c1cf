import random
import sys

from ifu.audit.index import WordIndex
from ifu.config.guards import GuardSettings
from ifu.syntax.guarded import GuardedSource
from ifu.text.search import find, holds, occurrences


def test_searches_agree_with_the_methods_of_bytes():
    rng = random.Random(3)
    for _ in range(3000):
        # Long enough for the SIMD loops, and with so few letters that matches overlap.
        data = bytes(rng.choices(b"ab\0\xff", weights=(9, 3, 1, 1), k=rng.randrange(300)))
        needle = bytes(rng.choices(b"ab", weights=(9, 1), k=rng.choice((1, 2, 3, 4, 9, 40))))
        start, stop = rng.randrange(320), rng.choice((rng.randrange(320), sys.maxsize))
        assert holds(data, needle) == (needle in data)
        assert occurrences(data, needle) == data.count(needle)
        assert find(data, needle, start, stop) == data.find(needle, start, stop)


def test_an_index_gives_the_same_answers_as_it_changes_its_method():
    rng = random.Random(4)
    words = [b"w%d" % number for number in range(3000)]
    held = [set(rng.sample(words, 600)) for _ in range(6)]
    texts = [GuardedSource(b"(".join(sorted(each)), "c", GuardSettings()) for each in held]
    index = WordIndex(range(6), texts.__getitem__)
    for word in [b"(".join(sorted(held[0])[:2]), *words, b"(".join(sorted(held[1])[:2])]:
        assert index[word] == [number for number in range(6) if word in held[number]]
