#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wide { long a, b, c; };
typedef int lanes __attribute__((vector_size(16)));

static volatile int three = 3;

__attribute__((constructor)) static void greet(void) { puts("first"); }

static double total(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = va_arg(list, struct wide).c;
  while (count--) sum += va_arg(list, int) * va_arg(list, double);
  va_end(list);
  return sum;
}

static void report(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

int main(void) {
  int n = three;
  printf("[%5d|%-5d|%05d|%+d|% d|%.0d|%.4d|%*d|%hhd|%lu]\n", n, n, -n, n, n, 0, n, -4, n, 200, -1L);
  printf("[%#x|%#X|%#o|%8.3x|%c|%.2s|%6s|%%]\n", 255, 255, 8, 10, 'a' + n, "abc", "abc");
  double values[] = {0, 0.5, 2.5, -1234.5678, 1e-5, 123456789, 1e100, INFINITY};
  for (int i = 0; i < 8; i++)
    printf("%f %.0f %012.3e %g %#G %.10g\n", values[i], values[i], values[i], values[i], values[i], values[i]);
  report("%s %d %.2f\n", "sum", n, total(2, (struct wide){1, 2, n}, 4, 0.5, n, 1.25));

  char *text = calloc(4, n), *end;
  printf("%d %s\n", snprintf(text, 6, "%d-%s", n, "abcdefgh"), text);
  text = realloc(text, 40);
  strcat(text, " -0x1Fz");
  long parsed = strtol(strchr(text, ' '), &end, 0);
  printf("%ld %s %s %zu %d\n", parsed, end, strstr(text, "bc"), strlen(text), strcmp(text, "4") < 0);
  free(text);

  unsigned __int128 big = (unsigned __int128)-1 / n;
  lanes v = (lanes){1, 2, 3, 4} * n;
  int varying[n], counter = 5;
  for (int i = 0; i < n; i++) varying[i] = v[i] + __sync_fetch_and_add(&counter, n);
  void *label = n > 2 ? &&done : &&skipped;
  goto *label;
skipped:
  puts("skipped");
done:
  printf("%llx %d %.6f %.6f\n", (unsigned long long)(big >> 60), varying[2], sqrt(n), (double)(1.0L / n));
  return n;
}
