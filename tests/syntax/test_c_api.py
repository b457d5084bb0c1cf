import random

import pytest

from ifu.syntax.c.api import find_symbols
from ifu.syntax.c.uses import call_arguments, locals_at
from ifu.syntax.duplicates import find_duplicates
from ifu.syntax.source import Source

TEXT = b"""\
namespace a::b {
DECLARE_FLAG(fast)
template <typename, int N = 2> class MY_API Plan : public Base<N> {
  union { struct { int rank; } gpu; };
  virtual bool run(const T* in, int n = 0) const = 0;
};
typedef struct { float *rate, (*hook)(int); } Link;
enum class Mask { kNone, kCausal = 4 };
#ifdef USE_ROCM
MY_API __launch_bounds__(256) void copy(hipStream_t s) {
#else
void copy(cudaStream_t s, int n) {
#endif
  for (auto& [key, size] : sizes) { use(size); }
  use(size, R"(})");
}
#define TWICE(x, ...) x
TEST(Suite, Name) {}
}
"""


def test_symbols_are_found_among_macros_and_in_both_arms():
    symbols = find_symbols(Source("c", TEXT))
    assert [(b"::".join(filter(None, (each.owner, each.name))), each.kind) for each in symbols] == [
        (b"a", "namespace"),
        (b"b", "namespace"),
        (b"Plan", "type"),
        (b"gpu::rank", "variable"),
        (b"Plan::gpu", "variable"),
        (b"Plan::run", "function"),
        (b"Link::rate", "variable"),
        (b"Link::hook", "variable"),
        (b"Link", "type"),
        (b"Mask", "type"),
        (b"Mask::kNone", "enumerator"),
        (b"Mask::kCausal", "enumerator"),
        (b"copy", "function"),
        (b"copy", "function"),
        (b"TWICE", "macro"),
        (b"TEST(Suite, Name)", "block"),
    ]
    run = symbols[5]
    assert (run.is_pure, run.namespaces, run.parameters.required) == (True, (b"a", b"b"), 1)
    assert run.parameters.types == (b"const T *", b"int")


def test_a_local_ends_with_its_block():
    source = Source("c", TEXT)
    found = [bool(locals_at(source, b"size", at)) for at in source.find(b"size")]
    assert found == [True, True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"f()", []),
        (b"f<a<b>, 2><<<1, 2>>>(g<1, 2>(x, y), {1, 2})", [b"g<1, 2>(x, y)", b"{1, 2}"]),
        (b"f(a<b, c->d)", [b"a<b", b"c->d"]),
        (b"f(a, \\\n  b)", [b"a", b"b"]),
    ],
)
def test_arguments(text, expected):
    call = call_arguments(Source("c", text), 1, False)
    assert [text[start:end] for start, end in call.items] == expected


def test_any_damaged_text_is_read():
    dice = random.Random(1)
    for _ in range(150):
        data = bytes(byte for byte in TEXT if dice.random() > 0.03)
        source = Source("c", data)
        assert all(each.span.end <= len(data) for each in find_symbols(source))
        assert all(each.first <= each.line for each in find_duplicates("a.cu", data))
