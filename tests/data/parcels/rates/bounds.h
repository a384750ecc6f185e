#pragma once

// Leaves the calling function with `refusal` unless the condition holds.
#define REQUIRE(condition, refusal) \
  do {                              \
    if (!(condition))               \
      return refusal;               \
  } while (0)

template <typename T> T clamp(T value, T low, T high) {
  if (value < low)
    return low;
  if (value > high)
    return high;
  return value;
}
