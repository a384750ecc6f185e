/* An indirect call of a static function, whose name in a profile depends on the clang release. */
static int hidden(void) { return 0; }

int (*volatile target)(void) = hidden;

int main(void) { return target(); }
