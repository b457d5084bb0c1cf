"""In each sample, a line's comment names what encloses it."""

import re

import pytest

from ifu.report.surroundings import enclosing

CUDA = b"""\
#include <a.h>                 // in
namespace ops {
void declared(int a,           // in declared
              int b);          // in declared
class Gemm {
  int rows;                    // in Gemm
  int size() {
    return "}"[0];             // in Gemm::size
  }
  int columns;                 // in Gemm
};
int count;                     // in
template <typename T>
__global__ void scale(T *x) {
  if (x) { x[0] = 1; }
  x[1] = 2;                    // in scale
}
void Gemm::launch() {
  run();                       // in Gemm::launch
}
TEST(Gemm, Runs) {
  run();                       // in TEST(Gemm, Runs)
}
int after;                     // in
}
"""
PYTHON = b"""\
import torch                   # in
class Linear:
    size = 1                   # in Linear
    @staticmethod              # in Linear.forward
    def forward(x):
        return '''
def not_code():
'''.strip(
            x)                 # in Linear.forward
    other = 2                  # in Linear
def test():
    pass                       # in test
done = True                    # in
"""


@pytest.mark.parametrize(("language", "text"), [("c", CUDA), ("python", PYTHON)])
def test_each_line(language, text):
    marked = list(re.finditer(rb"(?m)^.*(?://|#) in ?(.*)$", text))
    found = enclosing(text, language, [line.start() for line in marked])
    assert found == [line[1].decode() for line in marked]
