int part_pick(int);
int part_both(int,int);
static int twice(int n) { return n > 100 ? 0 : 2 * n; }
static int thrice(int n) { return 3 * n; }
int (*volatile steps[2])(int) = {twice, thrice};
int in_range(int n, int low, int high) { return n >= low && n <= high; }
int main(void) {
  int sum = 0;
  for (int i = 0; i < 7; i++)
    sum += steps[i & 1](part_pick(i)) + in_range(i, 2, 4) + part_both(i, 3);
  return sum == 0;
}
