// A stack machine, with computed gotos, varargs, setjmp, structs by value, bit fields, vectors and atomics.
#include <complex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum op { PUSH, ADD, MULTIPLY, DIVIDE, HALT };
struct instruction { unsigned op : 3; int operand : 13; };
struct range { long low, high, step; };
typedef int lanes __attribute__((vector_size(16)));

static jmp_buf on_fault;
static atomic_int steps;
static _Thread_local int lines;
static const char *const names[] = {"push", "add", "multiply", "divide", "halt"};

__attribute__((constructor)) static void start(void) { lines = 100; }

static void say(const char *format, ...) {
  va_list values;
  va_start(values, format);
  printf("%d: ", ++lines);
  vprintf(format, values);
  va_end(values);
  putchar('\n');
}

static long double total(int count, ...) {
  va_list values;
  va_start(values, count);
  long double sum = 0;
  while (count--) sum += count % 2 ? va_arg(values, int) : va_arg(values, double);
  va_end(values);
  return sum;
}

static int execute(const struct instruction *next, int depth) {
  static void *const handlers[] = {&&push, &&add, &&multiply, &&divide, &&halt};
  int stack[depth], *top = stack;
#define NEXT atomic_fetch_add(&steps, 1); goto *handlers[next++->op]
  NEXT;
push: *top++ = next[-1].operand; NEXT;
add: top--; top[-1] += *top; NEXT;
multiply: top--; top[-1] *= *top; NEXT;
divide:
  if (!*--top) longjmp(on_fault, DIVIDE);
  top[-1] /= *top; NEXT;
halt: return top[-1];
}

__attribute__((noinline)) struct range widened(struct range range, long by) {
  range.low -= by;
  range.high += by;
  return range;
}

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

int main(int argc, char **argv) {
  static const struct instruction sound[] = {{PUSH, -6}, {PUSH, 7}, {MULTIPLY}, {PUSH, 2}, {ADD}, {HALT}};
  static const struct instruction faulty[] = {{PUSH, 1}, {PUSH, 0}, {DIVIDE}, {HALT}};
  say("result %d", execute(sound, argc + 3));
  if (setjmp(on_fault) == 0) say("result %d", execute(faulty, argc + 3));
  else say("cannot %s", names[DIVIDE]);

  int expected = 9, swapped = atomic_compare_exchange_strong(&steps, &expected, -1);
  say("steps %d %d %d", swapped, expected, atomic_load(&steps));
  say("total %.2Lf", total(4, 1, 2.5, 3, 0.25));
  struct range range = widened((struct range){1, 2, 3}, argc * 10);
  say("range %ld %ld %ld", range.low, range.high, range.step);

  lanes squares = {argc, 2, 3, 4};
  squares *= __builtin_shufflevector(squares, squares, 0, 1, 3, 2);
  int sorted[] = {squares[0], squares[1], squares[2], squares[3] + 1};
  qsort(sorted, 4, sizeof *sorted, descending);
  say("sorted %d %d %d %d", sorted[0], sorted[1], sorted[2], sorted[3]);

  unsigned __int128 wide = ((unsigned __int128)argc << 100) / 1000003;
  double complex turned = (argc + 2.0 * I) * I;
  __asm__ volatile("" : "+r"(argc) : : "memory");
  say("wide %llu, turned %.0f%+.0fi, %d", (unsigned long long)(wide >> 64), creal(turned), cimag(turned), argc);
}
