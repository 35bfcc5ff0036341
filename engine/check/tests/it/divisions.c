/* Divisions behind guards of many kinds. main calls each with values that its guard keeps out. */
#include <limits.h>
#include <stdio.h>

struct ratio { int top, bottom; };

int ceiling(int a, int b) { return b > 0 ? (a + b - 1) / b + a % b : 0; }
unsigned bucket(unsigned hash, unsigned size) { return size ? hash % size : hash; }
long long per_second(long long count, long long start, long long end) {
    long long span = end - start;
    return end > start ? count / span : -1;
}
int checked(int a, int b) {
    if (b == 0) return 0;
    if (a == INT_MIN && b == -1) return INT_MAX;
    return a / b;
}
long long checked_rest(long long a, long long b) {
    if (b == 0) return a;
    if (b == -1) return 0;
    return a % b;
}
int slope(int x0, int y0, int x1, int y1) {
    int run = x1 - x0, rise = y1 - y0;
    return x0 == x1 ? INT_MAX : rise / run;
}
int whole(const struct ratio *r) {
    int top = r->top, bottom = r->bottom;
    return bottom ? top / bottom : top;
}
void scale(unsigned *values, int n, unsigned total, unsigned parts) {
    for (int i = 0; i < n; i++) values[i] += total / parts;
}
int divisors(int n, const int *candidates, int count) {
    int found = 0;
    for (int i = 0; i < count; i++) {
        int d = candidates[i];
        if (d > 0 && n % d == 0) found++;
    }
    return found;
}
int calculate(int op, int a, int b) {
    switch (op) {
    case '+': return a + b;
    case '/': return a / b;
    case '%': return a % b;
    default: return 0;
    }
}
int overflows(unsigned long a, unsigned long b) { return a != 0 && b > ULONG_MAX / a; }
unsigned digits(unsigned n, unsigned base) {
    unsigned count = 0;
    for (; n; count++) {
        if (base < 2) return 0;
        n /= base;
    }
    return count;
}
unsigned by_field(unsigned a, unsigned word) {
    unsigned field = word >> 8 & 0xff;
    return word & 0xff00 ? a / field : a;
}
int pole(int x) {
    int distance = x - 1000;
    return x == 1000 ? 0 : 4096 / distance;
}
int mean_of_positive(const int *values, int n) {
    int sum = 0, count = 0;
    for (int i = 0; i < n; i++)
        if (values[i] > 0) sum += values[i], count++;
    return count ? sum / count : 0;
}
int above_baseline(int total, int high, int low) {
    int gap = high * 3 - low - 77;
    return gap > 0 ? total / gap : 0;
}

int main(void) {
    struct ratio endless = {1, 0};
    unsigned shares[] = {1, 2};
    int candidates[] = {0, -3, 2};
    scale(shares, 0, 10, 0);
    printf("%d %u %lld ", ceiling(7, 0), bucket(9, 0), per_second(5, 8, 8));
    printf("%d %lld %d ", checked(INT_MIN, -1), checked_rest(LLONG_MIN, -1), slope(2, 1, 2, 5));
    printf("%d %d %d ", whole(&endless), divisors(12, candidates, 3), calculate('+', 1, 0));
    printf("%d %u %u ", overflows(0, 3), digits(9, 0), by_field(9, 0xff));
    printf("%d %d %d\n", pole(1000), mean_of_positive(candidates, 2), above_baseline(5, 30, 13));
    return 0;
}
