// Functions that are inlined into each other, for the tests of the symbolizer.
#include "inlined.h"

int other(int count);

namespace {
int local(int count) { return Tally<int>().add(count) + 1; }
}  // namespace

extern "C" __attribute__((noinline)) int plain_name(int count) {
  if (__builtin_expect(count > 1000, 0)) {
    for (int step = 0; step < count; step++) sink = local(step);
    __builtin_abort();
  }
  return local(count);
}

int main(int count, char **) {
  auto twice = [](int each) { return shared(each) + plain_name(each); };
  return twice(count) + other(count) == 0;
}
