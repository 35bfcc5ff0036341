extern "C" int printf(const char *, ...);

struct Base {
  int code;
  ~Base() { printf("destroyed %d\n", code); }
};
struct Derived : Base {};
struct Other {};
struct Guard {
  ~Guard() { printf("cleanup\n"); }
};

__attribute__((noinline)) static void fail(int kind) {
  Guard guard;
  if (kind == 0) throw Derived{{7}};
  if (kind == 1) throw Other{};
  if (kind == 2) throw 42;
}

__attribute__((noinline)) static void pass_on(int kind) {
  try {
    fail(kind);
  } catch (Other &) {
    printf("rethrowing\n");
    throw;
  }
}

int main() {
  for (int kind = 0; kind < 4; kind++) try {
      pass_on(kind);
    } catch (Base &base) {
      printf("base %d\n", base.code);
    } catch (int number) {
      printf("int %d\n", number);
    } catch (...) {
      printf("something\n");
    }
}
