extern volatile int sink;

template <class Number>
struct Tally {
  Number total = 0;
  Number add(Number count);
  void note(Number each) {
    sink = each;
    total += sink;
  }
};

template <class Number>
inline Number Tally<Number>::add(Number count) {
  for (Number each = 0; each < count; each++) note(each);
  return total;
}

// Both units define it, so the linker discards one copy.
__attribute__((noinline)) inline int shared(int count) { return Tally<long>().add(count); }
