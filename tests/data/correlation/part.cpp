#include "shared.h"
int größe(int n) { return n; }
int part(int n) { return shapes::Box<int>{n}.get() + shapes::square(n + 1); }
