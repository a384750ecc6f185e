namespace shapes {
inline int square(int n) { return n > 2 ? n * n : 0; }
template <class T> struct Box {
  T value;
  T get();
};
template <class T> T Box<T>::get() { return value > 1 ? value : 3; }
}
