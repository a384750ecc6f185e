/* Decisions whose test vectors clang 18 and later compilers number differently. */
int both(int a, int b) { return a && b; }
int either_pair(int a, int b, int c, int d) { return (a && b) || (c && d); }
int twice(int a, int b, int c) { return (a || b) + (b && (a || c)); }

int main(int count, char **words) {
  int n = count > 1;
  both(0, 0), both(1, n);
  either_pair(1, 1, 0, 0), either_pair(n, 0, 1, n), either_pair(0, 0, 0, 0);
  twice(n, 0, 0), twice(0, 1, n);
  return 0;
}
