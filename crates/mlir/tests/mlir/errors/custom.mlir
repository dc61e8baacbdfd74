module {
  func.func @f() { // custom-syntax
    return
  }
}
