// quote POSTCODE [f|x]...: prices a few parcels, fragile or express.
#include "../rates/price.h"

int main(int count, char **words) {
  bool fragile = false, express = false;
  for (int index = 2; index < count; index++) {
    fragile |= *words[index] == 'f';
    express |= *words[index] == 'x';
  }
  int least = 1 << 30;
  for (int grams = 100; grams < 30000; grams += 50) {
    int cents = price({grams, grams / 100.0, fragile, false}, zone_of(words[1]), express);
    least = cents < least ? cents : least;
  }
  return least < 0;
}
