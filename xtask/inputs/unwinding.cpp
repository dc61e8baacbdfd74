// Nested handlers and cleanups, with no header, so that it compiles for any target.
void step(int);

struct Guard {
  int id;
  ~Guard() { step(-id); }
};

struct Shape {
  virtual ~Shape();
  virtual int area() const = 0;
};

int measure(const Shape &shape, int tries) {
  Guard outer{1};
  for (int i = 0; i < tries; i++) {
    try {
      Guard inner{2};
      return shape.area();
    } catch (int code) {
      try {
        Guard retry{code};
        step(code);
      } catch (...) {
        if (i > 2) throw;
      }
    } catch (const Shape &other) {
      return other.area();
    }
  }
  return 0;
}
