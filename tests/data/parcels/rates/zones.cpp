#include "price.h"

Zone zone_of(const char *postcode) {
  if (!postcode)
    __builtin_trap(); // LCOV_EXCL_LINE
  for (const char *digit = postcode; *digit; digit++) {
    if (*digit < '0' || *digit > '9')
      return Zone::overseas;
  }
  return postcode[0] == '4' ? Zone::local : Zone::national;
}
