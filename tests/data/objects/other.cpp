#include "inlined.h"

volatile int sink;

int other(int count) { return shared(count) * Tally<short>().add(count); }
