// Exceptions through destructors, virtual bases, casts, member pointers, lambdas and guarded statics.
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Trace {
  const char *name;
  ~Trace() { std::printf("leaving %s\n", name); }
} whole_run{"the program"};

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Named : virtual Shape {
  std::string name = "square";
};

struct Sized : virtual Shape {
  double side = 0;
  double area() const override { return side * side; }
};

struct Square final : Named, Sized {
  explicit Square(double length) {
    Trace trace{"the constructor"};
    if (length < 0) throw std::domain_error("side " + std::to_string(int(length)));
    side = length;
  }
};

template <class... Numbers> auto sum(Numbers... numbers) { return (numbers + ...); }

int next_id(int first) {
  static int id = first;
  return id++;
}

int main(int argc, char **) {
  std::vector<std::unique_ptr<Shape>> shapes;
  for (double side : {1.5, -2.0, 3.0}) {
    try {
      try {
        shapes.push_back(std::make_unique<Square>(side * argc));
      } catch (int) {
        std::puts("the wrong handler");
      } catch (...) {
        Trace trace{"the handler"};
        throw;
      }
    } catch (const std::logic_error &error) {
      std::printf("refused: %s\n", error.what());
    }
  }
  double (Shape::*measure)() const = &Shape::area;
  std::function<void(const Shape &)> show = [&](const Shape &shape) {
    std::printf("%s %d: %.2f\n", dynamic_cast<const Named &>(shape).name.c_str(), next_id(argc), (shape.*measure)());
  };
  for (const auto &shape : shapes) show(*shape);
  std::printf("sum %.1f\n", sum(argc, 2L, 0.5));
}
