#include "shared.h"
int part(int);
static bool in_range(int n, int low, int high) { return n >= low && n <= high; }
int main() {
  int sum = 0;
  for (int i = 0; i < 7; i++)
    sum += part(i) + shapes::square(i) + in_range(i, 2, 4);
  return sum == 0;
}
