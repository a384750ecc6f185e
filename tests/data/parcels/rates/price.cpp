#include "price.h"
#include "bounds.h"

// A light but bulky parcel pays for its volume.
static int billed_grams(const Parcel &parcel) {
  int by_volume = int(200 * clamp(parcel.litres, 1.0, 120.0));
  return parcel.grams > by_volume ? parcel.grams : by_volume;
}

// In cents, or -1 for a parcel that we do not carry.
int price(const Parcel &parcel, Zone zone, bool express) {
  REQUIRE(parcel.grams <= 30000, -1);
  int cents = 350 + billed_grams(parcel) / 20;

  if (zone == Zone::overseas) {
    cents *= 3;
  } else if (zone == Zone::national) {
    cents += 150;
  }

  if (parcel.fragile && (express || parcel.insured)) {
    cents += 400;
  }
  return express ? cents * 2 : clamp(cents, 400, 9900);
}

int refund(int cents, int days_late) {
  if (days_late > 7)
    return cents;
  return cents * days_late / 10;
}
