// A program the size of a bug report, with loops, a switch, varargs, atomics and floating point.
int printf(const char *, ...);

static _Atomic int calls;

static double mean(int count, ...) {
  __builtin_va_list values;
  __builtin_va_start(values, count);
  double sum = 0;
  for (int i = 0; i < count; i++) sum += __builtin_va_arg(values, double);
  __builtin_va_end(values);
  return sum / count;
}

static unsigned steps(unsigned n) {
  calls++;
  switch (n) {
  case 0:
  case 1: return 0;
  default: return 1 + steps(n % 2 ? 3 * n + 1 : n / 2);
  }
}

int main(int argc, char **argv) {
  unsigned count = steps(26 + argc);
  return printf("%u %d %.2f\n", count, calls, mean(2, 1.0, 2.5)) < 0;
}
