static int ten(void) { return 10; }
static int twenty(void) { return 20; }
int (*volatile picks[2])(void) = {ten, twenty};
int part_pick(int n) { return picks[n > 2](); }
int part_both(int a, int b) { return (a > 1 && b > 2) || a == 0; }
int part_idle(int n) { return n; }
